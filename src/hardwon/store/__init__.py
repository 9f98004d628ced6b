"""All of Hardwon's SQL. Each query is written once, and runs on SQLite and on PostgreSQL."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

from hardwon.config import Config
from hardwon.errors import ConfigError
from hardwon.identity import Identity
from hardwon.store.activity import Activity
from hardwon.store.browsing import Browsing
from hardwon.store.claims import Claims
from hardwon.store.clock import Clock
from hardwon.store.compactions import Checkpoints, Compactions
from hardwon.store.database import Database
from hardwon.store.events import Events
from hardwon.store.exchange import Exchange
from hardwon.store.experience import Experience
from hardwon.store.feedback import FeedbackLog
from hardwon.store.gates import Gates
from hardwon.store.ledger import LedgerTable
from hardwon.store.logs import Logs
from hardwon.store.memories import Memories
from hardwon.store.migrations import migrate
from hardwon.store.notes import Notes
from hardwon.store.outputs import Outputs
from hardwon.store.passages import Passages
from hardwon.store.projects import Projects
from hardwon.store.recalls import Recalls
from hardwon.store.reflections import Reflections
from hardwon.store.regrouping import Regrouping
from hardwon.store.retention import Retention
from hardwon.store.revisions import Revisions
from hardwon.store.sessions import Sessions
from hardwon.store.sqlite import FILE_NAME, SQLite
from hardwon.store.standings import Standings
from hardwon.store.tasks import Tasks, Threads
from hardwon.store.team_rules import TeamRuleTable
from hardwon.store.tidyings import Tidyings
from hardwon.store.tombstones import Tombstones
from hardwon.store.traces import Traces
from hardwon.store.trial import Trial
from hardwon.store.triggers import TriggerTable
from hardwon.store.upgrade import Upgrade
from hardwon.store.vectors import Vectors

if TYPE_CHECKING:
    from hardwon.store.postgres import Postgres

DEFAULT_WAIT = 60.0


class Store:
    def __init__(self, config: Config, wait: float = DEFAULT_WAIT, database: Database | None = None) -> None:
        self.db = database = database or connect(config, wait)
        try:
            migrate(database, home=config.home)
        except BaseException:
            database.close()
            raise
        self.transaction = database.transaction
        self.projects = Projects(database)
        self.regrouping = Regrouping(database)
        self.sessions = Sessions(database)
        self.events = Events(database)
        self.memories = Memories(database)
        self.activity = Activity(database)
        self.experience = Experience(database)
        self.browsing = Browsing(database)
        self.claims = Claims(database)
        self.standings = Standings(database)
        self.notes = Notes(database)
        self.outputs = Outputs(database)
        self.compactions = Compactions(database)
        self.checkpoints = Checkpoints(database)
        self.passages = Passages(database)
        self.vectors = _vectors(database)
        self.tasks = Tasks(database)
        self.threads = Threads(database)
        self.tombstones = Tombstones(database)
        self.traces = Traces(database)
        self.tidyings = Tidyings(database)
        self.retention = Retention(database)
        self.revisions = Revisions(database)
        self.clock = Clock(database)
        self.ledger = LedgerTable(database)
        self.logs = Logs(database)
        self.feedback = FeedbackLog(database)
        self.gates = Gates(database)
        self.team_rules = TeamRuleTable(database)
        self.exchange = Exchange(database)
        self.triggers = TriggerTable(database)
        self.trial = Trial(database)
        self.recalls = Recalls(database)
        self.reflections = Reflections(database)
        self.upgrade = Upgrade(database)

    @property
    def person(self) -> str:
        return self.db.identity.person

    def close(self) -> None:
        self.db.close()


def _vectors(database: Database) -> Vectors:
    if not database.shared:
        return Vectors(database)
    from hardwon.store.pgvector import PgVectors

    return PgVectors(cast("Postgres", database))


def connect(config: Config, wait: float = DEFAULT_WAIT) -> Database:
    if config.database_url:
        return open_postgres(config.database_url, Identity(config), wait)
    return SQLite(config.home / FILE_NAME, Identity(config), wait)


def open_postgres(url: str, identity: Identity, wait: float) -> Database:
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
