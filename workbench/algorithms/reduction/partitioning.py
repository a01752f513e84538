"""Reducers that split the rows into groups and keep the groups' means."""

import heapq
from typing import ClassVar

import numpy as np

from workbench.algorithms.reduction import groups
from workbench.algorithms.reduction.reducer import Reducer, Ruler, Steps, within
from workbench.core.arrays import Ints
from workbench.core.block import Block
from workbench.core.component import param


def _mixed(y: Ints) -> bool:
    return bool((y != y[0]).any())


def _numbered(parts: list[Ints], rows: int) -> Ints:
    """Each row's group, numbered by the groups' first rows."""
    group = np.empty(rows, np.int64)
    for number, part in enumerate(sorted(parts, key=lambda part: part[0])):
        group[part] = number
    return group


class _Splitter(Reducer):
    """Splits the most urgent group until there are n: mixed groups first, then pure ones."""

    positional: ClassVar[tuple[str, ...]] = ("n",)
    by_class: ClassVar[bool] = True
    by_overlap: ClassVar[bool] = False

    n: int = param(100, "How many groups to make.", ge=1, le=10**9)

    def reduce(self, rows: Block, ruler: Ruler) -> Steps[Block]:
        wanted = min(self.n, len(rows))
        whole: list[Ints] = []  # groups that cannot be split
        fresh = [np.arange(len(rows))]  # not measured yet: pure groups wait as long as they can
        queue: list[tuple[bool, float, int, Ints, groups.Diameter | None]] = []
        pure: list[Ints] = []
        mixed_only = True
        while (count := len(whole) + len(fresh) + len(queue) + len(pure)) < wanted:
            done = float(np.log(count) / np.log(wanted))  # early splits cost the most
            if fresh:
                part = fresh.pop()
                mixed, span = _mixed(rows.y[part]), None
                if mixed_only and not mixed:
                    pure.append(part)
                    continue
                if mixed and self.by_overlap and count > 1:  # the first has no rival
                    steps = groups.overlap(rows.X[part], rows.y[part], ruler)
                    urgency = yield from within(steps, done, 0)
                else:
                    span = yield from within(groups.diameter(rows.X[part], ruler), done, 0)
                    urgency = span.rank
                heapq.heappush(queue, (not mixed, -urgency, int(part[0]), part, span))
            elif queue:
                *_, part, span = heapq.heappop(queue)
                X = rows.X[part]
                span = span or (yield from within(groups.diameter(X, ruler), done, 0))
                if span.rank > 0:
                    fresh = [part[half] for half in groups.halves(X, span.ends, ruler)]
                else:
                    whole.append(part)
            elif pure:
                mixed_only, fresh, pure = False, pure, []
            else:
                break
        parts = [*whole, *fresh, *pure, *(entry[3] for entry in queue)]
        return groups.means(rows, _numbered(parts, len(rows)), ruler.schema, self.by_class)


class ChenJozwik(_Splitter):
    """Makes n prototypes: splits the widest mixed group, and keeps each group's mean.

    A mean takes its group's majority class. Chen and Jóźwik, "A sample set condensation algorithm
    for the class sensitive artificial neural network", 1996.

    >>> ChenJozwik(2).fit_resample([[0], [1], [2], [8], [9]], list("aabbb"))[0].ravel()
    array([1. , 8.5])
    """

    by_class: ClassVar[bool] = False


class RSP1(_Splitter):
    """Splits the widest mixed group until there are n, and keeps a mean per class in each.

    Sánchez, "High training set size reduction by space partitioning and prototype abstraction",
    2004.

    >>> RSP1(2).fit_resample([[0], [1], [2], [8], [9]], list("aabbb"))[0].ravel()
    array([0.5, 2. , 8.5])
    """


class RSP2(_Splitter):
    """As RSP1, but splits the group whose classes overlap most.

    Overlap is the mean distance within classes over the mean distance between them (Sánchez, 2004).

    >>> len(RSP2(2).fit_resample([[0], [1], [2], [8], [9]], list("aabbb"))[1])
    3
    """

    by_overlap: ClassVar[bool] = True


class RSP3(Reducer):
    """Splits groups until each holds one class, and keeps their means. It has no setting.

    A mixed group of identical rows gives a mean per class (Sánchez, 2004).

    >>> RSP3().fit_resample([[0], [1], [2], [8], [9]], list("aabbb"))[0].ravel()
    array([0.5, 2. , 8.5])
    """

    def reduce(self, rows: Block, ruler: Ruler) -> Steps[Block]:
        waiting, parts = [(np.arange(len(rows)), 1.0)], []  # each with its share of the work
        done = 0.0
        while waiting:
            part, share = waiting.pop()
            span = groups.Diameter(0.0, (0, 0))
            if _mixed(rows.y[part]):
                X = rows.X[part]
                span = yield from within(groups.diameter(X, ruler), done, share / 4)
            if span.rank > 0:
                for half in groups.halves(X, span.ends, ruler):
                    waiting.append((part[half], 0.75 * share * len(half) / len(part)))
                done += share / 4
            else:
                parts.append(part)
                done += share
        return groups.means(rows, _numbered(parts, len(rows)), ruler.schema, by_class=True)
