"""The contract of inspector panels."""

from dataclasses import dataclass
from typing import Any, ClassVar

from PySide6.QtWidgets import QWidget

from workbench.core.schema import Schema
from workbench.experiments.recording import Snapshot
from workbench.experiments.result import LearnerResult, Result
from workbench.ui.live.session import Session
from workbench.ui.live.shown import ShownRun

NOT_KEPT = "A saved run does not keep this. Replay it (Ctrl+Shift+R) to look inside."


@dataclass(frozen=True)
class Moment:
    """What the inspector looks at: one learner of a run, at the cursor or at present."""

    run: ShownRun
    schema: Schema
    index: int  # which learner
    row: int
    snapshot: Snapshot | None  # the latest at or before the row; a reopened run has none

    @property
    def result(self) -> Result:
        return self.run.result

    @property
    def learner(self) -> LearnerResult:
        return self.result.learners[self.index]

    @property
    def model(self) -> Any:
        """A copy of the model as it was, or None. Call it off the GUI thread if it may be slow."""
        return self.snapshot.models[self.index] if self.snapshot else None

    @property
    def details(self) -> dict[str, Any]:
        """The scorer's arrays as they were."""
        return self.snapshot.details[self.index] if self.snapshot else self.learner.details


class Panel(QWidget):
    """A tab of the inspector. It is made when first opened, and updated only while it shows."""

    title: ClassVar[str] = ""
    order: ClassVar[int] = 50

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    @classmethod
    def fits(cls, result: Result, schema: Schema) -> bool:
        """Whether such a run has anything for this panel."""
        return True

    def display(self, moment: Moment) -> None:
        """Show the moment. Called as the run goes, as the cursor moves and on a theme change."""
        raise NotImplementedError
