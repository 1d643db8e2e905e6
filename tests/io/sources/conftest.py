import pytest

from segmentr.io.sources import delimited


@pytest.fixture(params=["read whole", "scanned"])
def either_reader(request, monkeypatch):
    """Run a test as for a small file, which Python reads, and as for a large one, which DuckDB scans."""
    if request.param == "scanned":
        monkeypatch.setattr(delimited, "_HEAD_CHARACTERS", 400)


@pytest.fixture
def save(tmp_path):
    def write(content, name="orders.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write
