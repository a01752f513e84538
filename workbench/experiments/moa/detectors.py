"""MOA's drift detectors, with MOA's own option letters and defaults."""

from functools import partial

from workbench.experiments.moa.rules import Option, Rule

detector = partial(Rule, "detector")

_MIN_ROWS = Option("n", "minNumInstances", "30", "min_rows")
_SUM = (
    _MIN_ROWS,
    Option("d", "delta", "0.005", "delta"),
    Option("l", "lambda", "50.0", "threshold"),
)
_CONFIDENCES = (
    Option("d", "driftConfidence", "0.001", "drift_confidence"),
    Option("w", "warningConfidence", "0.005", "warning_confidence"),
)

RULES = (
    detector("ADWINChangeDetector", "ADWIN", [Option("a", "deltaAdwin", "0.002", "delta")]),
    detector(
        "DDM",
        "DDM",
        [
            _MIN_ROWS,
            Option("w", "warningLevel", "2.0", "warning_level"),
            Option("o", "outcontrolLevel", "3.0", "drift_level"),
        ],
    ),
    detector("EDDM", "EDDM"),
    detector("CusumDM", "CUSUM", _SUM),
    detector("PageHinkleyDM", "PageHinkley", [*_SUM, Option("a", "alpha", "0.9999", "fading")]),
    detector("EWMAChartDM", "EWMA", [_MIN_ROWS, Option("l", "lambda", "0.2", "weight")]),
    detector("HDDM_A_Test", "HDDMA", [*_CONFIDENCES, Option("t", "typeOfTest", "Two-sided")]),
    detector(
        "HDDM_W_Test",
        "HDDMW",
        [
            *_CONFIDENCES,
            Option("m", "lambda", "0.05", "weight"),
            Option("t", "typeOfTest", "One-sided"),
        ],
    ),
    detector(
        "RDDM",
        "RDDM",
        [
            Option("n", "minNumInstances", "129", "min_rows"),
            Option("w", "warningLevel", "1.773", "warning_level"),
            Option("o", "driftLevel", "2.258", "drift_level"),
            Option("x", "maxSizeConcept", "40000", "max_rows"),
            Option("y", "minSizeStableConcept", "7000", "kept_rows"),
            Option("z", "warnLimit", "1400", "warning_limit"),
        ],
    ),
    detector(
        "STEPD",
        "STEPD",
        [
            Option("r", "windowSize", "30", "window"),
            Option("o", "alphaDrift", "0.003", "drift_alpha"),
            Option("w", "alphaWarning", "0.05", "warning_alpha"),
        ],
    ),
)
