"""Other people's published logs, against counts that a separate script made."""

import csv

from tests.support.commands import hardwon_json
from tests.support.logs import Reading, assert_resumes, claims

COLUMNS = ("sessions", "prompts", "calls", "failed")
# Where our definitions differ from that script's: part of a file's name, the column, and how many more we find.
DIFFERENCES = [
    ("03a1382e-ecd5", "prompts", 4),  # typed in the same record as a tool result
    ("019d7d08-46c9", "failed", 2),  # `spawn_agent` calls that failed
    ("cdb14b05", "failed", 1),  # denied by the user, which Gemini logs as cancelled
    (".aider.chat", "prompts", -4),  # `####` headings inside replies
]


def counted(real_logs):
    with (real_logs / "counts.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            expected = {column: int(row[column]) for column in COLUMNS if row[column]}
            for name, column, more in DIFFERENCES:
                if name in row["file"]:
                    expected[column] += more
            yield real_logs / row["file"], row["agent"], expected


def test_every_log_gives_its_counts(real_logs):
    files = list(counted(real_logs))
    assert len(files) == 232
    for path, agent, expected in files:
        reading = Reading(path)
        found = {
            "sessions": len(reading.sessions),
            "prompts": sum(one.kind == "prompt" and not (one.rejects or one.headless) for one in reading.events),
            "calls": len(reading.calls) + sum(len(event.polls) for event in reading.events),
            "failed": sum(call.status in ("failed", "rejected") for call in reading.calls),
        }
        assert (reading.format, {column: found[column] for column in expected}) == (agent, expected), path
        assert agent == "chatgpt" or all(session.folder for session in reading.sessions.values()), path


def test_logs_read_on_from_a_cut_give_the_events_of_one_pass(real_logs, tmp_path):
    for path, agent, _ in list(counted(real_logs))[::3]:
        if agent in ("claude-code", "codex", "pi"):
            assert_resumes(path, tmp_path, cuts=[path.stat().st_size * 2 // 3])


def test_another_projects_fixtures_import_whole(real_logs):
    found = hardwon_json("import", *real_logs.glob("*/synthetic"))
    assert [found[name] for name in ("sessions", "prompts", "tool_calls", "failed_tool_calls")] == [8, 11, 8, 1]
    assert found["skipped"] == []


def test_the_files_that_describe_the_logs_are_not_taken_for_logs(real_logs):
    assert [claims(real_logs / name) for name in ("counts.csv", "SOURCES.md", "prompt_labels.jsonl")] == [[]] * 3
