"""The last release's own code makes a store from the real logs and sets up the hooks. This version then takes over."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pytest

import hardwon as package
from tests.support.commands import hardwon, hardwon_json
from tests.support.outside import ROOT
from tests.support.stories import everything_on_disk
from tests.support.work import Work, failed, ok

RELEASE = "7366730"
PASSWORD = "q7Lm(2xV.rT9wKe4"  # which that release did not mask
SOME_LOGS = ("claude-code/entire-skills", "codex/entire-graph", "gemini/session-bridge", "opencode", "pi/auth-go")

pytestmark = pytest.mark.sqlite


@pytest.fixture
def installation(tmp_path):
    """The folder that holds the released package."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE, "src"], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {RELEASE}, which a shallow clone lacks")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "installed", filter="data")
    return tmp_path / "installed/src"


def released(installation, *arguments):
    command = [sys.executable, "-m", "hardwon", *map(str, arguments), "--json"]
    variables = os.environ | {"PYTHONPATH": str(installation)}
    return json.loads(subprocess.run(command, env=variables, capture_output=True, check=True).stdout)


def rows(home, select):
    with closing(sqlite3.connect(home / "hardwon/hardwon.db")) as database:
        return set(database.execute(select))


def installed_hook(home, project, name, **fields):
    command = json.loads((home / ".claude/settings.json").read_text())["hooks"][name][0]["hooks"][0]["command"]
    payload = {"session_id": "after", "cwd": str(project), "hook_event_name": name, **fields}
    return subprocess.run(command, shell=True, input=json.dumps(payload), capture_output=True, text=True).stdout


@pytest.mark.parametrize("folders", [SOME_LOGS, pytest.param([""], marks=pytest.mark.full)], ids=["some", "all"])
def test_the_last_releases_store_opens_whole_and_its_hooks_work(installation, real_logs, project, home, folders):
    logs = [real_logs / folder for folder in folders]
    released(installation, "setup", "--agent", "claude-code", "--yes")
    released(installation, "import", *logs)
    released(installation, "gate", "add", "make wipe")
    released(installation, "task", "add", "Add coupons")
    released(installation, "remember", "Answer briefly", "--kind", "preference", "--global")
    released(installation, "remember", f"Staging has DB_PASSWORD={PASSWORD} for now")
    released(installation, "learn")
    assert rows(home, "SELECT version FROM hardwon_schema") == {(16,)}
    assert PASSWORD.encode() in everything_on_disk(home / "hardwon")
    kept = (
        "SELECT id FROM sessions",
        "SELECT id FROM events WHERE tool NOT IN ('write_stdin', 'wait')",  # a poll joins its command
        "SELECT id, kind, status FROM memories WHERE author = 'user'",
        "SELECT id, title FROM tasks WHERE author = 'user'",
    )
    before = [rows(home, select) for select in kept]

    shutil.rmtree(installation / "hardwon")  # as pip upgrades it: the launcher stays, and names the same path
    (installation / "hardwon").symlink_to(Path(package.__file__).parent)

    call = {"tool_name": "Bash", "tool_input": {"command": "make wipe"}}
    assert '"deny"' in installed_hook(home, project, "PreToolUse", **call)
    assert "Answer briefly" in installed_hook(home, project, "SessionStart", source="startup")
    installed_hook(home, project, "UserPromptSubmit", prompt="Speed up the stock report")
    hardwon("learn")
    assert [old - rows(home, select) for old, select in zip(before, kept, strict=True)] == [set()] * len(kept)
    assert rows(home, "SELECT * FROM upgrade") == set()
    assert PASSWORD.encode() not in everything_on_disk(home / "hardwon")
    assert '"deny"' in installed_hook(home, project, "PreToolUse", **call)
    assert "Staging has" in hardwon("list").stdout and "stock report" in hardwon("search", "stock report").stdout
    assert not (home / "hardwon/hook.log").exists()
    hardwon("import", *logs)
    assert hardwon_json("import", *logs)["prompts"] == 0
    assert len(rows(home, "SELECT id FROM sessions")) == len(before[0]) + 1


def test_false_fixes_go_and_missed_ones_come(installation, project):
    work = Work(None, project)
    output = "report.rb:14: KeyError: key not found: ZONE\nmake: *** [report] Error 1"
    logs = [
        work.write(failed("./sync.sh", "Error: the catalogue is stale"), ok("kill 77678"), ok("./sync.sh")),
        work.write(failed("make report", output), ok("ZONE=utc make report")),
    ]
    released(installation, "import", *logs)
    released(installation, "learn")
    listing = "list", "--kind", "fix", "--all-projects"
    assert ["kill 77678" in one["text"] for one in released(installation, *listing)["memories"]] == [True]

    hardwon_json("learn")
    assert ["ZONE=utc" in one["text"] for one in hardwon_json(*listing)["memories"]] == [True]
