"""What holds for every reader."""

import bz2
import gzip
import json
import lzma
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon import agents
from hardwon.core import zstd
from hardwon.core.errors import UnreadableLog
from tests.support.live_agents import LOGS
from tests.support.logs import SAMPLES, TEXT_SAMPLES, Reading, assert_resumes, claims, sample_rows, write
from tests.support.odd_json import QUICK, assert_well_typed, mutate

JSON_LINES = [name for name in TEXT_SAMPLES if name.endswith(".jsonl")]
RESUMED = ("claude", "codex", "pi", "gptme", "copilot", "qwen", "kimi", "droid")
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be without a mark": lambda text: text.encode("utf-16-be"),
    "blank lines around": lambda text: f"\n\n{text}\n \n".encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    "zstd": lambda text: zstd.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
    "bzip2": lambda text: bz2.compress(text.encode()),
}


@pytest.mark.parametrize("name", TEXT_SAMPLES)
def test_one_format_claims_each_log_whatever_it_is_called(name, tmp_path):
    assert claims(write(tmp_path / "renamed.bin", (SAMPLES / name).read_bytes())) == [TEXT_SAMPLES[name]]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "Notes\n\nuser:\nhello\n",
        '{"name": "shop", "info": {}, "mapping": {}}',
        '[{"sessionId": "s", "messageId": 0, "type": "user", "message": "Gemini keeps this list too"}]',
        '# Format\n\nA record looks like this:\n\n```\n{"type": "user", "sessionId": "s"}\n```\n',
        b"\x89PNG\r\n\x1a\n\x00\x00{",
    ],
)
def test_other_files_are_claimed_by_none(content, tmp_path):
    assert claims(write(tmp_path / "other.json", content)) == []


@pytest.mark.parametrize("name", TEXT_SAMPLES)
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_log_reads_the_same_however_it_was_saved(name, form, tmp_path):
    text = (SAMPLES / name).read_text("utf-8")
    clean = Reading(write(tmp_path / name, text))
    saved = Reading(write(tmp_path / name, SAVED_AS[form](text)))
    assert clean.texts("prompt")
    assert (saved.events, saved.sessions, saved.problems) == (clean.events, clean.sessions, [])


@pytest.mark.parametrize("name", [name for name in TEXT_SAMPLES if name.endswith(".json")])
@pytest.mark.parametrize("layout", [{}, {"indent": "\t", "sort_keys": True}])
def test_a_document_reads_the_same_in_any_layout(name, layout, tmp_path):
    text = json.dumps(json.loads((SAMPLES / name).read_bytes()), **layout)
    assert Reading(write(tmp_path / name, text)).events == Reading(SAMPLES / name).events


def test_an_export_is_recognised_with_its_messages_first(tmp_path):
    document = json.loads((SAMPLES / "opencode/export.json").read_bytes())
    assert claims(write(tmp_path / "export.json", dict(reversed(document.items())))) == ["opencode"]


@pytest.mark.parametrize("name", ["aider/history.md", "cursor/transcript.txt"])
def test_a_text_log_can_end_its_lines_in_cr(name, tmp_path):
    data = (SAMPLES / name).read_bytes()
    clean = Reading(write(tmp_path / name, data))
    assert Reading(write(tmp_path / name, data.replace(b"\n", b"\r"))).events == clean.events


@pytest.mark.parametrize("name", JSON_LINES)
def test_a_bad_line_is_named_and_the_rest_goes_in(name, tmp_path):
    first, rest = (SAMPLES / name).read_bytes().split(b"\n", 1)
    clean = Reading(write(tmp_path / name, first + b"\n" + rest))
    damaged = Reading(write(tmp_path / name, first + b'\n{"cut": \xff\n\n' + rest))
    assert damaged.events == clean.events
    assert [problem.partition(" (")[0] for problem in damaged.problems] == ["line 2: not valid JSON"]


@pytest.mark.parametrize("name", [name for name in JSON_LINES if name.startswith(RESUMED)])
def test_reading_on_from_any_cut_gives_the_events_of_one_pass(name, tmp_path):
    assert_resumes(SAMPLES / name, tmp_path)


@pytest.mark.parametrize("name", [name for name in JSON_LINES if "compacted" not in name])
def test_keys_hold_while_a_log_grows(name, tmp_path):
    rows = sample_rows(name)
    whole = Reading(write(tmp_path / name, rows))
    for count in range(1, len(rows)):
        assert Reading(write(tmp_path / name, rows[:count]), format=whole.format).by_key.keys() <= whole.by_key.keys()


@pytest.mark.parametrize("name", TEXT_SAMPLES)
def test_a_cursor_holds_nothing_that_was_said(name):
    reading = Reading(SAMPLES / name)
    assert not [text for text in reading.texts("prompt") if text[:12] in json.dumps(reading.cursor.state)]


@pytest.mark.parametrize("name", [name for name in TEXT_SAMPLES if ".json" in name])
@QUICK
@given(data=st.data())
def test_any_field_can_be_missing_or_of_any_type(name, tmp_path, data):
    value = sample_rows(name) if name in JSON_LINES else json.loads((SAMPLES / name).read_bytes())
    mutate(value, data)
    path = write(tmp_path / name, value if name in JSON_LINES else json.dumps(value, indent=1))
    assert len(claimed := claims(path)) <= 1
    try:
        assert_well_typed(Reading(path, format=TEXT_SAMPLES[name]))
    except UnreadableLog:
        assert not claimed  # damaged past recognition, so the importer would not have offered it


@pytest.mark.parametrize("name", ["aider/history.md", "cursor/transcript.txt"])
@QUICK
@given(data=st.data())
def test_the_lines_of_a_text_log_can_come_in_any_order(name, tmp_path, data):
    lines = (SAMPLES / name).read_text("utf-8").split("\n")
    shuffled = data.draw(st.lists(st.sampled_from(lines), max_size=60))
    assert_well_typed(Reading(write(tmp_path / name, "\n".join(lines[:2] + shuffled)), format=TEXT_SAMPLES[name]))


@pytest.mark.parametrize("name", ["gemini/legacy.json", "opencode/export.json", "chatgpt/conversations.json"])
def test_a_document_that_is_cut_short_is_refused_with_the_cause(name, tmp_path):
    data = (SAMPLES / name).read_bytes()
    with pytest.raises(UnreadableLog, match=r"not valid JSON|cut short"):
        Reading(write(tmp_path / name, data[: len(data) // 2]))


def test_each_agent_finds_its_own_logs(home, project):
    places = {
        "claude-code": [".claude/projects/-shop/s.jsonl", ".claude/projects/-shop/s/subagents/agent-1.jsonl"],
        "codex": [".codex/archived_sessions/rollout-b.jsonl.zst", ".codex/sessions/2026/03/01/rollout-a.jsonl"],
        "gemini": [".gemini/tmp/shop/chats/parent/child.jsonl", ".gemini/tmp/shop/chats/session-a.json"],
        "opencode": [".local/share/opencode/opencode.db", ".local/share/opencode/storage/session/p/ses_1.json"],
        "cursor": [".config/Cursor/User/globalStorage/state.vscdb", ".cursor/projects/shop/agent-transcripts/a.txt"],
        "aider": [project / ".aider.chat.history.md"],
        "pi": [".pi/agent/sessions/--shop--/a.jsonl"],
        "gptme": [".local/share/gptme/logs/a/conversation.jsonl"],
        "vscode": [
            ".config/Code/User/workspaceStorage/1a/chatSessions/a.jsonl",
            "Library/Application Support/Code - Insiders/User/globalStorage/emptyWindowChatSessions/b.json",
            "AppData/Roaming/Code/User/workspaceStorage/2b/chatSessions/c.json",
        ],
        "goose": [
            f"{folder}/sessions/sessions.db" for folder in (".local/share/goose", "AppData/Roaming/Block/goose/data")
        ],
        "zed": [
            f"{folder}/threads/threads.db"
            for folder in (".local/share/zed", "AppData/Local/Zed", "Library/Application Support/Zed")
        ],
        "kilo": [".local/share/kilo/kilo.db"],
        **{agent: [path.format("a")] for agent, path in LOGS.items()},
    }
    expected = {agent: sorted(write(home / path, "") for path in paths) for agent, paths in places.items()}
    found = {
        agent: sorted(log_format.locations({"HOME": str(home)})) for agent, log_format in agents.log_formats().items()
    }
    assert found == expected | {"chatgpt": [], "claude-ai": [], "generic": []}


def test_what_hooks_share_with_readers_is_light_to_import():
    shared = [f"{agent}.tools" for agent in ("gemini", "opencode", "cursor", "pi", "gptme")]
    shared += ["gemini.messages", "opencode.events", "cursor.messages", "pi.messages", "gptme.events"]
    shared += [f"{agent}.hooks" for agent in LOGS]
    script = "".join(f"import hardwon.agents.{name}\n" for name in shared) + "import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"orjson", "sqlite3", "hardwon.agents.logfile"} & set(loaded)
