"""What the marks on actions bring up to date, before and after."""

import sqlite3
from contextlib import closing

import pytest

from hardwon import Hardwon
from hardwon.core.actor import USER
from hardwon.core.errors import InvalidInput, StoreError
from hardwon.core.home import Home
from hardwon.gates.snapshot import SNAPSHOT
from hardwon.memories import writing
from hardwon.playbook.actions import remember
from hardwon.runtime.action import USER_ONLY, reads, writes
from tests.support.stories import Live, Story

RULE = "Never run `terraform destroy`"


@pytest.fixture
def publications(memory, monkeypatch):
    made, refresh = [], memory.refresh_snapshots
    monkeypatch.setattr(memory, "refresh_snapshots", lambda *names: made.append(refresh(*names)))
    return made


def is_armed(memory):
    return bool(SNAPSHOT.read(memory.config.home).ids)


def test_nested_writes_are_published_once_and_reads_never(memory, project, publications):
    memory.remember("The shop sells tea"), memory.learn()  # or the first search would read the commits
    publications.clear()
    memory.add_starter_gates()
    assert len(publications) == 1 and is_armed(memory)
    memory.list(), memory.search("terraform"), memory.forget_matching("terraform", preview=True)
    assert len(publications) == 1


def test_a_write_inside_a_read_is_published(memory, project):
    reads()(lambda runtime: remember(runtime, USER, RULE, kind="rule"))(memory)
    assert is_armed(memory)


def test_what_a_failed_action_stored_is_published(memory, project):
    @writes(USER_ONLY)
    def half_done(runtime, actor):
        remember(runtime, actor, RULE, kind="rule")
        raise InvalidInput("the second half is wrong")

    with pytest.raises(InvalidInput):
        half_done(memory, USER)
    assert is_armed(memory)


def test_a_failure_to_publish_does_not_hide_the_actions_own(memory, project, monkeypatch):
    def refuse(*names):
        raise StoreError("the server has gone")

    @writes(USER_ONLY)
    def half_done(runtime, actor):
        remember(runtime, actor, RULE, kind="rule")
        writing.checked_text("")

    monkeypatch.setattr(memory, "refresh_snapshots", refuse)
    with pytest.raises(InvalidInput):
        half_done(memory, USER)


@pytest.mark.sqlite
def test_a_lift_that_a_busy_store_refused_to_log_publishes_nothing(memory, project, monkeypatch):
    id = memory.remember(RULE, kind="rule").id
    with (
        Hardwon(memory.config, wait=0.05) as hurried,
        closing(sqlite3.connect(Home(memory.config.home).store)) as other,
    ):
        monkeypatch.setattr(hurried, "publish", lambda: pytest.fail("nothing was stored"))
        other.execute("BEGIN IMMEDIATE")
        assert hurried.lift_gate(id).once


def test_a_change_of_settings_alone_reaches_the_brief_files(memory, project):
    memory.remember("Invoices are rounded to whole cents")
    file = memory.context_file()
    assert "whole cents" in file.read_text()
    memory.exclude(project)
    assert "whole cents" not in file.read_text()


@pytest.mark.sqlite
def test_excluding_needs_no_store(memory, project):
    memory.close()
    Home(memory.config.home).store.write_bytes(b"not a database" * 100)
    assert memory.exclude(project) == (str(project),)


def test_an_import_counts_a_log_that_a_hook_has_pointed_to(memory, project):
    log = Story(project).asks("Round invoices to whole cents").says("Done.").save()
    memory.spool.put("log", log=str(log))
    assert memory.import_logs([log]).prompts == 1


def test_a_project_that_is_only_in_the_spool_can_be_named(memory, project, monkeypatch):
    Live(project).runs("pytest", "1 passed")
    monkeypatch.chdir(Home(memory.config.home).spool)
    assert memory.spool.waiting()
    assert memory.place(project.name).root == str(project)
