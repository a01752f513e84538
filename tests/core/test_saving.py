"""Atomic writes."""

import os
import stat

import pytest

from workbench import WorkbenchError
from workbench.core.saving import write_text

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions and pipes")


@posix_only
def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "results.csv"
    path.touch(0o600)
    write_text(path, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o600)


@posix_only
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with pytest.raises(WorkbenchError, match="Name a file"):
        write_text(pipe, "new")
    assert pipe.is_fifo()
