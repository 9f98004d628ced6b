import errno
import json
import os
import shutil
import threading
import time
from dataclasses import replace

import pytest

from hardwon.api import Hardwon
from hardwon.core import config, files
from hardwon.core.errors import InvalidInput, NeedsPassphrase, NotFound, SyncError
from hardwon.core.home import Home
from hardwon.exchange import framing
from hardwon.exchange.merging import Merge
from hardwon.outputs.queries import OutputQueries
from hardwon.syncing import clocks, jobs, rounds, sending
from tests.support import specimen
from tests.support.commands import make_repository
from tests.support.diverging import CURE, answers
from tests.support.stories import everything_on_disk
from tests.support.work import Work, asked, ok, said

PUSH, RULE = "git push -f origin main", "Never force-push to main."
PASSPHRASE = "café horse battery"
YEAR = 365 * 86_400


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def by_hand(monkeypatch):
    monkeypatch.setattr(jobs, "_falls_to_command", lambda runtime: False)


def test_every_table_arrives_and_then_nothing_more_is_sent(memory, b, shared, tmp_path, by_hand, monkeypatch):
    monkeypatch.setattr(sending, "_FILE_BYTES", 4000)
    specimen.fill(memory, specimen.clone(tmp_path / "elsewhere" / "shop"))
    assert memory.sync(shared).sent > 3
    b.memory.sync(shared)
    specimen.check(b.memory, b.folder)
    assert len(b.memory.projects()) == 1
    before = contents(shared)
    assert [(done.sent, done.received) for done in (memory.sync(), b.memory.sync())] == [(0, 0)] * 2
    assert contents(shared) == before


def test_only_what_is_new_is_written_and_no_file_changes(pair, shared):
    a, b = pair
    calls = [ok(f"cat part-{number}", f"page {number}") for number in range(40)]
    a.work.session(*calls, number=1)
    b.memory.sync()
    before = contents(shared)
    a.work.session(*calls, asked("And the walrus?"), number=1)
    after = contents(shared)
    assert before.items() <= after.items()
    new = [line for path in after.keys() - before.keys() for _, line in framing.records(path)]
    assert [line["row"]["text"] for line in new if line["table"] == "events"] == ["And the walrus?"]
    assert b.memory.search("walrus", **b.here)


def test_rulings_travel_with_no_command_to_sync(pair):
    a, b = pair
    rule, fact = a.remember(RULE, kind="rule"), a.remember("Refunds take five days.")
    task = a.memory.add_task("Ship", **a.here).id
    assert b.decision(PUSH) == "block"
    b.memory.gate_off(rule)
    b.memory.archive(b.memory.correct(fact, "Refunds take three days.").id)
    b.memory.update_task(task, state="done")
    assert (a.decision(PUSH), a.texts(), a.memory.task(task).state) == ("allow", [RULE], "done")


def test_a_merge_of_projects_and_a_new_name_travel(pair):
    a, b = pair
    a.memory.remember("The docs are in Sphinx.", project=(docs := make_repository(a.folder.parent / "docs")))
    a.remember("Prices are whole cents.")
    assert len(b.memory.projects()) == 2
    a.memory.merge_projects(docs, a.folder)
    assert (b.texts(), len(b.memory.projects())) == (["Prices are whole cents.", "The docs are in Sphinx."], 1)
    for one, other, name in ((a, b, "till"), (b, a, "store")):
        one.memory.rename_project(name, **one.here)
        assert [project.name for project in other.memory.projects()] == [name]


def test_forgetting_clears_the_files_of_a_machine_that_is_off_and_an_old_file_brings_nothing_back(
    pair, laptop, shared, readable
):
    a, b = pair
    a.work.session(asked("Always use zebra for builds."), said("Done."))
    a.work.session(*CURE)
    task = a.memory.add_task("Feed the ibex", **a.here).id
    a.memory.update_task(task, title="Feed the goat")
    old = contents(shared)
    for word in ("ibex", "zebra"):
        assert word in readable(shared)
        assert b.memory.forget_matching(word).remains == ()
        assert word not in readable(shared)
    for path, data in old.items():  # as a backup of the folder would
        path.write_bytes(data)
    for one in (fresh := laptop("fresh"), a, b):
        one.memory.sync(shared)
        assert "zebra" not in readable(shared)
        assert b"zebra" not in everything_on_disk(one.memory.config.home) + one.export()
        assert "ibex" not in readable(shared)
    assert answers(fresh) == answers(a) and fresh.memory.fix(CURE[1]["output"], **fresh.here).fixes


def test_words_that_are_remembered_again_stay(pair, laptop, shared):
    a, b = pair
    b.memory.forget(a.remember("Tax is rounded per line."))
    a.remember("Tax is rounded per line.")
    (fresh := laptop("fresh")).memory.sync(shared)
    assert a.texts() == b.texts() == fresh.texts() == ["Tax is rounded per line."]


@pytest.mark.parametrize(("wrong_by", "is_wrong_first"), [(YEAR, True), (-YEAR, False)])
def test_a_change_outranks_what_it_changed_whatever_the_clocks_say(pair, wrong_by, is_wrong_first):
    (a, b), now = pair, time.time

    def clock(is_wrong):
        patch.setattr(time, "time", lambda: now() + wrong_by * is_wrong)

    with pytest.MonkeyPatch.context() as patch:
        clock(is_wrong_first)
        rule, fact = a.remember(RULE, kind="rule"), a.remember("Refunds take five days.")
        a.memory.gate_off(rule)
        task = a.memory.add_task("Ship", **a.here).id
        a.work.session(*CURE)
        clock(not is_wrong_first)
        b.memory.sync()
        b.memory.import_logs([b.work.write(asked("Hello"), number=7)])  # which dates the future again
        b.memory.gate_on(rule)
        b.memory.archive(fact)
        b.memory.update_task(task, state="active")
        clock(is_wrong_first)
        assert (a.decision(PUSH), a.memory.task(task).state) == ("block", "active")
        assert "Refunds take five days." in a.texts(status="archived")
        a.memory.update_task(task, state="done")
        clock(not is_wrong_first)
        assert b.memory.task(task).state == "done"
    for one in (a, b, a, b):
        one.memory.sync()
    assert [one.memory.sync().sent for one in (a, b)] == [0, 0]
    assert [one[:4] for one in answers(a)["memories"]] == [one[:4] for one in answers(b)["memories"]]


def test_a_cloned_home_and_a_restored_one_lose_nothing(pair, shared, tmp_path, readable):
    a, b = pair
    secret, home = a.remember("The tapir is private."), a.memory.config.home
    a.memory.close()
    shutil.copytree(home, backup := tmp_path / "backup")
    a.remember("Said after the backup.")
    a.memory.forget(secret)
    a.memory.close()
    with Hardwon(replace(a.memory.config, home=shutil.copytree(backup, tmp_path / "clone"))) as clone:
        clone.remember("Said in the clone.", **a.here)
    shutil.rmtree(home)
    shutil.copytree(backup, home)
    a.remember("Said after the restore.")
    assert a.texts() == b.texts() == ["Said after the backup.", "Said after the restore.", "Said in the clone."]
    assert "tapir" not in readable(shared)


def test_a_folder_that_is_away_is_not_made_and_what_waited_goes_later(pair, shared, tmp_path):
    a, b = pair
    secret = a.remember("The tapir is private.")
    away = shared.rename(tmp_path / "away")
    with pytest.raises(NotFound, match="mounted"):
        a.memory.sync(shared)
    shared.mkdir()  # as a mount point is
    a.remember("Said meanwhile.")
    assert "sync folder has it" in a.memory.forget(secret).remains[0]
    assert "mounted" in a.memory.status(**a.here).sync.problem
    assert not list(shared.iterdir())
    shared.rmdir()
    away.rename(shared)
    assert a.memory.sync().problem is None
    assert b.texts() == ["Said meanwhile."]


def test_a_full_disk_is_a_clear_error_and_leaves_no_half_file(pair, shared, monkeypatch):
    a, b = pair

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(files.os, "fsync", full)
        a.remember("Said on a full disk.")
        with pytest.raises(SyncError, match="No space left"):
            a.memory.sync()
    assert contents(shared) == {}
    a.memory.sync()
    assert b.texts() == ["Said on a full disk."]


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:40])])
def test_a_file_that_is_lost_or_cut_is_written_again(a, b, shared, harm):
    a.remember("Prices are whole cents.")
    a.memory.sync(shared)
    harm(*contents(shared))
    assert a.memory.sync().sent == 1
    assert (b.memory.sync(shared).arriving, b.texts()) == (0, ["Prices are whole cents."])


def test_a_file_in_the_cloud_is_waited_for_and_not_written_again(a, b, shared):
    a.remember("Prices are whole cents.")
    a.memory.sync(shared)
    [(path, data)] = contents(shared).items()
    path.rename(placeholder := path.with_name(f".{path.name}.icloud")).write_bytes(b"bplist00")
    assert (a.memory.sync().sent, b.memory.sync(shared).arriving) == (0, 1)
    assert [one.status for one in b.memory.doctor().checks if one.name == "sync"] == ["warning"]
    placeholder.rename(path.with_name(f"{path.stem} 2{path.suffix}")).write_bytes(data)
    assert b.texts() == ["Prices are whole cents."]


def test_many_small_files_become_one(pair, shared, monkeypatch):
    monkeypatch.setattr(sending, "_MOST_SMALL", 3)
    a, b = pair
    for number in range(5):
        a.remember(f"Fact number {number}.")
    assert len(contents(shared)) < 4 and len(b.texts()) == 5


def test_excluded_work_stays_out_of_the_folder_and_leaves_it(a, b, shared, readable):
    client = make_repository(a.folder.parent / "walrus-client")
    Work(a.memory, client).session(asked("In all my projects, always use the walrus style."), *CURE, number=9)
    a.memory.add_task("Bill the walrus", project=client)
    (inner := a.folder / "private").mkdir()
    Work(a.memory, inner).session(asked("Always use narwhal here."), said("The narwhal is in."), number=8)
    a.remember("Prices are whole cents.")
    a.memory.exclude(client)
    a.memory.exclude(f"{inner}*")
    a.memory.sync(shared)
    assert [word for word in ("walrus", "narwhal", "stripe", "cents") if word in readable(shared)] == ["cents"]
    a.memory.exclude(a.folder)
    assert "cents" not in readable(shared)


def test_a_project_that_is_excluded_here_waits_in_the_folder(pair):
    a, b = pair
    b.remember("Said before.")
    b.memory.exclude(b.folder)
    a.remember("Said meanwhile.")
    b.memory.sync()
    assert b"meanwhile" not in b.export()
    b.memory.exclude(b.folder, remove=True)
    assert b.texts() == ["Said before.", "Said meanwhile."]


@pytest.mark.parametrize("pattern", ["{clone}", "{above}", "{above}/sh*"])
def test_a_clone_that_was_excluded_before_it_was_ever_recorded_keeps_its_project_out(a, b, shared, pattern):
    b.memory.exclude(pattern.format(clone=b.folder, above=b.folder.parent))
    a.remember("Walruses are billed monthly.")
    a.memory.remember("The blog is static.", project=make_repository(a.folder.parent / "blog"))
    for one in (a, b):
        one.memory.sync(shared)
    assert b"Walruses" not in b.export() and b"The blog" in b.export()


def test_an_encrypted_folder_shows_nothing_and_never_gets_a_plain_file(pair, laptop, shared, readable):
    (a, b), c = pair, laptop("c")
    b.remember("Said in the plain.")
    assert a.memory.sync(passphrase=PASSPHRASE).encrypted
    before = contents(shared)
    b.remember("Said without the key.")
    for one, passphrase, cause in ((b, None, "lacks a key"), (c, None, "lacks a key"), (c, "tea horse", "is wrong")):
        with pytest.raises(NeedsPassphrase, match=cause):
            one.memory.sync(shared, passphrase=passphrase)
    assert contents(shared) == before and not c.memory.config.sync_folder
    b.memory.sync(shared, passphrase="cafe\u0301 horse battery\r\n")
    assert a.texts() == ["Said in the plain.", "Said without the key."]
    assert {path.suffix for path in contents(shared)} == {".sealed"} and "Said" not in readable(shared)
    assert b"horse" not in everything_on_disk(a.memory.config.home)


def test_two_machines_that_each_began_an_encrypted_folder_meet(a, b, shared, tmp_path):
    for one, folder in ((a, shared), (b, tmp_path / "other")):
        one.remember(f"Said in {folder.name}.")
        one.memory.sync(folder, passphrase=PASSPHRASE)
    shutil.copytree(tmp_path / "other" / "hardwon-sync", shared / "hardwon-sync 2")
    with pytest.raises(NeedsPassphrase):
        a.memory.sync()
    a.memory.sync(passphrase=PASSPHRASE)
    assert len(a.texts()) == 2
    with pytest.raises(InvalidInput, match="not encrypted"):
        a.memory.sync(tmp_path / "plain")


def test_a_newer_releases_file_is_named_and_the_others_come_in(pair, monkeypatch):
    a, b = pair
    with monkeypatch.context() as patch:
        patch.setattr(framing, "FORMAT", 99)
        a.remember("From the future.")
    a.remember("From today.")
    assert b.texts() == ["From today."]
    assert "Upgrade Hardwon" in b.memory.status(**b.here).sync.problem


def test_a_mount_that_hangs_holds_up_one_command_and_can_be_left(pair, monkeypatch):
    a, answered, returned = pair[0], threading.Event(), []
    monkeypatch.setattr(jobs, "_COMMAND_SECONDS", 0.05)
    monkeypatch.setattr(rounds, "SyncFolder", lambda *given: returned.append(answered.wait(60)))
    try:
        a.remember("Said meanwhile.")
        assert Home(a.memory.config.home).sync_outage.is_set()
        assert (a.texts(), a.memory.stop_sync().folder, returned) == (["Said meanwhile."], None, [])
    finally:
        answered.set()


def test_teammates_work_stays_out_of_the_folder(a, laptop, shared, postgres_url, readable):
    mate = laptop("mate", person="mate@example.com")
    mate.work.session(*CURE)
    mate.remember("Never run `make walrus`.", kind="rule")
    mate.memory.add_task("Feed the ibex", **mate.here)
    for one in (mate, a):
        one.memory.join_team(postgres_url, **one.here)
    a.memory.trust_team_rules(**a.here)
    a.remember("Prices are whole cents.")
    a.memory.sync(shared)
    assert a.decision("make walrus") == "block" and a.memory.fix(CURE[1]["output"], **a.here).fixes
    assert [word for word in ("walrus", "ibex", "stripe", "cents") if word in readable(shared)] == ["cents"]


@pytest.mark.parametrize("name", ["hardwon-sync-work", "hardwon-sync copy", "hardwon-sync/work"])
def test_a_folder_beside_it_is_neither_read_nor_cleared(a, b, shared, name):
    (beside := shared / name).mkdir(parents=True)
    b.remember("The tapir is at work.")
    b.memory.sync(beside)
    shutil.copytree(beside / "hardwon-sync", beside if "copy" in name else beside / "old", dirs_exist_ok=True)
    before = contents(beside)
    a.remember("The tapir is at home.")
    a.memory.sync(shared)
    assert a.texts() == ["The tapir is at home."]
    a.memory.forget_matching("tapir")
    assert contents(beside) == before


def test_a_variable_cannot_name_the_folder(a, b, shared, monkeypatch):
    a.remember(RULE, kind="rule")
    a.memory.sync(shared)
    with pytest.raises(InvalidInput, match="Only the user"):
        b.as_agent().memory.sync(shared)
    monkeypatch.setenv("HARDWON_SYNC_FOLDER", str(shared))
    with Hardwon(config.load(b.memory.config.home)) as memory:
        assert memory.list(**b.here) == []


def test_an_outputs_text_arrives_after_a_later_version_of_its_row(a, b, shared, by_hand):
    id = a.memory.compact("the walrus swims\n" * 2000, command="make", **a.here).id
    a.memory.sync(shared)
    first = contents(shared)
    a.work.session(ok("hardwon run make"))
    store = a.memory.store
    OutputQueries(store).claim(id, store.row("SELECT * FROM events WHERE kind = 'tool'"))
    a.memory.sync()
    for path in first:
        path.unlink()
    b.memory.sync(shared)
    for path, data in first.items():
        path.write_bytes(data)
    b.memory.sync()
    assert b"".join(OutputQueries(b.memory.store).chunks(id)) == b"the walrus swims\n" * 2000


@pytest.mark.parametrize(
    "forget", [lambda b: b.memory.forget_matching("tapir"), lambda b: b.memory.forget_project(b.folder)]
)
def test_forgetting_covers_what_still_lay_in_the_folder(pair, shared, readable, by_hand, forget):
    a, b = pair
    b.remember("Said before.")
    a.remember("The tapir is private.")
    a.memory.sync()
    assert forget(b).remains == ()
    assert "tapir" not in readable(shared) and b"tapir" not in b.export()


def test_a_plain_file_that_comes_late_to_an_encrypted_folder_is_named(a, b, shared, tmp_path):
    b.remember("The tapir is private.")
    b.memory.sync(late := tmp_path / "late")
    a.remember("The tapir is private.")
    a.memory.sync(shared, passphrase=PASSPHRASE)
    shutil.copytree(late, shared, dirs_exist_ok=True)
    with pytest.raises(SyncError, match=r"\.jsonl\.zst is not encrypted"):
        a.memory.sync()
    assert "is not encrypted" in a.memory.forget_matching("tapir").remains[0]
    b.memory.sync(shared, passphrase=PASSPHRASE)
    assert a.memory.sync().problem is None


def test_forget_warns_of_a_file_that_it_had_to_leave_only_while_that_is_there(pair, by_hand):
    a, b = pair
    b.remember("Said before.")
    b.memory.exclude(b.folder)
    a.remember("Said in the shop.")
    secret, other = (a.memory.remember(f"The {one} is private.", is_global=True).id for one in ("tapir", "okapi"))
    a.memory.sync()
    b.memory.sync()
    assert "Another machine's file" in b.memory.forget(secret).remains[0]
    a.memory.sync()
    a.memory.forget_project(a.folder)
    assert b.memory.forget(other).remains == ()


def test_work_in_a_folder_that_is_excluded_here_waits_in_the_folder(pair):
    a, b = pair
    (inner := a.folder / "private").mkdir()
    b.memory.exclude("*/private")
    Work(a.memory, inner).session(asked("Always use narwhal here."), said("The narwhal is in."), number=8)
    a.remember("Prices are whole cents.")
    b.memory.sync()
    assert b"narwhal" not in b.export() and b.texts() == ["Prices are whole cents."]
    b.memory.exclude("*/private", remove=True)
    assert b.memory.search("narwhal", **b.here)


@pytest.mark.parametrize("author", ["user", "agent", "learned"])
def test_archiving_and_restoring_take_turns_whatever_the_clocks_say(pair, author, monkeypatch):
    (a, b), now, text = pair, time.time, "Always use pnpm here."
    if author == "learned":
        a.work.session(asked(text), ok("pnpm install"))
    else:
        (a if author == "user" else a.as_agent()).remember(text)
    [said_first] = b.memory.list(**b.here)
    for number, (one, change) in enumerate(
        [(a, "archive"), (b, "restore"), (b, "archive"), (a, "restore"), (b, "archive"), (b, "restore")]
    ):
        monkeypatch.setattr(time, "time", lambda one=one: now() + YEAR * (one is a))
        one.memory.sync()
        one.memory.import_logs([one.work.write(asked("Hello"), number=7 + number)])  # which dates the future again
        getattr(one.memory, change)(said_first.id)
        assert [len(side.texts(status="archived")) for side in pair] == [change == "archive"] * 2, number


def test_a_restored_memory_keeps_its_date_on_every_machine(pair):
    a = pair[0]
    id = a.remember("Prices are whole cents.")
    [before] = a.memory.list(**a.here)
    a.memory.archive(id)
    a.memory.restore(id)
    assert [one.memory.list(**one.here)[0].updated_at for one in pair] == [before.updated_at] * 2
    assert len({one.memory.store.value("SELECT updated_at FROM memories") for one in pair}) == 1


def test_a_project_that_begins_while_a_sync_reads_the_store_arrives(pair, by_hand, monkeypatch):
    (a, b), in_order = pair, clocks.in_order
    a.remember("Prices are whole cents.")
    waiting = [make_repository(a.folder.parent / "docs")]

    def meanwhile(store, table, rows):
        if table.name == "memories" and waiting:
            a.memory.add_task("Feed the ibex", project=waiting.pop())
        return in_order(store, table, rows)

    monkeypatch.setattr(clocks, "in_order", meanwhile)
    for one in (a, a, b):
        one.memory.sync()
    assert b"ibex" in b.export()


def test_a_replaced_rule_stays_so_while_the_file_with_its_successor_is_to_come(a, b):
    a.work.session(asked("From now on, use yarn instead of pnpm."), said("Done."))
    a.work.session(asked("Always use pnpm here."), said("Done."))
    [successor] = a.memory.list(kind="rule", **a.here)
    a.memory.archive(successor.id)
    records = list(enumerate(map(json.loads, a.export().splitlines()[1:-1])))
    without = [one for one in records if successor.id not in map(one[1]["row"].get, ("id", "memory", "gate"))]
    for part in (without, records):
        with b.memory.store.transaction():
            Merge(b.memory.store, time.time(), trusted=True, everyone=False, project=None, exclude=()).take(part)
    assert b.texts(kind="rule") == [] and b.texts(status="superseded") == ["Use yarn instead of pnpm"]
