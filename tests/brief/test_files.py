"""The briefs that are kept as files, for Aider."""

import shutil
import time
from pathlib import Path

import pytest
import yaml

import hardwon as api
from hardwon.core.config import find_home
from hardwon.worker import control as worker
from tests.support.commands import hardwon, hardwon_json, hook, make_repository

EVERYWHERE, HERE, THERE = "Write in British English.", "This shop sells tea.", "This shop sells kites."
HISTORY = "# aider chat started at 2025-03-01 10:00:00\n\n#### Add a discount for loose leaf tea  \n\nAdded.\n"


@pytest.fixture
def global_file(memory, project, home):
    memory.remember(EVERYWHERE, kind="preference", is_global=True)
    memory.setup(["aider"])
    [path] = yaml.safe_load((home / ".aider.conf.yml").read_text())["read"]
    return Path(path).expanduser()


def known(path):
    return [text for text in (EVERYWHERE, HERE, THERE) if text in path.read_text()]


def test_a_projects_memories_reach_only_its_own_file(memory, global_file, project, tmp_path):
    namesake = make_repository(tmp_path / "other" / project.name)
    own, other = Path(hardwon("context", "--file").stdout.strip()), memory.context_file(project=namesake)
    memory.remember(HERE)
    memory.remember(THERE, project=namesake)
    assert list(map(known, (global_file, own, other))) == [[EVERYWHERE], [EVERYWHERE, HERE], [EVERYWHERE, THERE]]
    assert [path.name for path in project.iterdir()] == [".git"]


def test_the_files_follow_every_change(memory, global_file, project):
    own = memory.context_file()
    corrected = memory.correct(memory.remember(THERE).id, HERE)
    assert known(own) == [EVERYWHERE, HERE]
    memory.forget(corrected.id)
    assert known(own) == [EVERYWHERE]
    (project / ".aider.chat.history.md").write_text(HISTORY)
    memory.import_logs()
    assert "loose leaf tea" in own.read_text()
    assert "loose leaf tea" not in global_file.read_text()
    memory.archive(memory.list()[0].id)
    assert global_file.read_text() == ""


def test_an_excluded_project_can_read_nothing(memory, global_file, project, tmp_path):
    memory.remember(HERE)
    own, other = memory.context_file(), memory.context_file(project=make_repository(tmp_path / "other"))
    hardwon("exclude", project)
    memory.learn()  # in a process that read its settings before the exclusion
    assert (own.read_text(), global_file.read_text(), known(other)) == ("", "", [EVERYWHERE])
    [check] = [check for check in hardwon_json("doctor")["checks"] if check["name"] == "Aider: brief"]
    assert check["status"] == "warning"
    hardwon("exclude", "--remove", project)
    assert (known(own), known(global_file)) == ([EVERYWHERE, HERE], [EVERYWHERE])


def test_another_repository_in_the_same_folder_does_not_inherit_the_brief(memory, tmp_path):
    folder = make_repository(tmp_path / "app", "https://example.com/a/tea.git")
    memory.remember(HERE, project=folder)
    assert known(memory.context_file(project=folder)) == [HERE]
    shutil.rmtree(folder)
    assert known(memory.context_file(project=make_repository(folder, "https://example.com/b/kites.git"))) == []


def test_the_worker_keeps_them_fresh(project, monkeypatch):
    with api.open() as memory:
        memory.remember(HERE)
        own = memory.context_file()
    own.write_text("stale")
    monkeypatch.setenv("HARDWON_WORKER", "on")
    try:
        hook("gemini", {"hook_event_name": "BeforeTool", "session_id": "s", "cwd": str(project)})
        deadline = time.monotonic() + 60
        while not known(own) and time.monotonic() < deadline:
            time.sleep(0.1)
    finally:
        worker.stop(find_home())
    assert known(own) == [HERE]
