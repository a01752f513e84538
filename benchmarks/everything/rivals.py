"""Learners beside MOA on each shape, on the same rows, by the method of `benchmarks.classifiers`.

River joins in on the narrow shapes without missing values. On wide rows it would take minutes.
"""

import json
from pathlib import Path

from benchmarks import peers
from benchmarks.classifiers import Data, compare, measure_river
from benchmarks.counterparts import MOA, MOA_MANY_CLASSES
from benchmarks.everything.cases import Case
from benchmarks.everything.growth import ladder
from benchmarks.everything.report import Report, short
from benchmarks.everything.shapes import SHAPES, file_of, pool
from benchmarks.peers import Measure

OUR_SECONDS = 0.1  # a file is as long as we take this time for
PEER_SECONDS = 0.5
MOST_ROWS = 100_000


def data(title: str, rows: int) -> Data:
    schema, block = pool(SHAPES[title], False)
    return Data(title, schema, block[:rows], file_of(SHAPES[title], rows, ".arff"))


def measure_peers(case: Case, titles: list[str], known: dict[str, list]) -> None:
    """Add the peers' figures to `known`, for the shapes that it lacks and the learner takes."""
    by_command: dict[str, list[Data]] = {}
    for title in titles:
        shape = SHAPES[title]
        if f"{case.name}/{title}" in known:
            continue
        if ours := ladder(case.alone, shape, OUR_SECONDS):
            rows = min(ours[-1].rows, len(pool(shape, False)[1]), MOST_ROWS)
            command = (shape.classes > 2 and MOA_MANY_CLASSES.get(case.name)) or MOA[case.name]
            by_command.setdefault(command, []).append(data(title, rows))
    for command, group in by_command.items():
        measures = peers.run_moa(command, [one.arff for one in group], PEER_SECONDS)
        for one, moa in zip(group, measures, strict=True):
            shape = SHAPES[one.name]
            suits = shape.features < 100 and not shape.missing
            river = measure_river(case.name, one, PEER_SECONDS / 3) if suits else None
            known[f"{case.name}/{one.name}"] = [moa, river]


def measure(case: Case, titles: list[str], reuse: Path | None, report: Report) -> None:
    if case.name not in MOA:
        return
    known = json.loads(reuse.read_text()) if reuse and reuse.exists() else {}
    measure_peers(case, titles, known)
    if reuse:
        reuse.write_text(json.dumps(known))
    for title in titles:
        if not (theirs := known.get(f"{case.name}/{title}")):
            continue
        moa, river = (figures and Measure(*figures) for figures in theirs)
        pair = compare(case.name, Data(title, *pool(SHAPES[title], False), Path()), moa, river)
        report.add(
            "Beside MOA and River, in rows per CPU second",
            {
                "Component": case.name,
                "Input": title,
                "Rows": short(moa.rows),
                "Accuracy": f"{100 * pair.ours.accuracy:.1f}",
                "MOA's": f"{100 * moa.accuracy:.1f}",
                "Workbench": short(pair.ours.speed),
                "MOA": short(moa.speed),
                "River": short(river.speed) if river else "",
                "Times the faster": f"{pair.ratio:.1f}",
            },
        )
        report.rank("Times the faster peer", pair.ratio, case.name, title, sign=1)
