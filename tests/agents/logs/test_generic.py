import re

import pytest

from hardwon import agents
from tests.support.logs import Reading, write
from tests.support.outside import ROOT

BASE = {"agent": "My-Agent", "session": 7, "kind": "prompt", "text": "yes"}


def test_the_documented_example_reads_as_it_says(tmp_path):
    (example,) = re.findall(r"```jsonl\n(.*?)```", (ROOT / "docs/interfaces.md").read_text("utf-8"), re.DOTALL)
    reading = Reading(write(tmp_path / "events.jsonl", example))
    assert reading.story == [
        ("prompt", "Fix add()."),
        ("shell", "pytest -q", "failed"),
        ("edit", "calc.py", "ok"),
        ("reply", "Fixed."),
    ]
    assert {(ref.agent, ref.id, ref.folder) for ref in reading.refs} == {("my-agent", "run-1", "/srv/shop")}


def test_it_is_a_format_and_not_an_agent():
    assert agents.log_formats().keys() - agents.AGENTS.keys() == {"generic"}


def test_an_id_names_one_event_of_one_session(tmp_path):
    named = BASE | {"id": "a-long-id-that-looks-unique"}
    reading = Reading(write(tmp_path / "e.jsonl", [BASE, BASE, named, named, named | {"session": "8"}]))
    assert [(event.session.agent, event.session.id) for event in reading.events] == [("my-agent", id) for id in "7778"]


def test_a_whole_number_can_have_a_point(tmp_path):
    reading = Reading(write(tmp_path / "e.jsonl", [BASE | {"session": 7.0, "kind": "tool", "exit_code": 2.0}]))
    assert (reading.session.id, repr(reading.calls[0].exit_code)) == ("7", "2")


def test_a_subagents_prompt_is_a_request(tmp_path):
    assert Reading(write(tmp_path / "e.jsonl", [BASE | {"subagent": "a1"}])).story == [("request", "yes")]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"agent": "../x"}, "`agent` must be up to 40 letters"),
        ({"session": None}, "`session` is missing"),
        ({"kind": "user"}, "`kind` must be one of: prompt, request, reply, tool"),
        ({"text": ["yes"]}, "`text` must be text"),
        ({"time": "01/02/2026"}, "`time` must be ISO 8601"),
        ({"kind": "tool", "status": "done"}, "`status` must be one of"),
        ({"kind": "tool", "exit_code": "1"}, "`exit_code` must be a whole number"),
        ({"kind": "tool", "files": "a.py"}, "`files` must be a list"),
    ],
)
def test_a_wrong_record_is_refused_with_its_line_and_cause(tmp_path, change, problem):
    reading = Reading(write(tmp_path / "e.jsonl", [BASE, BASE | change, BASE]))
    assert len(reading.events) == 2
    assert [each.startswith(f"line 2: {problem}") for each in reading.problems] == [True]
