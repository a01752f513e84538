"""The entry point: a command if one is named, otherwise the window."""

import gc
import io
import os
import sys
from pathlib import Path


def main() -> None:
    # Learners keep matrix products on their own thread, so a pool for them would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    if not arguments or (len(arguments) == 1 and _is_file(arguments[0])):
        from workbench.ui.launch import launch

        sys.exit(launch(arguments[0] if arguments else None))
    # Libraries make many objects that live to the end. Searching them for garbage, while they
    # load and again on leaving, is a fifth of a short run.
    gc.set_threshold(100_000)
    from workbench.cli.app import main as command

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # names from data can be in any script
    code = command(arguments)
    gc.freeze()
    sys.exit(code)


def _is_file(word: str) -> bool:
    """Commands are bare words, so a mistyped one gets the command line's help, not a window."""
    return not word.startswith("-") and (bool(Path(word).suffix) or Path(word).name != word)


if __name__ == "__main__":
    main()
