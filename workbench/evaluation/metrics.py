"""What each reported figure is called and how it reads."""

from typing import Literal, NamedTuple


class Metric(NamedTuple):
    title: str
    unit: Literal["fraction", "number", "seconds", "bytes"] = "fraction"
    higher_is_better: bool = True


METRICS = {
    "accuracy": Metric("Accuracy"),
    "kappa": Metric("Kappa"),
    "kappa_t": Metric("Kappa-T"),
    "kappa_m": Metric("Kappa-M"),
    "combined_kappa": Metric("Combined Kappa"),
    "balanced_accuracy": Metric("Balanced accuracy"),
    "precision": Metric("Precision"),
    "recall": Metric("Recall"),
    "f1": Metric("F1"),
    "auc": Metric("AUC"),
    "hamming_loss": Metric("Hamming loss", higher_is_better=False),
    "subset_accuracy": Metric("Subset accuracy"),
    "example_accuracy": Metric("Example accuracy"),
    "example_precision": Metric("Example precision"),
    "example_recall": Metric("Example recall"),
    "example_f1": Metric("Example F1"),
    "micro_f1": Metric("Micro-F1"),
    "micro_precision": Metric("Micro precision"),
    "micro_recall": Metric("Micro recall"),
    "micro_specificity": Metric("Micro specificity"),
    "micro_auc": Metric("Micro AUC"),
    "macro_f1": Metric("Macro-F1"),
    "macro_precision": Metric("Macro precision"),
    "macro_recall": Metric("Macro recall"),
    "macro_specificity": Metric("Macro specificity"),
    "macro_auc": Metric("Macro AUC"),
    "one_error": Metric("One-error", higher_is_better=False),
    "coverage": Metric("Coverage", "number", False),
    "ranking_loss": Metric("Ranking loss", higher_is_better=False),
    "average_precision": Metric("Average precision"),
    "reduction_rate": Metric("Reduction rate"),
    "prototypes": Metric("Prototypes", "number", False),
    "reducing_distances": Metric("Distances in reducing", "number", False),
    "classifying_distances": Metric("Distances in classifying", "number", False),
    "drift_hits": Metric("Drifts found", "number"),
    "drift_precision": Metric("Drift precision"),
    "drift_recall": Metric("Drift recall"),
    "drift_f1": Metric("Drift F1"),
    "labels_used": Metric("Labels used", higher_is_better=False),
    "accuracy_deviation": Metric("Accuracy deviation", higher_is_better=False),
    "micro_f1_deviation": Metric("Micro-F1 deviation", higher_is_better=False),
    "seconds": Metric("CPU time", "seconds", False),
    "model_bytes": Metric("Model size", "bytes", False),
}


def metric(key: str) -> Metric:
    """The metric of this key. Any other key is a model's own counter."""
    return METRICS.get(key) or Metric(key.replace("_", " ").capitalize(), "number", False)


def format_value(key: str, value: float | None) -> str:
    """A figure for people to read: fractions as percentages, and a dash where undefined."""
    if value is None or value != value:
        return "–"
    match metric(key).unit:
        case "fraction":
            return f"{100 * value:.2f}%"
        case "seconds":
            return f"{1000 * value:.3g} ms" if value < 0.9995 else f"{value:,.1f} s"
        case "bytes":
            return f"{value / 1e3:,.1f} kB" if value < 1e6 else f"{value / 1e6:,.1f} MB"
    return f"{value:,.0f}" if value == round(value) else f"{value:,.3f}"
