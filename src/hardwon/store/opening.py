"""Opens the database that the settings name."""

from importlib import import_module

from hardwon.core.config import Config
from hardwon.core.errors import ConfigError
from hardwon.core.home import Home
from hardwon.core.identity import Identity
from hardwon.store.database import Store
from hardwon.store.migrations import migrate
from hardwon.store.sqlite import SQLite

DEFAULT_WAIT = 60.0


def open_store(config: Config, wait: float = DEFAULT_WAIT, database: Store | None = None) -> Store:
    """With today's schema. `database` is one from `connect`."""
    store = database or connect(config, wait)
    try:
        migrate(store, home=config.home)
    except BaseException:
        store.close()
        raise
    return store


def connect(config: Config, wait: float = DEFAULT_WAIT) -> Store:
    if config.database_url:
        return open_postgres(config.database_url, Identity(config), wait)
    return SQLite(Home(config.home).store, Identity(config), wait)


def open_postgres(url: str, identity: Identity, wait: float) -> Store:
    require_postgres(url, "database_url")
    from hardwon.store.postgres import Postgres

    return Postgres(url, identity, wait)


def require_postgres(url: str, setting: str) -> None:
    if not url.startswith(("postgresql://", "postgres://")):
        raise ConfigError(f"{setting} must start with postgresql://. Leave it unset to use SQLite alone.")
    try:
        import_module("psycopg")
    except ImportError as error:
        raise ConfigError(
            f"{setting} needs the PostgreSQL driver: install Hardwon with its `postgres` extra."
        ) from error
