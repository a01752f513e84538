"""The loan applications of Agrawal, Imielinski and Swami (1993)."""

from typing import ClassVar

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.schema import Feature, Schema
from workbench.core.stream import Reader
from workbench.streams.generators.base import Labelled, RuleReader, noise_param

SALARY, COMMISSION, AGE, EDUCATION, CAR, ZIPCODE, HOUSE_VALUE, HOUSE_YEARS, LOAN = range(9)
SCHEMA = Schema(
    (
        *map(Feature, ("salary", "commission", "age")),
        Feature("education", tuple(f"level {k}" for k in range(5))),
        Feature("car", tuple(f"make {k + 1}" for k in range(20))),
        Feature("zipcode", tuple(f"zone {k + 1}" for k in range(9))),
        *map(Feature, ("house value", "house years", "loan")),
    ),
    ("group A", "group B"),
)


class Agrawal(Labelled):
    """Loan applicants with nine mixed features, put into two groups by one of ten rules.

    From Agrawal, Imielinski and Swami (1993).

    >>> Agrawal(function=7).open().take(5).X.shape
    (5, 9)
    """

    functions: ClassVar[int] = 10
    function: int = param(1, "The rule: 1 to 6 use ranges, 7 to 10 weighted sums.", ge=1, le=10)
    perturbation: float = param(
        0.05, "How far numbers are blurred after labelling, as a share of their range.", ge=0, le=1
    )
    noise: float = noise_param()

    def open_concept(self, seed: int, index: int) -> Reader:
        return _Applicants(self, seed, self.function_at(index))


class _Applicants(RuleReader):
    def __init__(self, spec: Agrawal, seed: int, function: int) -> None:
        super().__init__(SCHEMA, seed, function, spec.noise)
        self.perturbation = spec.perturbation

    def draw(self, rows: int) -> tuple[Floats, Ints]:
        draws, X = self.random.random((rows, 15)), np.empty((rows, 9))
        _invent(draws, X)
        y = self.truth(X)
        _perturb(draws, self.perturbation, X)
        return X, self.spoil(y)

    def truth(self, X: Floats) -> Ints:
        y = np.empty(len(X), np.int64)
        _label(np.ascontiguousarray(X, np.float64), self.concept, y)
        return y


@kernel(inline=True)
def _house_scale(zipcode: float) -> float:
    return (9 - zipcode) * 100_000


@kernel
def _invent(draws: Floats, X: Floats) -> None:
    for i in range(len(X)):
        u, x = draws[i], X[i]
        x[SALARY] = 20_000 + 130_000 * u[0]
        x[COMMISSION] = (x[SALARY] < 75_000) * (10_000 + 65_000 * u[1])
        x[AGE] = 20 + int(61 * u[2])
        x[EDUCATION], x[CAR], x[ZIPCODE] = int(5 * u[3]), int(20 * u[4]), int(9 * u[5])
        x[HOUSE_VALUE] = _house_scale(x[ZIPCODE]) * (0.5 + u[6])
        x[HOUSE_YEARS] = 1 + int(30 * u[7])
        x[LOAN] = 500_000 * u[8]


@kernel(inline=True)
def _blur(value: float, low: float, high: float, draw: float, share: float) -> float:
    return min(max(value + (high - low) * share * (2 * draw - 1), low), high)


@kernel
def _perturb(draws: Floats, share: float, X: Floats) -> None:
    for i in range(len(X)):
        u, x = draws[i], X[i]
        scale = _house_scale(x[ZIPCODE])
        x[SALARY] = _blur(x[SALARY], 20e3, 150e3, u[9], share)
        x[COMMISSION] = (x[COMMISSION] > 0) * _blur(x[COMMISSION], 10e3, 75e3, u[10], share)
        x[AGE] = np.rint(_blur(x[AGE], 20.0, 80.0, u[11], share))
        x[HOUSE_VALUE] = _blur(x[HOUSE_VALUE], 0.5 * scale, 1.5 * scale, u[12], share)
        x[HOUSE_YEARS] = np.rint(_blur(x[HOUSE_YEARS], 1.0, 30.0, u[13], share))
        x[LOAN] = _blur(x[LOAN], 0.0, 500e3, u[14], share)


@kernel(inline=True)
def _within(value: float, low: float, span: float) -> bool:
    return (low <= value) & (value <= low + span)


@kernel(inline=True)
def _in_group_a(x: Floats, function: int) -> bool:
    band = int(x[AGE] >= 40) + int(x[AGE] >= 60)  # young, middle-aged or old
    income = x[SALARY] + x[COMMISSION]
    usual_pay = (50e3, 75e3, 25e3)[band]
    schooled = _within(x[EDUCATION], band, 1 if band == 0 else 2)
    if function == 1:
        return band != 1
    if function in (2, 6):
        return _within(x[SALARY] if function == 2 else income, usual_pay, 50e3)
    if function == 3:
        return schooled
    if function == 4:
        return _within(x[SALARY], (25e3, 50e3, 50e3)[band] if schooled else usual_pay, 50e3)
    if function == 5:
        loans = (1e5, 2e5, 3e5) if _within(x[SALARY], usual_pay, 50e3) else (2e5, 3e5, 1e5)
        return _within(x[LOAN], loans[band], 2e5)
    disposable = 2 / 3 * income - (20e3 if function <= 8 else 10e3)
    if function != 7:
        disposable -= 5e3 * x[EDUCATION]
    if function in (7, 9):
        disposable -= x[LOAN] / 5
    if function == 10:
        disposable += x[HOUSE_VALUE] * max(x[HOUSE_YEARS] - 20, 0.0) / 50
    return disposable > 0


@kernel
def _label(X: Floats, function: int, y: Ints) -> None:
    for i in range(len(X)):
        y[i] = not _in_group_a(X[i], function)
