"""MOA's streams and filters, with MOA's own option letters and defaults."""

import re
from functools import partial
from itertools import pairwise
from typing import Any

from workbench.core.errors import ParameterError
from workbench.core.spec import named
from workbench.experiments.moa.rules import (
    Option,
    Rule,
    Translator,
    Values,
    divided,
    made,
    nested,
    number,
    seed,
    variant,
    verbatim,
)
from workbench.streams.drift.timeline import MAX_ROWS

stream = partial(Rule, "stream")

_SOURCE = Option("s", "stream", "generators.RandomTreeGenerator", "stream", nested("stream"))
_SEED = seed("i", "instanceRandomSeed")
_FUNCTION = Option("f", "function", "1", "function")
_BALANCE = Option("b", "balanceClasses", None, "_balance")
_SUPPRESS = Option("s", "suppressIrrelevantAttributes", None, "_suppress")
_CLASSES = Option("c", "numClasses", "2", "classes")
_FEATURES = Option("a", "numAtts", "10", "features")
_RBF = (
    *(variant("r", "modelRandomSeed"), _SEED, _CLASSES, _FEATURES),
    Option("n", "numCentroids", "50", "centroids"),
)


def _percent(letter: str, default: str, name: str = "noisePercentage", to: str = "noise") -> Option:
    return Option(letter, name, default, to, divided(100))


def _generator(moa: str, ours: str, *options: Option, **fixed: Any) -> Rule:
    def finish(values: Values, translator: Translator) -> Any:
        if values.get("_suppress"):
            values["irrelevant"] = 0
        if values.get("_padded"):
            values["irrelevant"] = 19
        if "moving" in values and values["moving"] >= values["centroids"]:
            values["moving"] = None
        if not values.get("_balance"):
            return None
        translator.note("-b (balanceClasses): the classes come in equal shares, but not by turns.")
        return made("Filtered", stream=made(ours, **values), filters=[made("Imbalance", ratio=1)])

    return stream(f"generators.{moa}", ours, options, fixed, finish)


def _finish_file(values: Values, _: Translator) -> None:
    if not values["path"]:
        raise ParameterError("Name the file with -f.")
    if values["_class"] != -1:
        if not isinstance(values["_class"], int) or values["_class"] < 1:
            raise ParameterError("-c (classIndex) must be a column from 1, or -1 for the last.")
        values["target"] = values["_class"] - 1


def _stretches(source: Any, offset: int) -> list[tuple[int, int, Any]]:
    """Each concept's first row, transition width and stream."""
    if type(source).__name__ != "DriftStream":
        return [(offset, 0, source)]
    found = []
    for segment in source.segments:
        found.append((offset, segment.width, segment.stream))
        offset += segment.length
    return found


def _finish_drift(values: Values, _: Translator) -> Any:
    """MOA nests one change in another, each around its middle. Ours follow along a timeline."""
    middle, width = values["_position"], values["_width"] if values["_width"] != 1 else 0
    # The new stream counts only its own rows, which amount to those since the middle.
    (_start, _width, new), *later = _stretches(values["_next"], middle)
    stretches = [*_stretches(values["stream"], 0), (middle - width // 2, width, new), *later]
    segments = []
    for (start, width, concept), (end, *_rest) in pairwise([*stretches, (MAX_ROWS,)]):
        if end - start < max(width, 1):
            raise ParameterError(
                f"A change would begin at row {end:,} (-p less half of -w), and none can begin "
                f"before row {start + max(width, 1):,} here."
            )
        segments.append(named("Segment")(concept, end - start, width=width))
    return made("DriftStream", segments=segments)


def _filters(text: str, translator: Translator) -> list[Any]:
    built = (
        translator.build(x.strip().strip("()"), "filter") for x in text.split(",") if x.strip()
    )
    return [part for one in built for part in (one if isinstance(one, list) else [one])]


def _noises(values: Values, _: Translator) -> list[Any]:
    return [made("FeatureNoise", level=values["level"]), made("LabelNoise", share=values["share"])]


def _shares(text: str, _: Translator) -> tuple[float, ...]:
    return tuple(map(number, re.split("[;,]", text)))


RULES = (
    stream(
        "ArffFileStream",
        "File",
        [Option("f", "arffFile", "", "path", verbatim), Option("c", "classIndex", "-1", "_class")],
        finish=_finish_file,
    ),
    stream(
        "ConceptDriftStream",
        "DriftStream",
        [
            _SOURCE,
            Option("d", "driftstream", "generators.RandomTreeGenerator", "_next", nested("stream")),
            Option("p", "position", "0", "_position"),
            Option("w", "width", "1000", "_width"),
            seed("r", "randomSeed"),
            Option("a", "alpha", "0.0", instead="Give the width with -w."),
        ],
        finish=_finish_drift,
        note="a change is complete within its width; MOA's goes from 12% to 88% there.",
    ),
    stream(
        "FilteredStream",
        "Filtered",
        [_SOURCE, Option("f", "filters", "AddNoiseFilter", "filters", _filters)],
    ),
    stream(
        "ImbalancedStream",
        "Filtered, Imbalance",
        [_SOURCE, Option("c", "classRatio", "0.9;0.1", "shares", _shares), _SEED],
        finish=lambda v, _: made(
            "Filtered", stream=v["stream"], filters=[made("Imbalance", shares=v["shares"])]
        ),
    ),
    _generator(
        *("AgrawalGenerator", "Agrawal", _FUNCTION, _SEED, _BALANCE),
        Option("p", "peturbFraction", "0.05", "perturbation"),
    ),
    _generator(
        *("HyperplaneGenerator", "Hyperplane", _FEATURES, _percent("n", "5")),
        variant("i", "instanceRandomSeed"),
        Option("k", "numDriftAtts", "2", "rotating"),
        Option("t", "magChange", "0.0", "rotation"),
        _percent("s", "10", "sigmaPercentage", "reversal"),
        Option("c", "numClasses", "2"),
        concepts=1,
    ),
    _generator("LEDGenerator", "LED", _SEED, _percent("n", "10"), _SUPPRESS),
    _generator("MixedGenerator", "Mixed", _FUNCTION, _SEED, _BALANCE),
    _generator("RandomRBFGenerator", "RandomRBF", *_RBF),
    _generator(
        *("RandomRBFGeneratorDrift", "RandomRBF", *_RBF),
        Option("s", "speedChange", "0.0", "speed"),
        Option("k", "numDriftCentroids", "50", "moving"),
    ),
    _generator(
        *("RandomTreeGenerator", "RandomTree", variant("r", "treeRandomSeed"), _SEED, _CLASSES),
        Option("o", "numNominals", "5", "nominal"),
        Option("u", "numNumerics", "5", "numeric"),
        Option("v", "numValsPerNominal", "5", "values"),
        Option("d", "maxTreeDepth", "5", "depth"),
        Option("l", "firstLeafLevel", "3", "first_leaf_level"),
        Option("f", "leafFraction", "0.15", "leaf_fraction"),
    ),
    _generator(
        *("SEAGenerator", "SEA", _FUNCTION, _SEED, _BALANCE, _percent("p", "10")),
        Option("n", "numInstancesConcept", "0"),
    ),
    _generator("SineGenerator", "Sine", _FUNCTION, _SEED, _SUPPRESS, _BALANCE),
    _generator("STAGGERGenerator", "STAGGER", _FUNCTION, _SEED, _BALANCE),
    _generator("WaveformGenerator", "Waveform", _SEED, Option("n", "addNoise", None, "_padded")),
    Rule(
        "filter",
        "filters.AddNoiseFilter",
        "FeatureNoise, LabelNoise",
        [
            Option("a", "attNoise", "0.1", "level"),
            Option("c", "classNoise", "0.1", "share"),
            seed("r", "randomSeed"),
        ],
        finish=_noises,
    ),
    Rule("filter", "filters.NormalisationFilter", "Scale", fixed={"method": "range"}),
    Rule(
        "filter",
        "filters.StandardisationFilter",
        "Scale",
        [Option("a", "AlgorithmOption", "Naive"), Option("w", "WeightedOptionFloat", "0.0")],
    ),
)
