"""What one real client leaves half finished, another starts with."""

import json

import pytest

import hardwon
from tests.rig import clients

NEXT_ACTION = "Add a case for zero-rated goods to test_prices.py"
DEAD_END = "Integer division loses a cent"
THREAD = {
    "question": "Why is the total too low?",
    "hypotheses": [
        {"text": DEAD_END, "status": "ruled_out", "evidence": ["prices.py", "$ python -B test_prices.py"]},
        {"text": "The tax has the wrong sign", "evidence": ["h1"]},
    ],
}
HALF_DONE = [
    {"shell": "python -B test_prices.py"},
    {"mcp": "hardwon/task", "input": {"title": "Repair VAT", "state": "active", "next_action": NEXT_ACTION}},
    {"mcp": "hardwon/thread", "input": THREAD},
    {"text": "Stopping here."},
]


def run(agent, *arguments):
    if agent == "codex":
        return clients.codex(*arguments)
    return clients.claude_code(*arguments, allow="Bash,mcp__hardwon")


@pytest.mark.parametrize(("first", "second"), [("claude-code", "codex"), ("codex", "claude-code")])
def test_another_agents_first_request_holds_the_next_action_and_the_dead_end(set_up, shop, first, second):
    set_up(first, second)
    run(first, shop, "Look into the totals", HALF_DONE)
    with hardwon.open() as memory:
        [task], [thread] = memory.tasks(), memory.threads()
        assert (task.agent, thread.agent) == (first, first)
        assert [ground.kind for ground in thread.hypotheses[0].evidence] == ["file", "event"]
    told = run(second, shop, "Carry on").sent()
    assert f"Next: {NEXT_ACTION}" in told
    assert f"Ruled out (h1): {DEAD_END}" in told


STEP = "Check the refunds"
PLAN = {"plan": [{"step": STEP, "status": "pending"}]}


def test_claude_codes_own_tasks_reach_codex(set_up, shop):
    set_up("claude-code", "codex")
    steps = [{"tool": "TaskCreate", "input": {"subject": title, "description": "-"}} for title in ("Fix VAT", STEP)]
    steps += [{"tool": "TaskUpdate", "input": {"taskId": "1", "status": "completed"}}]
    settings = json.dumps({"env": {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}})
    clients.claude_code(shop, "Plan the work", steps, arguments=["--settings", settings])
    told = clients.codex(shop, "Carry on").sent()
    assert f"Still to do: {STEP}" in told and "Fix VAT" not in told


@pytest.mark.parametrize(
    ("model", "step"),
    [
        pytest.param("gpt-5.5", {"tool": "update_plan", "input": PLAN}, marks=pytest.mark.full, id="direct"),
        pytest.param(None, {"tool": "exec", "input": f"await tools.update_plan({json.dumps(PLAN)});"}, id="scripted"),
    ],
)
def test_codexs_own_plan_reaches_claude_code(set_up, shop, model, step):
    set_up("claude-code", "codex")
    clients.codex(shop, "Plan the work", [step], model=model, arguments=["-c", "tools.update_plan.enabled=true"])
    assert f"Still to do: {STEP}" in clients.claude_code(shop, "Carry on").sent()
