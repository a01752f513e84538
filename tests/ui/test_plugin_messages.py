"""A broken plug-in in the window."""

from tests.ui.driving import PATIENCE
from workbench.core import registry
from workbench.core.plugins import plugin_folder


def test_a_broken_plugin_is_reported_and_the_window_opens(qtbot, new_window, monkeypatch):
    plugin_folder().mkdir(parents=True)
    (plugin_folder() / "mine.py").write_text("import no_such_library")
    monkeypatch.setattr(registry, "_problems", None)  # as at a fresh start
    window = new_window()
    qtbot.waitUntil(
        lambda: "mine.py was left out" in window.banner.message.text(), timeout=PATIENCE
    )
    assert window.banner.isVisible()
    assert window.live.transport.run_button.isEnabled()
