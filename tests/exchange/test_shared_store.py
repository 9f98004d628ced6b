"""Exports from, and imports into, a PostgreSQL database that teammates use too."""

import pytest

from hardwon.forgetting.actions import honour_tombstones
from hardwon.results import Triggers
from tests.support.laptops import rows, state
from tests.support.work import asked, ok


@pytest.fixture
def mine(laptop, postgres_url):
    return laptop("mine", url=postgres_url)


@pytest.fixture
def theirs(laptop, postgres_url):
    return laptop("theirs", person="them@example.com", url=postgres_url)


def test_an_export_holds_nothing_that_is_a_teammates_alone(mine, theirs, home, tmp_path):
    (home / ".claude").mkdir()
    (home / ".claude" / "CLAUDE.md").write_text("# Me\nMy secretive review is in the spring.\n")
    memory, here = theirs.memory, theirs.here
    theirs.work.session(asked("Add a cart"), ok("ls"))
    rule = theirs.remember("Never run `secretive --wipe`.", kind="rule", is_global=True, tags=["secretive"])
    lesson = theirs.remember("Be secretive.", kind="lesson", is_global=True, triggers=Triggers(("secretive",)))
    ids = [rule, lesson, memory.correct(lesson, "Be more secretive.").id]
    for text in ("I like secretive tabs in all files.", "I like secretive tabs in all the files"):
        ids.append(theirs.remember(text, is_global=True))
    assert memory.tidy(apply=True, **here).findings
    memory.feedback("up", rule, note="secretive", **here)
    memory.gate_off(rule)
    assert memory.search("secretive review", **here)
    theirs.remember("Prices are whole cents.")
    (home / ".claude" / "CLAUDE.md").unlink()

    assert all(id.encode() in theirs.export() for id in ids)
    for export in (mine.export(), mine.export(**mine.here)):
        assert [word for word in ("secretive", *ids) if word.encode() in export] == []
        assert b"whole cents" in export and b"Add a cart" in export
        assert {row["person"] for table, row in rows(export) if table == "memories"} == {"them@example.com"}
    pages = [one.memory.export_markdown(tmp_path / name).files for name, one in (("1", theirs), ("2", mine))]
    assert [any("secretive" in (tmp_path / file).read_text() for file in files) for files in pages] == [True, False]


def test_what_was_forgotten_in_a_copy_takes_no_teammates_work_from_the_team(mine, theirs, a):
    mine.work.session(asked("Add a basket"), number=1)
    theirs.work.session(asked("Always use pnpm here.", title="The cart"), ok("ls"), number=2)
    theirs.remember("Prices are whole cents.")
    theirs.memory.add_task("Ship the cart", **theirs.here)
    a.take(mine)
    a.memory.forget_project(a.folder)
    before = [row for row in state(theirs) if "session-1" not in row]

    [merged] = mine.take(a).exports
    assert [one.session for one in theirs.memory.sessions(**theirs.here)] == ["session-2"]
    assert (theirs.texts(), merged.spared_teammates) == (["Always use pnpm here", "Prices are whole cents."], True)
    assert all(row in state(theirs) for row in before if "them@example.com" in row or "Ship the cart" in row)
    assert honour_tombstones(theirs.memory).items == 0

    assert not mine.take(a, trust=True).exports[0].spared_teammates
    assert theirs.memory.stats(all_projects=True).sessions == 0


def test_a_teammates_global_memory_is_changed_by_no_export(mine, theirs, laptop):
    id = theirs.remember("I like tabs.", is_global=True)
    (copy := laptop("copy", person="them@example.com")).take(theirs)
    copy.memory.archive(id)
    copy.remember("I like limericks.", is_global=True)
    assert "only them@example.com can bring" in mine.take(copy, trust=True).skipped[0].reason
    copy.memory.forget(id)
    mine.take(copy, trust=True)
    assert (theirs.texts(), mine.texts()) == (["I like tabs."], [])
    assert honour_tombstones(theirs.memory).items == 0
