"""Empty stores at today's schema, made once for each test process, since a copy is quicker than the migrations."""

import contextlib
import shutil
import uuid
from dataclasses import replace

from hardwon.core import config
from hardwon.core.files import private_folder
from hardwon.core.home import Home
from hardwon.store.opening import open_store
from tests.support import outside


def migrate(home, url=""):
    open_store(replace(config.load(home), database_url=url)).close()


def copy_sqlite(template_home, home):
    """Unless the test has put a store there."""
    if not Home(home).store.exists():
        private_folder(home)
        shutil.copy(Home(template_home).store, home)


@contextlib.contextmanager
def postgres_database(template="template1"):
    """(name, URL) of a database that is dropped afterwards."""
    server = outside.setting("HARDWON_TEST_POSTGRES", "the URL of a PostgreSQL server")
    import psycopg

    name = "test_" + uuid.uuid4().hex
    with psycopg.connect(server, autocommit=True) as admin:
        by_files = "STRATEGY FILE_COPY" if admin.info.server_version >= 150000 else ""  # the only way before 15
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template} {by_files}")
        try:
            yield name, f"{server}{'&' if '?' in server else '?'}dbname={name}"
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
