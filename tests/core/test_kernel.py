import os
import subprocess
import sys

import pytest

from tests.support import ROOT

CALLER = """
from callee import step
from workbench.core.kernel import kernel

@kernel
def twice(x):
    return step(step(x))
"""
CALLEE = """
from workbench.core.kernel import kernel

@kernel(inline=True)
def step(x):
    return x + {}
"""
REPORT = "from caller import twice; print(twice(0), len(twice._dispatcher.stats.cache_hits))"


def run(folder, cache, code=REPORT, **settings):
    environment = {**os.environ, "WORKBENCH_CACHE": str(cache), "PYTHONPATH": str(ROOT), **settings}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).split()


def test_the_cache_is_used_until_a_callee_in_another_file_changes(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert [run(tmp_path, tmp_path / "cache") for _ in range(2)] == [["2", "0"], ["2", "1"]]
    (tmp_path / "callee.py").write_text(CALLEE.format(5))
    assert run(tmp_path, tmp_path / "cache") == ["10", "0"]
    for file in (tmp_path / "cache" / "kernels").iterdir():
        file.write_bytes(b"")
    assert [run(tmp_path, tmp_path / "cache") for _ in range(2)] == [["10", "0"], ["10", "1"]]
    assert run(tmp_path, tmp_path / "caller.py" / "no folder") == ["10", "0"]


def test_code_for_another_processor_or_other_types_is_not_loaded(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert run(tmp_path, tmp_path / "cache") == ["2", "0"]
    assert run(tmp_path, tmp_path / "cache", NUMBA_CPU_NAME="generic") == ["2", "0"]
    assert run(tmp_path, tmp_path / "cache", REPORT.replace("(0)", "(0.5)")) == ["2.5", "0"]
    assert run(tmp_path, tmp_path / "cache") == ["2", "1"]


LOADING = """
import sys
import numpy as np
from workbench.core.kernel import kernel

@kernel(allocates={allocates})
def work(x):
    return {answer}

print(np.sum(work(np.ones(3))), "scipy.linalg" in sys.modules)
"""


@pytest.mark.parametrize(("allocates", "answer"), [(False, "6 * x[0]"), (True, "x + x")])
def test_a_cached_kernel_runs_without_the_compiler(tmp_path, allocates, answer):
    (tmp_path / "loading.py").write_text(LOADING.format(allocates=allocates, answer=answer))
    compiled, loaded = (run(tmp_path, tmp_path / "cache", "import loading") for _ in range(2))
    assert compiled == ["6.0", "True"]
    assert loaded[0] == "6.0"
    assert allocates or loaded[1] == "False"
