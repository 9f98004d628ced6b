"""What a memory or a hint cites is checked against the worktree before it is told."""

import pytest

from tests.support.commands import git, hardwon
from tests.support.marks import ONE_DATABASE
from tests.support.stories import Live, Story


def commit(project, **files):
    for name, text in files.items():
        (project / name).write_text(text) if text else (project / name).unlink()
    git(project, "add", "."), git(project, "commit", "-m", "change")


@ONE_DATABASE
@pytest.mark.parametrize("seen_before", [True, False])
@pytest.mark.parametrize(
    ("text", "file", "before", "after", "note"),
    [
        (
            "Parse prices with parse_cents()",
            "a.py",
            "def parse_cents(): ...",
            "parse_cents_2",
            "`parse_cents`",
        ),
        ("Seed with `npm run db:seed`", "package.json", '{"db:seed": "x"}', '{"seed": "x"}', "the script `db:seed`"),
        ("Generate with `make protos`", "Makefile", "protos: a\n", "all: protos\n", "the script `protos`"),
        ("Release with `./ship`", "ship", "echo\n", "", "ship"),
        ("The rates are in rates.py", "rates.py", "VAT = 20\n", "", "rates.py"),
    ],
)
def test_what_is_gone_is_marked_and_offered_to_tidy(memory, project, seen_before, text, file, before, after, note):
    commit(project, **{file: before})
    id = memory.remember(text, kind="rule").id
    assert not seen_before or "Since then" not in memory.context().text
    commit(project, **{file: after, "CHANGELOG.md": text})
    assert f"Since then, {note} is gone" in memory.context().text
    assert id in hardwon("tidy").stdout
    commit(project, **{file: before})
    assert "Since then" not in memory.context().text


def test_a_symbol_that_moved_or_never_was_here_is_not_gone(memory, project):
    commit(project, **{"a.py": "def parse_cents(): ...\n"})
    memory.remember("Use parse_cents, never the library's toFloat or `make money`", kind="rule")
    memory.context()
    commit(project, **{"a.py": "", "b.py": "def parse_cents(): ...\n"})
    assert "Since then" not in Live(project).starts()
    (project / "b.py").write_text("pass\n")
    assert "`parse_cents` is gone" in Live(project).starts()


def test_a_hint_or_a_command_whose_script_is_gone_is_held_back(memory, project):
    error = "ModuleNotFoundError: No module named 'shop_pb2'"
    commit(project, Makefile="protos:\n\tprotoc\ntest:\n\tpytest\n")
    story = Story(project).asks("Run the shop's tests").runs("make test", error, failed=True)
    story.runs("make protos").runs("make test", "3 passed").into(memory)
    session = Live(project)
    assert "make test" in session.starts() and "make protos" in session.runs("make test", error=error)
    commit(project, Makefile="all:\n\ttrue\n")
    session = Live(project)
    assert "Test: `make test`" not in session.starts() and session.runs("make test", error=error) == ""
