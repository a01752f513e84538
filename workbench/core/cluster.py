"""Connecting to a Dask cluster."""

from typing import Any

from workbench.core.errors import WorkbenchError

CONNECT_SECONDS = 4.0


def connect(address: str) -> Any:
    """A `distributed.Client` for the scheduler at this address. The caller closes it."""
    try:
        from distributed import Client
    except ImportError:
        raise WorkbenchError(
            "A cluster needs Dask: pip install 'stream-workbench[cluster]'"
        ) from None
    address = address.strip()
    if not address.rpartition(":")[2].isdecimal():
        raise WorkbenchError(
            f"{address!r} is no scheduler address. Write tcp://HOST:PORT, as `dask scheduler` "
            "prints it."
        )
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError, OverflowError) as error:
        raise WorkbenchError(
            f"Cannot reach a Dask scheduler at {address}. Check the address, and that "
            "`dask scheduler` is running there."
        ) from error
