"""What Hardwon needs of a PostgreSQL server, and what to do about each way in which one can fall short."""

from hardwon.core.errors import StoreError
from hardwon.store.database import Store

TEAM_TABLE = "hardwon_team"  # which marks a database as a team's
OLDEST_SERVER = 14
OLDEST_PGVECTOR = (0, 8)  # the first whose index scan goes on until a filter is satisfied

# A failed connection has no SQLSTATE, so these go by the words of libpq and the server. The first that fits is given.
_MENDS = (
    (
        ("password authentication failed", "no password supplied"),
        "Put the right password in database_url or ~/.pgpass.",
    ),
    (("pg_hba.conf",), "Have this user and address allowed in the server's pg_hba.conf."),
    (('FATAL: database "',), "Create it with `createdb`, or correct its name in database_url."),
    (('FATAL: role "', "authentication failed"), "Correct the user name in database_url, or create that role."),
    (("too many clients", "connection slots"), "Raise the server's max_connections, or put a pooler in front of it."),
    (("permission denied for schema", "no schema has been selected"), "Make this user the owner of the database."),
    (("permission denied", "must be owner"), "Make this user a member of the role that owns Hardwon's tables."),
    (("lock timeout",), "Another process is writing; try again."),
    (("read-only transaction",), "Point database_url at the primary server."),
    (
        ("connection", "resolve host", "translate host"),
        "Check that the server is running, and the host and port in database_url. Hooks keep events on disk meanwhile.",
    ),
)


def mend_for(failure: str) -> str:
    return next((mend for signs, mend in _MENDS if any(sign in failure for sign in signs)), "")


def make_ready(database: Store) -> None:
    """Before a store's tables are made or changed."""
    check_server(database)
    if database.has_table(TEAM_TABLE) and not database.has_table("hardwon_schema"):
        raise StoreError(
            f"{database.name} is a team's database, so your whole store is not put there. "
            "Run `hardwon setup` in the repository that you want to share."
        )
    with database.transaction():
        _add_pgvector(database)


def check_server(database: Store) -> None:
    version = int(database.value("SHOW server_version_num")) // 10_000
    if version < OLDEST_SERVER:
        raise StoreError(f"{database.name} runs PostgreSQL {version}. Upgrade it to {OLDEST_SERVER} or newer.")
    if (encoding := database.value("SHOW server_encoding")) != "UTF8":
        raise StoreError(f"{database.name} is encoded as {encoding}. Create it with `createdb -E UTF8 -T template0`.")


def _add_pgvector(database: Store) -> None:
    oldest = ".".join(map(str, OLDEST_PGVECTOR))
    installed = database.value("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    offered = database.value("SELECT default_version FROM pg_available_extensions WHERE name = 'vector'")
    if installed and _is_recent(installed):
        return
    if not offered or not _is_recent(offered):
        raise StoreError(
            f"The server of {database.name} has {f'pgvector {offered}' if offered else 'no pgvector extension'}. "
            f"Install pgvector {oldest} or newer there (on Debian, postgresql-VERSION-pgvector), then try again."
        )
    statement = "ALTER EXTENSION vector UPDATE" if installed else "CREATE EXTENSION vector"
    try:
        database.execute(statement)
    except StoreError as error:
        raise StoreError(
            f"{database.name} needs the pgvector extension, {oldest} or newer, and this user could not add it. "
            f"Have a superuser run this in that database: {statement};"
        ) from error


def _is_recent(version: str) -> bool:
    return tuple(int(part) for part in version.split(".")[:2]) >= OLDEST_PGVECTOR
