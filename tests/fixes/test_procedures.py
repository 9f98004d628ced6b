"""Procedures and the map, and what holds for all that is learned from tool activity."""

import pytest

import hardwon
from hardwon.core.model import LEARNED_KINDS
from tests.support.commands import hook
from tests.support.work import Work, edit, failed, ok


@pytest.fixture
def work(memory, project):
    return Work(memory, project)


def test_the_commands_that_worked_are_kept_clean(work):
    work.session(ok("uv run pytest tests/test_a.py -k tax"), ok("cd /elsewhere && make build"))
    work.session(
        ok(f"cd {work.project} && uv run pytest -q 2>&1 | tail -5"),
        ok("cd web && npm run build"),
        failed("make lint", "make: *** No rule to make target 'lint'.  Stop."),
    )
    expected = [
        "Build in web/: `npm run build` (worked in one session)",
        "Test: `uv run pytest` (worked in 2 sessions)",
    ]
    assert work.texts("procedure") == expected


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("commands", "told"),
    [
        (["go test ./...", "make lint", "npx tsc --noEmit", "./gradlew build", "gofmt -w tax.go"], []),
        (["conda run -n shop pytest tests/test_tax.py", "conda run -n shop ruff check ."], ["conda run -n shop"]),
        (["TZ=UTC mypy .", "xcodebuild -scheme Shop build", "./lint.sh"], ["-scheme Shop", "./lint.sh", "TZ=UTC"]),
    ],
    ids=["plain", "one launcher", "unusual"],
)
def test_the_brief_has_only_commands_that_recur_and_that_no_manifest_shows(work, commands, told):
    work.session(*map(ok, commands))
    assert "(worked in" not in work.memory.context().text
    work.session(*map(ok, commands))
    lines = [line for line in work.memory.context().text.splitlines() if "(worked in" in line]
    assert len(lines) == len(told) and all(words in line for words, line in zip(told, lines, strict=True))
    assert len(work.texts("procedure")) == len(commands)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("command", ["pnpm test", "python3 -m unittest"])
def test_the_brief_says_how_all_tests_are_run_from_the_first_time_on(work, command):
    work.session(ok(command))
    assert f"Test: `{command}`" in work.memory.context().text


def test_a_command_that_an_earlier_release_stored_waits_to_be_learned_again(work):
    for _ in range(2):
        work.session(ok("uv run pytest"))
    work.memory.store.execute("UPDATE memories SET parts = '[]' WHERE kind = 'procedure'")
    assert "(worked in" not in work.memory.context().text
    work.session(ok("ls"))
    assert "`uv run pytest` (worked in 2 sessions)" in work.memory.context().text


def test_a_new_command_supersedes_the_old_and_going_back_revives_it(work):
    for command in ["npm test"] * 5 + ["pnpm test"]:
        work.session(ok(command))
    assert "`npm test`" in work.texts("procedure")[0]
    work.session(ok("pnpm test"))
    (new,), (old,) = work.memory.list(kind="procedure"), work.memory.list(kind="procedure", status="superseded")
    assert "`pnpm test`" in new.text and "`npm test`" in old.text and old.superseded_by == new.id
    work.session(ok("npm test"))
    assert [one.id for one in work.memory.list(kind="procedure")] == [old.id]


def test_forgetting_a_session_does_not_bar_a_superseded_command(work):
    for command in ("npm test", "npm test", "pnpm test", "pnpm test"):
        work.session(ok(command))
    work.memory.forget("session-1")
    assert work.texts("procedure", status="superseded") == ["Test: `npm test` (worked in one session)"]


def test_a_command_that_broke_is_superseded_at_once(work):
    for _ in range(4):
        work.session(ok("make test"))
    work.session(failed("make test", "make: *** No rule to make target 'test'.  Stop."), ok("just test"))
    assert work.texts("procedure") == ["Test: `just test` (worked in one session)"]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    "line",
    [
        "hardwon run -- pytest -q",
        "hardwon run --ask 'what fails?' 'pytest | tail'",
        "bash -lc 'pytest'",
        "time pytest",
        "(cd web && ls); pytest",
        "pushd web; ls; popd; pytest",
        'cd "$(git rev-parse --show-toplevel)" && pytest',
        "cd .claude/worktrees/vat && pytest",
    ],
)
def test_a_command_is_the_same_however_it_was_run(work, line):
    work.session(ok(line))
    assert work.texts("procedure") == ["Test: `pytest` (worked in one session)"]


def test_options_that_say_how_to_build_are_kept(work):
    work.session(ok("xcodebuild -scheme Shop -destination 'platform=macOS' build | tail"))
    assert "`xcodebuild -scheme Shop -destination 'platform=macOS' build`" in work.texts("procedure")[0]


def test_a_command_belongs_to_the_folder_that_the_shell_stood_in(work):
    for number, (command, after) in enumerate([("cd web && npm run build", "web"), ("npm test", "web")]):
        payload = {"hook_event_name": "PostToolUse", "session_id": "a", "cwd": str(work.project / after)}
        payload |= {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": str(number)}
        hook("claude-code", {"hook_event_name": "SessionStart", "session_id": "a", "cwd": str(work.project)})
        hook("claude-code", payload | {"tool_response": {"stdout": "done"}})
    work.memory.learn()
    assert [text.partition(":")[0] for text in work.texts("procedure")] == ["Build in web/", "Test in web/"]


def test_a_command_that_no_longer_starts_in_a_folder_is_not_given_for_it(work):
    work.session(ok("npm test"))
    work.session(failed("npm test", "npm error Missing script: test"), ok("cd web && npm test"))
    assert work.texts("procedure") == ["Test in web/: `npm test` (worked in one session)"]


def test_an_archived_procedure_stays_archived(work):
    work.session(ok("make test"))
    work.memory.archive(work.memory.list(kind="procedure")[0].id)
    work.session(ok("make test"))
    assert work.texts("procedure") == []


def test_the_map(work):
    for number in range(4):
        work.session(edit("api/schema.py", "web/types.ts", "tests/test_schema.py", "README.md", f"api/part{number}.py"))
    assert work.texts("map")[0] == "Most changes are in api/, tests/, web/"
    for _ in range(3):
        work.session(edit("api/main.py", "/tmp/scratch/main.py"))
    entry, _, pair = work.texts("map")
    assert entry == "Entry points: api/main.py"
    assert pair.startswith("api/schema.py and web/types.ts change together (4 of the 4")


def learned(memory):
    found = [one for kind in LEARNED_KINDS for one in memory.list(kind=kind, all_projects=True)]
    return {one.id: (one.text, one.quality, one.evidence) for one in found}


def test_real_history_teaches_the_same_in_any_order_and_on_either_database(memory, project, real_logs, monkeypatch):
    logs = sorted((real_logs / "claude-code" / "context-evaluator").rglob("*.jsonl"))[:14]
    for log in logs:
        memory.import_logs([log], project=project)
        memory.study()
    one_by_one = learned(memory)
    assert any("unrecognized subcommand 'bun'" in text for text, _, _ in one_by_one.values())
    memory.store.execute("UPDATE sessions SET learned = 0")
    assert memory.study() == len(logs) and learned(memory) == one_by_one

    monkeypatch.delenv("HARDWON_DATABASE_URL", raising=False)
    with hardwon.open(project.parent / "second") as other:
        other.import_logs(logs, project=project)
        other.study()
        assert learned(other) == one_by_one
