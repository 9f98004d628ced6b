import json
import subprocess
import sys

import pytest

from tests.support.commands import hardwon, hardwon_json
from tests.support.stories import Story


def test_the_fixed_interface(database, project):
    story = Story(project).asks("add refunds").runs("make", "boom\x1b[31m", failed=True)
    imported = hardwon_json("import", story.save())
    assert (
        imported.items()
        >= {"sessions": 1, "prompts": 1, "tool_calls": 1, "failed_tool_calls": 1, "skipped": []}.items()
    )
    id = hardwon_json("remember", "Refunds need approval", "--kind", "Decision", "--tag", "Billing")["id"]
    [listed] = hardwon_json("list", "--kind", "decision", "--tag", "billing")["memories"]
    assert (listed["id"], listed["status"], listed["evidence"][0]["quote"]) == (id, "active", "Refunds need approval")
    hits = hardwon_json("search", "refunds", "--limit", 2)["hits"]
    assert hits[0].keys() >= {"id", "kind", "text", "session", "score"} and hits[0]["id"] == id
    call = hardwon_json("show", story.id)["events"][1]["id"]
    assert hardwon("show", call[:8], "--raw").stdout == "boom"
    assert id in hardwon_json("context")["text"]
    assert hardwon_json("stats", "--all-projects").items() >= {"sessions": 1, "prompts": 1, "tool_calls": 1}.items()
    hardwon_json("forget", id)
    assert hardwon_json("show", id, code=1)["error"]["code"] == "not_found"


def test_what_people_read(project):
    story = Story(project).asks("round totals in cart.py").edits("cart.py").says("Rounded \x07\x08 now.")
    for number in range(60):
        story.runs(f"echo {number}")
    assert "1 session, 1 prompt and 61 tool calls" in hardwon("import", story.save()).stdout
    id = hardwon("search", "round", "totals").stdout.split()[0]
    shown = {
        ("sessions",): "round totals in cart.py",
        ("show", story.id, "--page", "2"): "echo 59",
        ("timeline", id): "agent: Rounded",
        ("related", id): "file:cart.py",
        ("history", "cart.py"): "Asked: round totals",
        ("stats",): "Claude Code 1",
    }
    for arguments, expected in shown.items():
        output = hardwon(*arguments).stdout
        assert expected in output and "\x07" not in output


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["search"], 2, "QUERY"),
        (["search", "word", "--limt", "3"], 2, "--limt"),
        (["search", "word", "-n", "3"], 2, "--limit"),
        (["remember", "x", "--kind", "poem"], 2, "poem"),
        (["remember", "<private>all of it"], 1, "nothing to remember"),
        (["import", "missing.jsonl"], 1, "missing.jsonl"),
        (["list", "--project", "/no/such"], 1, "/no/such"),
    ],
)
def test_errors_name_their_cause_in_both_forms(arguments, code, cause):
    assert cause in hardwon_json(*arguments, code=code)["error"]["message"]
    done = hardwon(*arguments, code=code)
    assert cause in done.stderr and "Traceback" not in done.stderr and not done.stdout


def test_a_query_may_start_with_a_dash_and_json_may_come_first(project):
    hardwon("remember", "Never pass --no-verify")
    assert len(json.loads(hardwon("--json", "search", "--no-verify").stdout)["hits"]) == 1


def test_starting_loads_no_heavy_library():
    heavy = "{'numpy', 'onnxruntime', 'psycopg', 'mcp', 'httpx2', 'rich'}"
    code = f"import sys, hardwon.cli, hardwon.api, hardwon.hook.fallback; print({heavy} & set(sys.modules) or '')"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
