"""Errors whose message is written for the user."""


class WorkbenchError(Exception):
    """A problem the user can fix. The message says where it is and what to do."""


class ParameterError(WorkbenchError, ValueError):
    """A component or a spec is not valid. `parameter` names the field at fault, if one is."""

    def __init__(self, message: str, parameter: str | None = None, reason: str = "") -> None:
        super().__init__(message)
        self.parameter = parameter
        self.reason = reason or message  # the short form, shown beside the field


class DataError(WorkbenchError, ValueError):
    """A file or an array cannot be read as a stream."""


class StartOver(DataError):
    """A stream's schema proved too narrow. Opened again, the stream has the right one."""


def explain(error: BaseException) -> str:
    """One message for any error: ours as written, others with their type."""
    if isinstance(error, WorkbenchError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "There is not enough memory. Use fewer features, classes or members."
    return f"{type(error).__name__}: {error}"
