"""The parts that plug into the window, named here and loaded only when they are needed."""

# Pages beside Live: a title, and a widget class that takes the window.
PAGES: dict[str, str] = {
    "Compare": "workbench.ui.compare.view:CompareView",
    "Lessons": "workbench.ui.lessons.page:LessonsPage",
}

# Functions that take the window and add to it, just after it first appears.
FEATURES: list[str] = [
    "workbench.ui.plugins:add_to",
    "workbench.ui.live.time_travel:TimeTravel",
    "workbench.ui.plots.animation:Animation",
    "workbench.ui.plots.concept_strip:add_to",
    "workbench.ui.files.saved_runs:add_to",
    "workbench.ui.files.recovery:Recovery",
    "workbench.ui.study:Study",
    "workbench.ui.files.moa_bar:MoaBar",
    "workbench.ui.preview.hooks:add_to",
]
