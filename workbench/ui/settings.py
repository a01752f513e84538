"""What the window remembers between starts."""

import json
from contextlib import suppress
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.folders import user_folder
from workbench.core.saving import write_text

FORMAT = 1


class Settings:
    """Conveniences only: where they cannot be read or written, the window works without them."""

    def __init__(self) -> None:
        self._path = user_folder() / "settings.json"
        self._unsaved: dict[str, Any] = {}

    def _read(self) -> dict[str, Any]:
        """Anew each time, since another window may have written."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._path.read_bytes())) | self._unsaved
        return dict(self._unsaved)

    def get(self, key: str, default: Any) -> Any:
        """The stored value, if it is of the default's type."""
        value = self._read().get(key)
        return value if type(value) is type(default) else default

    def set(self, **values: Any) -> None:
        self._unsaved.update(values, format=FORMAT)
        with suppress(WorkbenchError):
            write_text(self._path, json.dumps(self._read(), indent=1))
            self._unsaved.clear()
