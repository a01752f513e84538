"""Where the user's own files live."""

import os
from pathlib import Path

import platformdirs


def user_folder() -> Path:
    """Settings, plug-ins, lessons and unsaved work. WORKBENCH_HOME moves it. It may not exist."""
    return Path(os.environ.get("WORKBENCH_HOME") or platformdirs.user_data_dir("stream-workbench"))


def cache_folder() -> Path:
    """What can be made again: compiled kernels and downloads. WORKBENCH_CACHE moves it."""
    return Path(
        os.environ.get("WORKBENCH_CACHE") or platformdirs.user_cache_dir("stream-workbench")
    )


def resource(*parts: str) -> Path:
    """A file or folder that ships with the package."""
    return Path(__file__).parents[1].joinpath("resources", *parts)
