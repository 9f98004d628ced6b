import os
import sys
import tarfile
from typing import is_typeddict

import pytest
from hypothesis.internal.conjecture import providers

import hardwon
from hardwon.core.config import find_home
from hardwon.store import Store
from tests.support import outside, query_log, rows, stores
from tests.support.commands import BIN, make_repository
from tests.support.laptops import Laptop
from tests.support.marks import SQLITE_IS_ENOUGH
from tests.support.postgres import Cluster

# Hypothesis also draws from the constants of whichever of our modules are loaded, so even a seeded test's examples
# would depend on which tests ran before it. It has no setting for this.
providers._get_local_constants = lambda: providers._local_constants
_KEPT = ("PYTEST_", *(("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "WINE") if sys.platform == "win32" else ()))
if query_log.VARIABLE in os.environ:
    query_log.start()


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the slow scenarios")
    parser.addoption("--postgres", action="store_true", help="run on PostgreSQL the tests that use one database only")
    parser.addoption("--no-skips", action="store_true", help="a test that skips fails")


def pytest_collection_modifyitems(config, items):
    spared = set(SQLITE_IS_ENOUGH.read_text("utf-8").split())

    def is_wanted(item):
        is_spared = item.nodeid.partition("[")[0] in spared and _database_of(item) == "postgres"
        if (item.get_closest_marker("full") or is_spared) and not config.getoption("--full"):
            return False
        if item.get_closest_marker("sqlite") and "database" in item.fixturenames:
            return _database_of(item) == "sqlite" and not config.getoption("--postgres")
        chooses = item.get_closest_marker("sqlite") or {"database", "postgres_url", "cluster"} & {*item.fixturenames}
        return not (config.getoption("--postgres") and chooses)

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


def _database_of(item):
    return item.callspec.params.get("database") if hasattr(item, "callspec") else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch):
    """Every test gets a scratch HOME and a cleared environment, so that none can reach a real agent or store."""
    for name in list(os.environ):
        if not name.startswith(_KEPT):
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    scratch = {
        "HOME": str(folder),
        "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "HARDWON_HOME": str(folder / "hardwon"),
        "HARDWON_WORKER": "off",
        "HARDWON_NOTING": "off",  # so that a test can tell whether anything else was said
        "HARDWON_EMBEDDINGS": "off",
        "HARDWON_DATABASE_WAIT_MS": "3000",  # a busy machine is no outage
    }
    if sys.platform == "win32":
        scratch |= {"USERPROFILE": str(folder), "PATH": f"{BIN};{outside.REAL_ENVIRONMENT['PATH']}"}
    for name, value in scratch.items():
        monkeypatch.setenv(name, value)
    if request.config.getoption("--postgres"):
        monkeypatch.setenv("HARDWON_DATABASE_URL", request.getfixturevalue("postgres_url"))
        monkeypatch.setenv("HARDWON_OWN_DATABASE", "on")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(autouse=True)
def rows_fit_their_types(monkeypatch):
    """mypy cannot read SQL, so each query's first row is held against the type that the query names."""
    misfits, select = set(), Store.rows

    def checked(store, sql, shape=dict, /, **parameters):
        found = select(store, sql, shape, **parameters)
        if found and is_typeddict(shape):
            misfits.update(rows.misfits(found[0], shape))
        return found

    monkeypatch.setattr(Store, "rows", checked)
    yield misfits
    assert not misfits  # only now, since hooks and learners swallow errors


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    stores.migrate(folder := tmp_path_factory.mktemp("template"))
    return folder


@pytest.fixture(scope="session")
def postgres_template(tmp_path_factory):
    with stores.postgres_database() as (name, url):
        stores.migrate(tmp_path_factory.mktemp("template"), url)
        yield name


@pytest.fixture
def postgres_url(request):
    """A new database. It is empty, unless the test takes `memory`, which would make the tables at once."""
    template = request.getfixturevalue("postgres_template") if "memory" in request.fixturenames else "template1"
    with stores.postgres_database(template) as (_, url):
        yield url


@pytest.fixture
def cluster():
    """A running PostgreSQL server that no other test uses."""
    with Cluster() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, home, monkeypatch):
    """Runs the test once on each database, for the API and for commands alike."""
    if request.param == "postgres":
        monkeypatch.setenv("HARDWON_DATABASE_URL", request.getfixturevalue("postgres_url"))
        monkeypatch.setenv("HARDWON_OWN_DATABASE", "on")  # or `setup` would take it for a team's
    return request.param


@pytest.fixture
def memory(request, database):
    if database == "sqlite":
        stores.copy_sqlite(request.getfixturevalue("sqlite_template"), find_home())
    with hardwon.open() as opened:
        yield opened


@pytest.fixture
def project(tmp_path, home, monkeypatch):
    """A git repository, which is also the current folder."""
    folder = make_repository(tmp_path / "shop")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def real_logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    with tarfile.open(outside.shared("data", "logs.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder / "logs"


@pytest.fixture
def laptop(tmp_path, home):
    """Makes them by name."""
    made = []

    def make(name, **options):
        made.append(Laptop(tmp_path, name, **options))
        return made[-1]

    yield make
    for one in made:
        one.memory.close()


@pytest.fixture
def a(laptop):
    return laptop("a")


@pytest.fixture
def b(laptop):
    return laptop("b")
