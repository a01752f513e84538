"""Saving and opening runs, grids and comparisons, and exporting predictions."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.core.component import parts
from workbench.experiments.result import Result
from workbench.experiments.saving.absent import Absent
from workbench.experiments.saving.files import FORMAT, read_toml
from workbench.experiments.saving.predictions import export_again
from workbench.experiments.saving.result_files import SUFFIX, load_result, save_result
from workbench.ui.actions import action
from workbench.ui.background import Background

if TYPE_CHECKING:
    from workbench.ui.window import Window


def add_to(window: Window) -> None:
    files, open_experiment = window.files, window.files.openers[".toml"]

    def open_toml(path: Path) -> None:
        if "streams" in read_toml(path, FORMAT):
            from workbench.experiments.grid.grid import load_grid

            grid = load_grid(path)
            _compare(window).setup.set_grid(grid)
        else:
            open_experiment(path)

    files.openers[".toml"] = open_toml
    files.openers[SUFFIX] = lambda path: show_result(window, load_result(path))
    files.openers[".json"] = lambda path: _compare(window).open_results(path)
    save = action(window, "Save r&un…", partial(files.attempt, _save, window), "Ctrl+Shift+S")
    window.file_menu.insertAction(files.exports.menuAction(), save)
    files.of_live.append(save)
    export = partial(_export_predictions, window, Background(window))
    files.exports.addAction(action(window, "Every pr&ediction…", export))


def show_result(window: Window, result: Result) -> None:
    """Show a saved run in the Live view, with its experiment in Setup if it can run here."""
    window.pages.choose("Live")
    if absent := next((p for p in parts(result.experiment) if isinstance(p, Absent)), None):
        window.banner.tell(f"These are the saved results. {absent.refusal()}")
    else:
        window.show_experiment(result.experiment)
    window.live.session.open(result)


def _compare(window: Window) -> Any:
    window.pages.choose("Compare")
    return window.pages.page("Compare")


def _shown(window: Window) -> Result | None:
    result = window.live.session.result
    if result and result.rows:
        return result
    window.banner.tell("There are no results yet. Press Run first.")
    return None


def _save(window: Window) -> None:
    if _shown(window) and (path := window.files.ask_to_save(f"Runs (*{SUFFIX})", f"run{SUFFIX}")):
        result = window.live.session.result  # it may have gone on while the dialog was open
        assert result
        save_result(result, path)
        window.banner.tell(f"Saved {path}")


def _export_predictions(window: Window, background: Background) -> None:
    kinds, banner = "CSV (*.csv);;Parquet (*.parquet)", window.banner
    if background.busy:
        banner.tell("Predictions are still being written.", ("Cancel", background.cancel))
    elif (result := _shown(window)) and (
        path := window.files.ask_to_save(kinds, "predictions.csv")
    ):
        banner.tell("Running again to write the predictions…", ("Cancel", background.cancel))
        background.submit(
            partial(export_again, result, path, background.superseded.is_set),
            lambda _: banner.tell(f"Saved {path}"),
            banner.alert,
        )
