import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# No deadline: a test's first example may compile kernels.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_user_folder(tmp_path, monkeypatch):
    """Settings, recovered work and plug-ins never touch the real user's."""
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "user-folder"))
