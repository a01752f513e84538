"""Compiles the kernels of a first run while pip builds the package, editable or not.

They go into workbench/resources/kernels, which Git ignores. They serve this Python and this kind
of processor; anywhere else core/compiler.py does not find them, and compiles as usual.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

KERNELS = "workbench/resources/kernels"
NOT_NEEDED = ("pillow", "pyqtgraph", "pyside6", "scikit-learn", "scipy")  # and slow to install


class Hook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [name for name in self.metadata.core.dependencies if not name.startswith(NOT_NEEDED)]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            self._compile(Path(self.root))
            return
        self._copy = TemporaryDirectory()  # the sources may be read-only; it goes with this hook
        copy, earlier = Path(self._copy.name), shutil.ignore_patterns("kernels")
        for name in ("tools", "workbench"):
            shutil.copytree(Path(self.root, name), copy / name, ignore=earlier)
        (copy / KERNELS).parent.chmod(0o700)  # a copy of a read-only folder is read-only
        if (kernels := self._compile(copy)).is_dir():
            build_data["force_include"][str(kernels)] = KERNELS
            build_data.update(pure_python=False, infer_tag=True)

    def _compile(self, root: Path) -> Path:
        kernels = root / KERNELS
        shutil.rmtree(kernels, ignore_errors=True)  # those of an earlier build may be out of date
        environment = {**os.environ, "WORKBENCH_CACHE": str(kernels.parent)}
        if subprocess.call([sys.executable, "-m", "tools.first_runs"], cwd=root, env=environment):
            self.app.display_warning("Compiling failed. Kernels will compile on first use instead.")
        return kernels
