"""All that Hardwon adds to an agent's context in a session of 10 prompts and 100 tool calls.

    python -m benchmarks.token_cost [SESSIONS] [--show]

The store is filled from the older part of each project's real logs. The newer part is cut into sessions of exactly
that size, which are played through the real hook and worker as Claude Code's. The cost is the MCP server's tool
definitions and instructions, as a client gets them, and every word that a hook gave the model. A digest takes the
place of a longer output, so it is not a cost. Tokens are bytes / 4. `--show` prints what was injected.
"""

import json
import statistics
import subprocess
import sys
import uuid
from collections import Counter, defaultdict

import anyio
from mcp import Client, StdioServerParameters, stdio_client

import hardwon
from benchmarks import bench
from hardwon import agents
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Event
from hardwon.text.plain import estimate_tokens, one_line

PROMPTS, CALLS, TARGET = 10, 100, 4000
HELD_BACK = 0.4  # of each project's logs


def split(logs):
    """The logs that fill the store, and the later events of each folder."""
    earlier, later = [], defaultdict(list)
    for agent in ("claude-code", "codex"):
        format = agents.log_formats()[agent]
        for project in sorted((logs / agent).iterdir()):
            read = {
                path: [item for item in format.read(LogFile(path)) if isinstance(item, Event) and not item.subagent]
                for path in sorted(project.rglob("*.jsonl"))
            }
            paths = sorted((path for path in read if read[path]), key=lambda path: read[path][0].at)
            cut = len(paths) - int(len(paths) * HELD_BACK)
            earlier += paths[:cut]
            for path in paths[cut:]:
                later[read[path][0].session.folder] += read[path]
    return earlier, later


def sessions(events):
    """Runs of consecutive events. Once a run has all its prompts or all its calls, further ones are passed over."""
    run, counts = [], Counter()
    for event in events:
        kind = "prompt" if event.kind == "request" else event.kind
        if kind == "reply":
            run.append(event)
        elif counts[kind] < (PROMPTS if kind == "prompt" else CALLS):
            run.append(event)
            counts[kind] += 1
        if counts.total() == PROMPTS + CALLS:
            yield run
            run, counts = [], Counter()


def payloads(run):
    yield {"hook_event_name": "SessionStart", "source": "startup"}
    for event, following in zip(run, [*run[1:], None], strict=True):
        if event.kind == "reply":
            if not following or following.kind in ("prompt", "request"):
                yield {"hook_event_name": "Stop", "last_assistant_message": event.text}
            continue
        if not (call := event.call):
            yield {"hook_event_name": "UserPromptSubmit", "prompt": event.text}
            continue
        if call.action == "shell":
            tool, given = "Bash", {"command": call.subject}
        elif call.action in ("edit", "read") and call.files:
            tool, given = call.action.title(), {"file_path": call.files[0]}
        else:
            tool, given = call.tool, dict(call.input)
        asked = {"tool_name": tool, "tool_input": given, "tool_use_id": uuid.uuid4().hex}
        yield {"hook_event_name": "PreToolUse", **asked}
        if call.status == "failed":
            yield {"hook_event_name": "PostToolUseFailure", **asked, "error": f"Exit code 1\n{call.output}"}
        else:
            yield {"hook_event_name": "PostToolUse", **asked, "tool_response": {"stdout": call.output}}
    yield {"hook_event_name": "SessionEnd"}


def play(folder, run):
    """Tokens by hook event."""
    session, costs = {"session_id": str(uuid.uuid4()), "cwd": folder}, Counter()
    for payload in payloads(run):
        command = [bench.BIN / "hardwon-hook", "claude-code"]
        answer = subprocess.run(command, input=json.dumps(session | payload).encode(), capture_output=True).stdout
        specific = json.loads(answer or "{}").get("hookSpecificOutput", {})
        if told := specific.get("additionalContext") or specific.get("permissionDecisionReason"):
            costs[payload["hook_event_name"]] += estimate_tokens(told)
            if "--show" in sys.argv:
                cause = one_line(str(payload.get("prompt") or payload.get("tool_input") or folder), 300)
                print(f"\n>>> {payload['hook_event_name']}: {cause}\n{told}")
    return costs


async def fixed_cost():
    server = StdioServerParameters(command=str(bench.BIN / "hardwon"), args=["mcp"])
    async with Client(stdio_client(server)) as client:
        tools = [
            {"name": f"mcp__hardwon__{tool.name}", "description": tool.description, "input_schema": tool.input_schema}
            for tool in (await client.list_tools()).tools
        ]
        return estimate_tokens(json.dumps(tools)), estimate_tokens(client.instructions)


def main():
    most = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 1000)
    with bench.scratch(model=True, HARDWON_WORKER="on") as folder, hardwon.open() as memory:
        definitions, instructions = anyio.run(fixed_cost)
        earlier, later = split(bench.real_logs(folder))
        memory.import_logs(earlier)
        memory.learn()
        memory.start_worker()
        runs = [(turn, where, run) for where, events in later.items() for turn, run in enumerate(sessions(events))]
        costs = [play(where, run) for _, where, run in sorted(runs, key=lambda one: one[0])[:most]]
    bench.show("Tool definitions, and server instructions", f"{definitions} and {instructions} tokens")
    for name in sorted({name for cost in costs for name in cost}):
        each = [cost[name] for cost in costs]
        bench.show(f"Injected at {name}", f"median {statistics.median(each):,.0f}, worst {max(each):,} tokens")
    totals = [definitions + instructions + cost.total() for cost in costs]
    bench.show(
        f"Whole cost of {PROMPTS} prompts and {CALLS} calls, in {len(totals)} sessions",
        f"median {statistics.median(totals):,.0f}, worst {max(totals):,} tokens",
        target=f"under {TARGET:,}",
        met=max(totals) < TARGET,
    )


if __name__ == "__main__":
    main()
