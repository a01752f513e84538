"""Says what changed between two stretches of a stream: the inputs, the balance or the concept."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Literal

import numpy as np

from workbench.core.arrays import Array, Bools, Floats, Ints
from workbench.core.blas import one_blas_thread
from workbench.core.block import Block
from workbench.core.schema import Feature, Schema
from workbench.evaluation.change import binning
from workbench.evaluation.change.binning import Bins, Sample, counts
from workbench.evaluation.change.contrast import (
    contrast,
    relation_contrast,
    spread_contrast,
)

Kind = Literal["concept", "inputs", "balance", "nothing", "unknown"]

ALPHA = 0.001  # for each family of tests, shared among its features
MIN_ROWS = 50
_BINS, _FINE_BINS, _PAIR_BINS = 8, 24, 4
_CLASSES = 30  # rarer classes are merged for the tests
_LABELS = 10  # of a multi-label stream, the commonest so many are tried
_PAIRED = 12  # features whose pairs are tested too
_APART = 0.95  # a feature that moved this far has left its old range
_BALANCED = 6  # moved features for which the periods are made alike


@dataclass(frozen=True)
class FeatureChange:
    column: int  # in the samples
    feature: Feature
    moved: float  # its distribution, from 0 to 1
    relation: float  # its relation to the class, likewise
    moved_clearly: bool
    relation_clearly: bool


@dataclass(frozen=True)
class Explanation:
    kind: Kind
    sentence: str
    features: list[FeatureChange] = field(default_factory=list)  # the most changed first
    classes: tuple[str, ...] = ()
    samples: tuple[Sample, ...] = ()  # before and after

    @property
    def balance(self) -> Floats:
        """The share of each class, before and after."""
        return np.array(
            [np.bincount(s.y, minlength=len(self.classes)) / len(s.y) for s in self.samples]
        )


def explain_change(schema: Schema, before: Block | None, after: Block | None) -> Explanation:
    """Compare two stretches. For several labels, it explains the label that changed most."""
    if before is None or after is None:
        return _TOO_FEW
    columns = binning.columns_of(Block.join([before, after]))
    features = binning.features_of(schema, columns)
    early, late = Sample.of(before, columns), Sample.of(after, columns)
    if not schema.multi_label:
        return _explain(features, schema.classes, early, late)
    found = []
    for j in np.argsort(-(np.vstack([early.y, late.y]) > 0).sum(axis=0))[:_LABELS].tolist():
        known = [Sample(s.X[s.y[:, j] >= 0], s.y[s.y[:, j] >= 0, j]) for s in (early, late)]
        one = _explain(features, ("absent", "present"), known[0], known[1], ALPHA / _LABELS)
        if one.kind not in ("nothing", "unknown"):
            one = replace(one, sentence=f"For the label {schema.labels[j]}: {one.sentence}")
        found.append(one)
    return max(found, key=_importance)


_TOO_FEW = Explanation("unknown", f"There is no telling: it takes {MIN_ROWS} rows on each side.")


def _importance(found: Explanation) -> tuple[int, float]:
    kinds = ("unknown", "nothing", "inputs", "balance", "concept")
    return kinds.index(found.kind), max((f.relation for f in found.features), default=0)


def _explain(
    features: list[Feature],
    classes: tuple[str, ...],
    before: Sample,
    after: Sample,
    alpha: float = ALPHA,
) -> Explanation:
    if min(len(before.y), len(after.y)) < MIN_ROWS:
        return _TOO_FEW
    rows = _Rows(features, before, after)
    limit = alpha / len(features)
    tables = rows.tables(*rows.coded(rows.X, _BINS))
    moved = spread_contrast(*tables)
    # Within each class, so that a new mix of unchanged classes moves nothing.
    within = contrast(*(table.transpose(0, 2, 1) for table in tables))
    mix = contrast(*(table[:1].sum(axis=1, keepdims=True) for table in tables))
    # A time stamp or a row number always moves, and that is no news.
    clocks = (
        (moved.p < limit) & (np.mean(np.diff(rows.X, axis=0) < 0, axis=0) < 0.001) & rows.runs_on
    )
    shifted, unbalanced = (moved.p < limit) & ~clocks, bool(mix.p[0] < alpha)
    # Where the periods have no values in common, they cannot be made alike, only ranked.
    apart = clocks | (moved.size > _APART)
    alike = np.argsort(-moved.size * (shifted & ~apart))[: min(_BALANCED, (shifted & ~apart).sum())]
    changed, relation, related = rows.relation(rows.ranked(apart), alike, limit)
    if changed and shifted.any():
        # A sensor that is offset or rescaled keeps its order, and is no change of concept.
        ranked = rows.relation(rows.ranked(shifted | apart), alike[rows.nominal[alike]], limit)
        if not ranked[0]:
            changed, relation, related = ranked
    kind: Kind
    if unbalanced and not (within.p < limit)[~clocks].any():
        kind = "balance"
    elif changed or (unbalanced and not shifted.any()):
        kind = "concept"
    else:
        kind = "inputs" if shifted.any() else "nothing"
    sizes = zip((moved.size * ~clocks).tolist(), relation.tolist(), shifted, related, strict=True)
    changes = [
        FeatureChange(j, features[j], a, b, bool(c), bool(d))
        for j, (a, b, c, d) in enumerate(sizes)
    ]
    changes.sort(key=partial(_rank, kind), reverse=True)
    found = Explanation(kind, "", changes, classes, (before, after))
    return replace(found, sentence=_sentence(found, unbalanced))


def _rank(kind: Kind, f: FeatureChange) -> tuple[float, float, float]:
    """Clear changes of the kind that was found come first, then other clear ones."""
    if kind == "concept":
        return f.relation * f.relation_clearly, f.moved * f.moved_clearly, f.relation
    return f.moved * f.moved_clearly, f.relation * f.relation_clearly, f.moved


class _Rows:
    """Both periods together."""

    def __init__(self, features: list[Feature], before: Sample, after: Sample) -> None:
        self.X = np.vstack([before.X, after.X])
        y = np.concatenate([before.y, after.y]).astype(np.int64)
        self.y = binning.recode(y, binning.commonest(y, _CLASSES))
        self.classes = int(self.y.max()) + 1
        self.late = np.arange(len(y)) >= len(before.y)
        # Columns that take ever new values, unlike one that steps up once.
        self.runs_on = (np.diff(self.X, axis=0) > 0).sum(axis=0) >= 10
        self.nominal = np.array([bool(feature.values) for feature in features])

    def coded(
        self, X: Floats, count: int, columns: Array | slice = slice(None)
    ) -> tuple[Ints, int]:
        bins = Bins(X[:, columns], count, self.nominal[columns])
        return bins.codes(X[:, columns]), bins.size

    def tables(self, codes: Ints, bins: int, weights: Floats | None = None) -> list[Floats]:
        """Counts by feature, bin and class, for each period."""
        tables = []
        for period in (~self.late, self.late):
            cells = (codes[period], bins, self.y[period], self.classes)
            if weights is None:
                tables.append(counts(*cells))
                continue
            # Scaled to the number of equal rows that would be as informative (Kish).
            plain, squared = (counts(*cells, weights[period] ** power) for power in (1, 2))
            scale = plain.sum(axis=2) / np.maximum(squared.sum(axis=2), 1e-300)
            tables.append(plain * scale[:, :, None])
        return tables

    def ranked(self, columns: Bools) -> Floats:
        """The inputs, with these numeric columns as ranks within their period."""
        X = self.X.copy()
        for j in np.flatnonzero(columns & ~self.nominal):
            for period in (~self.late, self.late):
                known = period & ~np.isnan(X[:, j])
                ordered = np.sort(X[known, j])
                sides = (ordered.searchsorted(X[known, j], side) for side in ("left", "right"))
                X[known, j] = sum(sides) / max(2 * len(ordered), 1)
        return X

    def relation(self, X: Floats, alike: Ints, limit: float) -> tuple[bool, Floats, Bools]:
        """Whether equal inputs get other classes; and per feature how much, and whether clearly.

        The periods are first made alike in the columns `alike`.
        """
        weights = self._overlap(X, alike)
        tables = self.tables(*self.coded(X, _BINS), weights)
        changed, single = bool((contrast(*tables).p < limit).any()), relation_contrast(*tables)
        size, clear = single.size, (single.p < limit) & changed
        # Some boundaries, such as a checkerboard's, show in no single feature.
        chosen = np.argsort(single.p)[:_PAIRED]
        if not changed and len(chosen) > 1:
            pairs = np.array(list(combinations(range(len(chosen)), 2)))
            codes, bins = self.coded(X, _PAIR_BINS, chosen)
            joint = codes[:, pairs[:, 0]] * bins + codes[:, pairs[:, 1]]
            double = contrast(*self.tables(joint, bins * bins, weights))
            best = double.p.argmin()
            if double.p[best] < limit / len(pairs):
                size[chosen[pairs[best]]], clear[chosen[pairs[best]]] = double.size[best], True
        return changed or bool(clear.any()), size, clear

    @one_blas_thread()
    def _overlap(self, X: Floats, columns: Ints) -> Floats | None:
        """Row weights under which both periods have the same inputs (Li's overlap weights)."""
        if not len(columns):
            return None
        codes, bins = self.coded(X, _FINE_BINS, columns)
        design = np.eye(bins)[codes].reshape(len(X), -1)
        slopes, ridge = np.zeros(design.shape[1]), 1e-2
        for _ in range(12):  # Newton's method for a logistic model of the period
            chance = 1 / (1 + np.exp(-np.clip(design @ slopes, -30, 30)))
            curvature = (design.T * (chance * (1 - chance))) @ design + ridge * np.eye(len(slopes))
            slopes += np.linalg.solve(curvature, design.T @ (self.late - chance) - ridge * slopes)
        weights = np.where(self.late, 1 - chance, chance)
        # Inputs that only one period has say nothing about the concept.
        return np.where(np.minimum(chance, 1 - chance) < 0.02, 0, weights)


def _sentence(found: Explanation, unbalanced: bool) -> str:
    movers = sorted((f for f in found.features if f.moved_clearly), key=lambda f: -f.moved)
    moved, related = _names(movers), _names([f for f in found.features if f.relation_clearly])
    before, after = found.balance
    c = int(np.argmax(after - before))
    mix = f"class {found.classes[c]} went from {before[c]:.0%} to {after[c]:.0%} of the rows"
    match found.kind:
        case "balance":
            return f"The class balance changed: {mix}. Each class looks as it did."
        case "inputs":
            also = f" With that, {mix}." if unbalanced else ""
            return f"The inputs changed: {moved} moved. The concept shows no change.{also}"
        case "concept":
            where = f", most clearly along {related}" if related else ""
            inputs = f"The inputs moved too: {moved}." if moved else "The inputs did not move."
            also = f" Also, {mix}." if unbalanced else ""
            return (
                f"The concept changed: the same inputs now get other classes{where}. {inputs}{also}"
            )
    return "Nothing significant changed in the inputs, the class balance or the concept."


def _names(changes: list[FeatureChange]) -> str:
    names = [change.feature.name for change in changes]
    if len(names) > 4:
        names = [*names[:3], f"{len(names) - 3} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
