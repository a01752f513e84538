"""Short names for the learners of one experiment, which leave out what they have in common."""

from collections.abc import Sequence
from functools import lru_cache

from workbench.core.component import notation
from workbench.core.learner import Learner


@lru_cache(maxsize=32)  # the window asks for every frame
def short_names(learners: tuple[Learner, ...]) -> tuple[str, ...]:
    """A name for each learner, numbered where learners repeat.

    >>> from workbench import KNN, NaiveBayes
    >>> short_names((KNN(window=5000, k=1), KNN(window=5000, k=3), NaiveBayes(), NaiveBayes()))
    ('KNN(…, k=1)', 'KNN(…, k=3)', 'NaiveBayes #1', 'NaiveBayes #2')
    """
    names = step_names(learners) or [_among(learner, learners) for learner in learners]
    return tuple(
        f"{name} #{names[: index + 1].count(name)}" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    )


def step_names(learners: Sequence[Learner]) -> list[str] | None:
    """Each learner's steps, such as "PAA 12 + ENN", if nothing else tells the learners apart."""
    split = [learner.steps() for learner in learners]
    if len(set(learners)) < 2 or len({rest for _, rest in split}) > 1:
        return None
    return [" + ".join(step.brief() for step in steps) or rest.stepless for steps, rest in split]


def _among(learner: Learner, learners: Sequence[Learner]) -> str:
    """Its spec, without the parameters that all of its class have set alike."""
    kin = {other for other in learners if type(other) is type(learner)}
    changed = learner.changed()
    own = [
        f"{key}={notation(value)}"
        for key, value in changed.items()
        if any(getattr(other, key) != value for other in kin)
    ]
    if len(kin) < 2 or len(own) == len(changed):
        return learner.brief()
    return min(learner.brief(), f"{type(learner).__name__}({', '.join(['…', *own])})", key=len)
