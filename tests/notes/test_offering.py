"""What an agent is told of the notes without asking for them."""

import pytest

import hardwon
from hardwon.core.model import SessionRef
from hardwon.notes.queries import NoteQueries
from tests.support import commands

FACT = "Reset the staging database with make reseed, never with dropdb."
NOTE = f"# Staging\n{FACT}\n# Style\nIndent with tabs.\n"
PROMPT = "reset the staging database"
AGENTS = ("claude-code", "codex", "gemini", "opencode", "cursor")


def hook(agent, project, event, **fields):
    answer = commands.hook(agent, {"hook_event_name": event, "session_id": "one", "cwd": str(project), **fields})
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def told():
    with hardwon.open() as memory:
        return {agent for agent in AGENTS if FACT in memory.context(PROMPT, asker=SessionRef(agent, "")).text}


def test_a_relevant_section_is_news_once_and_only_to_another_host(database, project, write):
    file = write(project / "CLAUDE.md", NOTE)
    assert hook("codex", project, "SessionStart") == ""
    assert hook("codex", project, "UserPromptSubmit", prompt="rename the invoice export button") == ""
    said = hook("codex", project, "UserPromptSubmit", prompt=PROMPT)
    assert f'{file}, under "Staging": "{FACT}" [n' in said and "tabs" not in said
    assert hook("codex", project, "UserPromptSubmit", prompt=PROMPT) == ""
    assert FACT not in hook("claude-code", project, "UserPromptSubmit", prompt=PROMPT)


def test_tool_hooks_read_no_notes_and_a_section_edited_since_is_not_offered(project, write):
    file = write(project / "CLAUDE.md", NOTE)
    hook("codex", project, "PostToolUse", tool_name="Bash", tool_input={"command": "ls"})
    with hardwon.open() as memory:
        assert NoteQueries(memory.store).counted_files(None) == []
    hook("codex", project, "SessionStart")
    file.write_text("# Staging\nIt is gone.")
    assert hook("codex", project, "UserPromptSubmit", prompt=PROMPT) == ""


@pytest.mark.parametrize(
    ("files", "news_to"),
    [
        ({"CLAUDE.md": NOTE}, {"codex", "gemini"}),
        ({"AGENTS.md": NOTE}, {"gemini"}),
        ({"AGENTS.md": NOTE, "CLAUDE.md": "Be brief. Not `@AGENTS.md`."}, {"claude-code", "gemini"}),
        ({"AGENTS.md": NOTE, "CLAUDE.md": "See @docs/a.md.", "docs/a.md": "@../CLAUDE.md @../AGENTS.md"}, {"gemini"}),
        ({"CLAUDE.md": NOTE, "GEMINI.md": "\ufeff" + NOTE.replace("\n", "\r\n")}, {"codex"}),
        ({"CLAUDE.md": NOTE, "AGENTS.md": None}, {"gemini"}),
        ({"api/GEMINI.md": NOTE}, set(AGENTS) - {"gemini"}),
        ({".cursor/rules/db.mdc": NOTE}, set(AGENTS) - {"cursor"}),
        ({"../home/.claude/CLAUDE.md": NOTE}, {"codex", "gemini", "cursor"}),
        ({"../home/.codex/memories/MEMORY.md": NOTE}, set()),
    ],
)
def test_what_a_host_loads_itself_is_not_offered_to_it(project, write, files, news_to):
    for name, text in files.items():
        write(project / name, text) if text else (project / name).symlink_to("CLAUDE.md")
    assert told() == news_to
