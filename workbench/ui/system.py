"""What Qt needs from the system. Only the standard library is used: the set-up script reads it."""

import ctypes
import os
import sys

# Each library that Qt's wheels link to but do not carry, and its package on Debian and Ubuntu.
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1 fonts-dejavu-core",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
NO_DISPLAY = (
    "There is no display to open the window on. Experiments also run without one, as in:\n"
    "  workbench run --stream Hyperplane --learner HoeffdingTree"
)


def missing_packages(x11: bool = True) -> list[str]:
    if sys.platform != "linux":
        return []
    missing = []
    for library, packages in (LIBRARIES | (X11_LIBRARIES if x11 else {})).items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing += packages.split()
    return missing


def install_advice(packages: list[str]) -> str:
    return (
        "Some system packages are missing. On Debian or Ubuntu, run:\n"
        f"  sudo apt-get update && sudo apt-get install -y {' '.join(packages)}"
    )


def obstacle() -> str | None:
    """Why the window cannot open. Qt itself would abort, with a message that helps nobody."""
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return NO_DISPLAY
    if packages := missing_packages(x11=platform == "xcb"):
        return install_advice(packages)
    return NO_DISPLAY if platform == "xcb" and not _display_answers() else None


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: a bare X server resets when its last client leaves, and would refuse Qt.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
