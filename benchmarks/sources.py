"""Generators, filters and detectors beside MOA and River: rows per CPU second on one core.

A filter is timed with the generator that feeds it. Detectors watch errors at a rate of 0.2.
"""

import argparse
import statistics
import time
from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np

from benchmarks import peers
from workbench import parse

BLOCK = 4_096
# So many that the processor's branch predictor cannot learn them by heart over the repeats.
ERRORS = (np.random.default_rng(1).random(1_000_000) < 0.2).astype(np.float64)

GENERATORS = {  # MOA's, and the name of River's
    "SEA()": ("SEAGenerator", "SEA"),
    "STAGGER()": ("STAGGERGenerator", "STAGGER"),
    "Sine()": ("SineGenerator", "Sine"),
    "Mixed()": ("MixedGenerator", "Mixed"),
    "Agrawal()": ("AgrawalGenerator", "Agrawal"),
    "LED()": ("LEDGenerator", "LED"),
    "Waveform()": ("WaveformGenerator", "Waveform"),
    "Hyperplane(concepts=1)": ("HyperplaneGenerator", "Hyperplane"),
    "RandomTree()": ("RandomTreeGenerator", None),
    "RandomRBF()": ("RandomRBFGenerator", None),
    "RandomRBF(speed=0.001)": ("RandomRBFGeneratorDrift -s 0.001", None),
}
FILTERS = {
    "Scale()": "StandardisationFilter",
    "Scale(method='range')": "NormalisationFilter",
    "FeatureNoise()": "AddNoiseFilter -c 0",
    "FillMissing()": "ReplacingMissingValuesFilter -s Mean",
    "HashFeatures(size=8)": "HashingTrickFilter -d 8",
}
DETECTORS = {
    "ADWIN": ("ADWINChangeDetector", "ADWIN"),
    "DDM": ("DDM", "DDM"),
    "EDDM": ("EDDM", "EDDM"),
    "RDDM": ("RDDM", None),
    "CUSUM": ("CusumDM", None),
    "PageHinkley": ("PageHinkleyDM", "PageHinkley"),
    "HDDMA": ("HDDM_A_Test", "HDDMA"),
    "HDDMW": ("HDDM_W_Test", "HDDMW"),
    "STEPD": ("STEPD", None),
    "EWMA": ("EWMAChartDM", None),
    "KSWIN": (None, "KSWIN"),
}

Line = tuple[str, float, float | None, float | None]  # ours, MOA's and River's speed


def best_speed(spell: Callable[[], object], rows: int, seconds: float = 0.25) -> float:
    spell()  # loads kernels
    spells: list[float] = []
    while sum(spells) < seconds:
        start = time.thread_time()
        spell()
        spells.append(time.thread_time() - start)
    return rows / max(min(spells), 1e-9)


def moa_speed(kind: str, spec: str) -> float:
    return float(peers.run_java(peers.HERE / "MoaSources.java", kind, spec).split()[-1])


def stream_speed(spec: str) -> float:
    reader = parse(spec).open()
    return best_speed(lambda: deque(reader.blocks(25 * BLOCK, BLOCK), 0), 25 * BLOCK)


def generator_line(spec: str) -> Line:
    from river.datasets import synth

    moa, river = GENERATORS[spec]
    rows: Any = river and iter(getattr(synth, river)())
    theirs = rows and best_speed(lambda: deque(islice(rows, 2_000), 0), 2_000)
    return spec, stream_speed(spec), moa_speed("stream", f"generators.{moa}"), theirs


def filter_line(spec: str) -> Line:
    moa = f"FilteredStream -s generators.HyperplaneGenerator -f ({FILTERS[spec]})"
    ours = stream_speed(f"Filtered(Hyperplane(concepts=1), [{spec}])")
    return spec, ours, moa_speed("stream", moa), None


def river_detector_speed(name: str) -> float:
    from river import drift

    detector = (getattr(drift, name, None) or getattr(drift.binary, name))()
    errors = ERRORS[: 300 if name == "KSWIN" else 20_000].tolist()
    return best_speed(lambda: deque(map(detector.update, errors), 0), len(errors))


def detector_line(name: str) -> Line:
    (moa, river), monitor = DETECTORS[name], parse(name).build()
    blocks = np.array_split(ERRORS, len(ERRORS) // BLOCK)
    ours = best_speed(lambda: deque(map(monitor.watch, blocks), 0), len(ERRORS))
    moas = moa_speed("detector", moa) if moa else None
    return name, ours, moas, river_detector_speed(river) if river else None


def main() -> None:
    groups = {
        "generator": (generator_line, GENERATORS),
        "filter": (filter_line, FILTERS),
        "detector": (detector_line, DETECTORS),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=groups)
    only = parser.parse_args().only
    peers.use_threads(1)
    for title, (measure, specs) in groups.items():
        if only not in (None, title):
            continue
        table, ratios = [], []
        for name, ours, *others in map(measure, specs):
            ratios.append(ours / max(filter(None, others)))
            speeds = [f"{speed / 1e6:.3g}" if speed else "" for speed in (ours, *others)]
            table.append([f"`{name}`", *speeds, f"{ratios[-1]:.1f}"])
        table.append(["Median", "", "", "", f"{statistics.median(ratios):.1f}"])
        header = (title.capitalize(), "Million rows/s", "MOA's", "River's", "Times the faster")
        print(peers.markdown_table(header, table), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
