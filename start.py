"""Installs Stream Workbench into .venv beside this file, if need be, and starts it.

python3 start.py              opens the window; other arguments go to `workbench`
python3 start.py test         runs the tests; other arguments go to pytest
"""

import hashlib
import os
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

OLDEST = (3, 15)
ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def call(*command: object, **environment: str) -> None:
    if code := subprocess.call(list(map(str, command)), env={**os.environ, **environment}):
        sys.exit(code)


def install_system_packages(needs_qt: bool) -> None:
    """With apt, as root. Anyone else is given the line to run."""
    system = runpy.run_path(str(ROOT / "workbench" / "ui" / "system.py"))
    packages = system["missing_packages"]() if needs_qt else []
    if not PYTHON.exists() and not find_spec("ensurepip"):
        packages.append(f"python3.{sys.version_info.minor}-venv")
    if not packages:
        return
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        sys.exit(system["install_advice"](packages))
    call("apt-get", "update")
    call("apt-get", "install", "-y", *packages, DEBIAN_FRONTEND="noninteractive")


def outdated() -> bool:
    """Whether the environment is that of a Python which is too old."""
    check = f"import sys; sys.exit(sys.version_info < {OLDEST})"
    return PYTHON.exists() and subprocess.call([PYTHON, "-c", check]) == 1


def install(extras: str) -> None:
    """Install again only when the requirements have changed."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / "installed.txt"
    if PYTHON.exists() and stamp.exists() and stamp.read_text().startswith(wanted + extras):
        return
    print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr)
    if outdated():
        call(sys.executable, "-m", "venv", "--clear", ENVIRONMENT)
    elif not (PYTHON.exists() and stamp.exists()):
        call(sys.executable, "-m", "venv", ENVIRONMENT)
    call(PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}{extras}")
    stamp.write_text(wanted + extras)


def main(arguments: list[str]) -> None:
    if sys.version_info < OLDEST:
        sys.exit("Stream Workbench needs Python {}.{} or newer.".format(*OLDEST))
    testing = arguments[:1] == ["test"]
    install_system_packages(testing or not arguments or Path(arguments[0]).is_file())
    install("[dev]" if testing else "")
    if testing:
        os.chdir(ROOT)
        call(
            PYTHON, "-m", "pytest", "--numprocesses", "auto", "--maxprocesses", "4", *arguments[1:]
        )
    else:
        call(PYTHON, "-m", "workbench", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
