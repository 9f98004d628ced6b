import codecs
import random
import re
from dataclasses import replace

import pytest

import hardwon
from hardwon.core.errors import InvalidInput
from tests.support.commands import make_repository

FILL = """---
state: active
next_action: Run the script
depends: [schema]
created: 2026-03-14
priority: high
---
# Backfill café rows

In batches.
"""


@pytest.fixture
def folder(tmp_path, project):
    folder = tmp_path / "tasks"
    folder.mkdir()
    (folder / "backfill.md").write_text(FILL)
    (folder / "schema.md").write_text("---\ntitle: Schema\nwaiting_for: The DBA\n---\n")
    return folder


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_any_text_survives_the_round_trip_to_another_machine(memory, project, tmp_path, monkeypatch):
    rng = random.Random(8)
    pieces = [
        "no",
        "null",
        "1.10",
        "---",
        "# h",
        "a: b",
        "[x]",
        "'",
        '"',
        "\\",
        "中文",
        "😀",
        "\n",
        "\n---\n",
        "~",
        "|",
        "&a",
    ]
    ids = []
    for n in range(25):
        title, next_action, blocker, notes = (" ".join(rng.choices(pieces, k=rng.randrange(4))) for _ in range(4))
        fields = {"next_action": next_action, "blocker": blocker, "notes": notes}
        state, needs = rng.choice(["open", "active", "done", "dropped"]), rng.sample(ids, min(len(ids), 2))
        ids.append(memory.add_task(f"{title} {n}", state=state, depends_on=needs, **fields).id)
    memory.export_tasks(tmp_path / "out")
    monkeypatch.delenv("HARDWON_DATABASE_URL", raising=False)
    with hardwon.open(tmp_path / "elsewhere") as other:
        other.import_tasks([tmp_path / "out"])
        assert set(other.tasks(state="all")) == set(memory.tasks(state="all"))
        other.export_tasks(tmp_path / "again")
    assert contents(tmp_path / "again") == contents(tmp_path / "out")
    assert memory.import_tasks([tmp_path / "out"]).unchanged == 25


def test_files_and_store_take_turns_without_losing_either_side(memory, folder):
    (folder / "README.md").write_text("About these tasks")
    imported = memory.import_tasks([folder])
    fill, schema = imported.tasks
    assert (fill.title, fill.notes, fill.waiting_for) == ("Backfill café rows", "In batches.", (schema.id,))
    assert (schema.blocker, len(imported.skipped)) == ("The DBA", 1)

    memory.update_task(schema.id, state="done")
    assert memory.import_tasks([folder]).unchanged == 2
    memory.export_tasks(folder)
    assert "state: done" in contents(folder)["schema.md"] and "priority: high" in contents(folder)["backfill.md"]

    (folder / "backfill.md").write_text(contents(folder)["backfill.md"].replace("Backfill café", "Fill"))
    with pytest.raises(InvalidInput, match=r"backfill\.md has changes"):
        memory.export_tasks(folder)
    assert [(task.id, task.title) for task in memory.import_tasks([folder]).tasks] == [(fill.id, "Fill rows")]


def test_what_is_forgotten_does_not_come_back(memory, folder, tmp_path):
    fill, schema = memory.import_tasks([folder]).tasks
    memory.update_task(schema.id, title="Renamed")
    memory.export_tasks(tmp_path / "out")
    memory.forget(schema.id)
    for source in (folder, tmp_path / "out"):
        assert "forgotten" in memory.import_tasks([source]).skipped[0].reason
        assert [task.id for task in memory.ready_tasks()] == [fill.id]


def test_another_projects_export_makes_copies(memory, folder, tmp_path):
    ours = memory.import_tasks([folder]).tasks
    memory.export_tasks(tmp_path / "out")
    other = make_repository(tmp_path / "other")
    fill, schema = memory.import_tasks([tmp_path / "out"], project=other).tasks
    assert fill.depends_on == (schema.id,) and tuple(memory.tasks()) == ours and fill.id != ours[0].id
    assert memory.import_tasks([tmp_path / "out"], project=other).unchanged == 2


def test_a_file_reads_the_same_however_it_was_saved(folder):
    with hardwon.open() as memory:
        fill = memory.import_tasks([folder]).tasks[0]
        for data in (
            codecs.BOM_UTF8 + FILL.replace("\n", "\r\n").encode(),
            FILL.encode("utf-16"),
            FILL.encode("cp1252"),
            FILL.replace(": ", ":\xa0").replace("\n", " \n").encode(),
            ("\n\n" + FILL.replace("state: active", "STATE: Active  \n")).encode(),
        ):
            (folder / "backfill.md").write_bytes(data)
            assert memory.import_tasks([folder]).unchanged == 2
        assert replace(memory.task(fill.id), updated_at=fill.updated_at) == fill


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("state: active", "state: soon", "line 2: `state` must be one of"),
        ("Run the script", "[a, b]", "line 3: `next_action` must be text"),
        ("Run the script", "word " * 200, "line 3: The next action holds at most"),
        ("[schema]", "[schema", "line 4: the front matter is not valid YAML"),
        ("[schema]", "[scheme]", "line 4: it depends on 'scheme'"),
        ("[schema]", "backfill", "line 4: That would make a cycle"),
        ("2026-03-14", "03/04/2026", "line 5: `created` must be a date"),
        ("priority: high", "status: done", "line 6: `state` is given twice"),
        ("high\n---", "high", "line 1: the front matter that opens here is never closed"),
        ("# Backfill", "Backfill", "line 8: there is no `title`"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_names_its_file_and_line_and_nothing_is_imported(folder, old, new, message):
    (folder / "backfill.md").write_text(FILL.replace(old, new))
    with hardwon.open() as memory:
        with pytest.raises(InvalidInput, match=re.escape(f"backfill.md: {message}")):
            memory.import_tasks([folder])
        assert memory.tasks() == []
