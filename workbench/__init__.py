"""Stream Workbench: learning from data streams.

Every component is importable from here by name. Modules load on first use, so that a command
pays only for what it runs.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Block": "core.block",
    "DataError": "core.errors",
    "Detector": "core.detector",
    "Experiment": "experiments.experiment",
    "Feature": "core.schema",
    "Grid": "experiments.grid.grid",
    "Learner": "core.learner",
    "Model": "core.learner",
    "ParameterError": "core.errors",
    "Result": "experiments.result",
    "RowLearner": "algorithms.external.row_learner",
    "Run": "experiments.run",
    "RunError": "experiments.run",
    "Schema": "core.schema",
    "Stream": "core.stream",
    "Table": "streams.files.table",
    "WorkbenchError": "core.errors",
    "export": "streams.files.export",
    "export_predictions": "experiments.saving.predictions",
    "load_comparison": "experiments.grid.comparison",
    "explain_drift": "experiments.incidents",
    "load_experiment": "experiments.saving.files",
    "load_grid": "experiments.grid.grid",
    "load_result": "experiments.saving.result_files",
    "param": "core.component",
    "parse": "core.spec",
    "reduce_stream": "experiments.reduced_set",
    "reduction_study": "experiments.study",
    "save_experiment": "experiments.saving.files",
    "save_grid": "experiments.grid.grid",
    "save_result": "experiments.saving.result_files",
    "trade_offs": "experiments.study",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
    if name == "__all__":
        return __dir__()
    if name[:1].isupper() and (found := import_module("workbench.core.registry").find(name)):
        return found
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    components = import_module("workbench.core.registry").components()
    return sorted([*_HOMES, *(component.__name__ for component in components)])
