import pytest

from workbench.streams.files import text
from workbench.streams.files.source import Source


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def small_sample(monkeypatch):
    """Makes a file of 100 kB as large, to the readers, as one of 100 MB."""
    monkeypatch.setattr(Source, "sample_bytes", 20_000)
    monkeypatch.setattr(text, "CHUNK", 2_000)
