import contextlib
import functools
import os

import psycopg
import pytest

from hardwon.api import Hardwon
from hardwon.core import config
from tests.support.commands import make_repository
from tests.support.stories import Live

REMOTE = "git@example.com:team/shop.git"


class Member:
    """A person on a machine: a home, a clone and a connection of their own."""

    def __init__(self, folder, person, machine, **settings):
        self.project = make_repository(folder / "shop", REMOTE)
        self.variables = {
            "HOME": str(folder),
            "HARDWON_HOME": str(folder / "hardwon"),
            "HARDWON_PERSON": person,
            "HARDWON_MACHINE": machine,
            **{f"HARDWON_{name.upper()}": value for name, value in settings.items()},
        }
        self.memory = Hardwon(config.load(environ=os.environ | self.variables))

    def reopen(self):
        """After a command has changed the settings."""
        self.memory.close()
        self.memory.config = config.load(environ=os.environ | self.variables)

    def decision(self, command):
        """What the hook tells this member's agent before it runs the command."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        with self.acting():
            live = Live(self.project)
            live.send("PreToolUse", **call)
        return live.answer.get("hookSpecificOutput", {}).get("permissionDecision", "allow")

    def texts(self):
        with self.acting() as memory:
            return {one.text for one in memory.list(all_projects=True)}

    def finds(self, words):
        with self.acting() as memory:
            return any(words in hit.text for hit in memory.search(words, all_projects=True))

    @contextlib.contextmanager
    def acting(self):
        """Commands and hooks run as this member."""
        with pytest.MonkeyPatch.context() as patch:
            for name, value in self.variables.items():
                patch.setenv(name, value)
            patch.chdir(self.project)
            yield self.memory


@pytest.fixture
def person(tmp_path):
    """Makes someone with a clone and a store of their own."""
    with contextlib.ExitStack() as members:

        def add(name, machine=None, **settings):
            machine = machine or f"{name}-laptop"
            member = Member(tmp_path / machine, f"{name}@example.com", machine, **settings)
            members.enter_context(member.memory)
            return member

        yield add


@pytest.fixture
def join(person, postgres_url):
    """Makes someone whose whole store is in the one database."""
    return functools.partial(person, database_url=postgres_url)


@pytest.fixture
def teammate(person, postgres_url):
    """Makes someone who shares their clone's project through the database."""

    def add(*names, **settings):
        member = person(*names, **settings)
        with member.acting() as memory:
            memory.join_team(postgres_url)
        return member

    return add


@pytest.fixture
def readable(postgres_url):
    """Gives all that anyone with the database's URL can read."""

    def dump():
        with psycopg.connect(postgres_url) as connection:
            tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
            return str([connection.execute(f"SELECT * FROM {table}").fetchall() for (table,) in tables])

    return dump
