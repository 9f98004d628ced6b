import json
import os
import re
import time

import pytest

import hardwon
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.index.queries import PassageQueries
from hardwon.notes.queries import NoteQueries
from tests.support import commands
from tests.support.commands import git, hardwon_json, make_repository

PROJECT_FILES = [
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/rules/api/errors.md",
    "AGENTS.md",
    "gemini.md",
    ".cursorrules",
    ".cursor/rules/style.mdc",
    "services/billing/AGENTS.md",
]
USER_FILES = [
    ".claude/CLAUDE.md",
    ".claude/rules/a.md",
    ".codex/AGENTS.md",
    ".codex/memories/MEMORY.md",
    ".gemini/GEMINI.md",
    ".config/opencode/AGENTS.md",
    ".pi/agent/AGENTS.md",
]


def texts(memory, query, **options):
    return [hit.text for hit in memory.search(query, kind="note", **options)]


def test_each_agents_files_are_found_in_their_scope_and_are_no_memories(memory, project, home, tmp_path, write):
    write(home / ".gemini/projects.json", json.dumps({"projects": {str(project): "shop"}}))
    learned = [
        f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(project))}/memory/a.md",
        ".gemini/tmp/shop/memory/a.md",
    ]
    own = [*(project / name for name in PROJECT_FILES), *(home / name for name in learned)]
    shared = [home / name for name in USER_FILES]
    (project / "other/.git").mkdir(parents=True)
    ignored = [project / name for name in ("README.md", "node_modules/a/AGENTS.md", "other/AGENTS.md")]
    for number, path in enumerate([*own, *shared, *ignored]):
        write(path, f"# Walrus\nThing{number}")

    assert {hit.source for hit in memory.search("walrus", limit=50)} == set(map(str, own + shared))
    elsewhere = make_repository(tmp_path / "blog")
    assert {hit.source for hit in memory.search("walrus", limit=50, project=elsewhere)} == set(map(str, shared))
    assert (memory.list(), memory.stats().memories, memory.context().text) == ([], 0, "")


def test_edits_and_deletions_are_followed_by_section(memory, project, write):
    file = write(project / "CLAUDE.md", "# Tests\nRun them with tox.\n# Staging\nIt listens on port 6543.")
    [tests] = memory.search("tox")
    passages = PassageQueries(memory.store).of_item(tests.id)
    assert (tests.kind, tests.source, tests.heading, tests.session) == ("note", str(file), "Tests", None)
    assert f"{file} · Tests\nRun them with tox." in commands.hardwon("show", tests.id[:8]).stdout
    assert str(file) in commands.hardwon("search", "tox").stdout

    file.write_text(file.read_text().replace("6543", "7654"))
    assert texts(memory, "staging") == ["It listens on port 7654."]
    assert PassageQueries(memory.store).of_item(tests.id) == passages
    with pytest.raises(InvalidInput, match="no events around it"):
        memory.timeline(tests.id)
    file.unlink()
    assert (memory.search("tox staging"), memory.notes()) == ([], [])


def test_worktrees_share_notes_and_each_reads_its_own_version(memory, project, tmp_path, write):
    git(project, "worktree", "add", tree := tmp_path / "tree")
    write(project / "AGENTS.md", "Build with make.")
    write(project / "CLAUDE.local.md", "Build in my sandbox.")
    write(tree / "AGENTS.md", "Build with ninja.")
    for folder, tool in ((project, "make"), (tree, "ninja"), (project, "make")):
        assert set(texts(memory, "build", project=folder)) == {f"Build with {tool}.", "Build in my sandbox."}


def test_secrets_and_linked_private_files_are_never_stored(memory, project, home, write):
    key = "ghp_" + "aB3dE5fG7h" * 3 + "123456"
    write(project / "CLAUDE.md", f"# Deploy\nDeploy with {key}.\n<private>\n# Deploy at home\nMy address\n</private>")
    (project / "AGENTS.md").symlink_to(write(home / ".netrc", "deploy login"))
    [text] = texts(memory, "deploy")
    assert text.startswith("Deploy with") and key not in text and "address" not in text


def test_a_forgotten_section_stays_forgotten_with_its_copies(memory, project, write):
    for name in ("CLAUDE.md", "AGENTS.md"):
        write(project / name, "# Client\nThe client is Acme.\n# Tests\nUse tox.")
    gone = memory.forget(memory.search("acme")[0].id)
    assert (gone.kind, gone.items) == ("note", 2)
    write(project / "CLAUDE.md", "# Renamed\nThe client\nis Acme.\n# Tests\nUse nox.")
    assert (texts(memory, "acme"), texts(memory, "nox")) == ([], ["Use nox."])


def test_exclusions_cover_projects_folders_and_codexs_mixed_memory(memory, project, home, write):
    write(project / "CLAUDE.md", "Walrus one")
    write(home / "wiki/clients/a.md", "Walrus two")
    write(home / "wiki/b.md", "Walrus three")
    write(home / ".codex/memories/MEMORY.md", f"Walrus four, in cwd={project}")
    memory.add_notes(home / "wiki")
    assert len(texts(memory, "walrus")) == 4
    memory.exclude(project)
    memory.exclude(home / "wiki/clients")
    assert texts(memory, "walrus", all_projects=True) == ["Walrus three"]
    with pytest.raises(InvalidInput, match="excluded"):
        memory.add_notes(home / "wiki/clients")


def test_knowledge_bases_are_added_scoped_listed_and_removed(memory, project, home, write):
    write(home / "wiki/ops/Pager.MD", "Walrus is global")
    write(home / "wiki/.trash/old.md", "Walrus is binned")
    write(home / "wiki/binary.md", b"\x89PNG\0\0\0walrus")
    write(home / "wiki/huge.md", "walrus " * 400_000)
    (home / "wiki/loop").symlink_to(home / "wiki")
    write(project / "docs/adr.md", "Walrus is local")
    assert hardwon_json("notes", "add", home / "wiki")["project"] is None
    assert hardwon_json("notes", "add", "docs")["project"] == str(project)
    assert sorted(texts(memory, "walrus")) == ["Walrus is global", "Walrus is local"]
    assert texts(memory, "walrus", project=home) == texts(memory, "pager") == ["Walrus is global"]
    problems = [file["problem"] for file in hardwon_json("notes", "list")["files"]]
    assert problems == [None, "it is not text in UTF-8, UTF-16 or Windows-1252", "it is larger than 2 MiB", None]

    assert [check.status for check in memory.doctor().checks if check.name == "notes"] == ["warning"]

    commands.hardwon("notes", "remove", "docs")
    assert texts(memory, "walrus", project=home, all_projects=True) == ["Walrus is global"]
    with pytest.raises(NotFound, match="was not added"):
        memory.remove_notes("docs")
    with pytest.raises(NotFound, match="no file or folder"):
        memory.add_notes("missing")
    with pytest.raises(InvalidInput, match="no Markdown"):
        memory.add_notes(write(home / "plain/a.txt", "text").parent)


def test_importing_markdown_follows_it_unless_it_lies_among_logs(memory, project, home, write):
    write(home / "wiki/a.md", "Walrus one")
    write(home / "wiki/broken.jsonl", "{")
    write(home / "logs/README.md", "Walrus two")
    write(home / "logs/.aider.chat.history.md", "# aider chat started at 2026-01-02 03:04:05\n\n#### Fix the cart\n")
    new = memory.import_logs([home / "wiki", home / "logs", write(home / "one.md", "Walrus three")])
    assert (new.notes, new.prompts) == (2, 1)
    assert {os.path.basename(one.path) for one in new.skipped} == {"broken.jsonl", "README.md"}
    assert memory.import_logs([home / "wiki"]).notes == 0
    write(home / "wiki/b.md", "Walrus four")
    assert sorted(texts(memory, "walrus")) == ["Walrus four", "Walrus one", "Walrus three"]


def test_the_worker_reads_notes_by_itself(project, write, monkeypatch):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": str(project), "prompt": "Hello"}
    commands.hook("codex", payload)
    write(project / "CLAUDE.md", "Walrus")
    monkeypatch.setenv("HARDWON_WORKER", "on")
    with hardwon.open() as memory:
        assert NoteQueries(memory.store).counted_files(None) == []
        memory.start_worker()
        try:
            deadline = time.monotonic() + 60
            while not NoteQueries(memory.store).counted_files(None) and time.monotonic() < deadline:
                time.sleep(0.1)
            assert [row["sections"] for row in NoteQueries(memory.store).counted_files(None)] == [1]
        finally:
            memory.stop_worker()


def test_a_page_about_agents_is_no_instruction_file(memory, project):
    for name in ("agents.md", "docs/agents.md", "docs/claude.md", "api/AGENTS.md"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(f"# Notes\n\nThis is {name}, about the build.\n")
    assert sorted(os.path.relpath(file.path, project) for file in memory.notes()) == ["agents.md", "api/AGENTS.md"]
