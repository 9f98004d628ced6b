import pytest

from hardwon.core import zstd
from tests.support import stores


@pytest.fixture
def laptop(laptop, sqlite_template):
    """With its store made already."""

    def make(name, **options):
        made = laptop(name, **options)
        stores.copy_sqlite(sqlite_template, made.memory.config.home)
        return made

    return make


@pytest.fixture
def shared(tmp_path):
    (folder := tmp_path / "Drop box").mkdir()
    return folder


@pytest.fixture
def pair(a, b, shared):
    """Two laptops that sync by themselves."""
    for one in (a, b):
        one.memory.sync(shared)
    return a, b


@pytest.fixture
def readable():
    """Gives all that a folder's files say to someone without a key, half-copied ones too."""

    def words(folder):
        found = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
        packed = [data for data in found if data.startswith(b"\x28\xb5\x2f\xfd")]
        found += [zstd.ZstdDecompressor().decompress(data) for data in packed]
        return b"\n".join(found).decode(errors="replace")

    return words
