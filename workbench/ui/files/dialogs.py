"""Asking for a file: the only dialogs there are."""

import re
from pathlib import Path

from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

DATA_FILES = (
    "Data (*.arff *.csv *.tsv *.ts *.txt *.parquet *.libsvm *.svm *.gz *.bz2 *.xz);;All files (*)"
)


def dropped_files(event: QDropEvent) -> list[str]:
    return [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]


def ask_to_open(parent: QWidget, title: str, kinds: str, start: str = "") -> str:
    """The chosen path, or "" if the user cancels."""
    return QFileDialog.getOpenFileName(parent, title, start, kinds)[0]


def ask_to_save(parent: QWidget, title: str, kinds: str, start: str) -> str:
    """The chosen path, with the ending of the chosen kind if it has none; "" on cancelling."""
    dialog = QFileDialog(parent, title, start, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def use_ending_of(kind: str) -> None:
        # The dialog adds it before it asks about overwriting, so no file is replaced unasked.
        dialog.setDefaultSuffix(next(iter(re.findall(r"\*\.(\w+)", kind)), ""))

    use_ending_of(Path(start).suffix.replace(".", "*.") or kinds)
    dialog.filterSelected.connect(use_ending_of)
    chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return chosen
