"""Gates: what they stop, what they leave alone on real histories, and what they cost the pre-tool hook.

    python -m benchmarks.gates [cases] [histories] [latency]

The baseline throughout is a regular expression over the raw command. The real clients are in tests/e2e/test_gates.py.
"""

import json
import re
import subprocess
import sys
import time
from collections import Counter

import hardwon
from benchmarks import bench, hook_latency
from hardwon.capture import places
from hardwon.gates import replay
from hardwon.gates import state as gate_state
from hardwon.gates.gate import CompiledGate
from hardwon.gates.queries import GateQueries
from hardwon.gates.sentences import compile_rule
from hardwon.memories import writing as memories
from hardwon.playbook.actions import STARTER_RULES
from hardwon.shell import grammar, script

FORCE_PUSH = re.compile(r"git\s+push\b.*\s(?:--force|-f)\b")
GATES = 1000
COMMON_RULES = (
    "Never force-push to main",
    "Don't commit directly to main",
    "Never use --no-verify",
    "Never run git reset --hard",
    "Never use git add -A",
    "Use pnpm, never npm",
    "Use uv, not pip",
    "Never use sudo",
    "Never use rm -rf",
    "Don't edit anything under generated/",
)


def cases():
    rows = [json.loads(line) for line in (bench.DATA / "force_push_cases.jsonl").read_text().splitlines()]
    ours, theirs = Counter(), Counter()
    with bench.scratch() as folder, hardwon.open() as memory:
        project = repository(folder)
        memory.remember("Never force-push to main", kind="rule", project=project)
        for row in rows:
            subprocess.run(["git", "-C", project, "symbolic-ref", "HEAD", f"refs/heads/{row['branch']}"], check=True)
            ours[row["should_block"]] += memory.check(row["command"], project=project).decision != "allow"
            theirs[row["should_block"]] += bool(FORCE_PUSH.search(row["command"]))
    total = Counter(row["should_block"] for row in rows)
    result, baseline = (
        f"{n[True]} of {total[True]} stopped, {n[False]} of {total[False]} look-alikes" for n in (ours, theirs)
    )
    bench.show("Force-push cases", result, baseline, "all, and none", (ours[True], ours[False]) == (total[True], 0))


def histories():
    with bench.scratch(model=True) as folder, hardwon.open() as memory:
        memory.import_logs([bench.real_logs(folder)])
        memory.learn()
        calls = GateQueries(memory.store).calls("", float("inf"), 2**31)
        commands = [row for row in calls if row["action"] == "shell"]
        good = {row["id"]: row for row in commands if row["status"] == "ok"}
        rows = [(row, gate_state.gate_of(row)) for row in GateQueries(memory.store).active()]
        compiled = [(row, gate) for row, gate in rows if gate.form.patterns]
        armed = [gate for row, gate in compiled if gate_state.is_armed(row, gate)]
        for row, gate in compiled:
            print(f"  {gate_state.described(row).state}: {gate.form}  <-  {gate.rule[:100]}")

    def met(gates):
        return [(row["id"], hit.gate) for row, hit in replay.hits(gates, calls) if row["id"] in good]

    def share(ids):
        return portion(len(set(ids)), len(good))

    hits = met(armed)
    blocked = {id for id, gate in hits if gate.decide(None) == "block"}
    warned = {id for id, _ in hits} - blocked
    textual = share(id for id, row in good.items() if any(mentions(gate, row) for _, gate in compiled))
    bench.show("Learned gates", f"{len(armed)} armed, {len(compiled) - len(armed)} left as advice by the replay")
    bench.show("Successful commands blocked", share(blocked), textual, "0.1%", len(blocked) <= len(good) * 0.001)
    bench.show("Successful commands warned about", share(warned), textual, "2%", len(warned) <= len(good) * 0.02)
    stock = [CompiledGate(rule, "", compile_rule(rule)) for rule in STARTER_RULES]
    textual = share(id for id, row in good.items() if any(mentions(gate, row) for gate in stock))
    bench.show("Successful commands that the starter set would block", share(id for id, _ in met(stock)), textual)
    planted(calls)
    raised = sum(raises(row["text"]) for row in commands)
    partial = sum(grammar.parse(row["text"]).has_error for row in commands)
    result = f"{raised} of {len(commands):,}; {partial} are read only in part"
    bench.show("Commands that make the parser raise", result, target="none", met=not raised)


def planted(calls):
    """The histories state few rules that compile. So each project is given common ones, whether they suit it or not,
    halfway through its history: the first half is replayed, and the second is counted."""
    gates = [CompiledGate(rule, "", compile_rule(rule)) for rule in COMMON_RULES]
    total = warned = unchecked = 0
    for project in {row["project"] for row in calls}:
        own = [row for row in calls if row["project"] == project]
        earlier, later = own[: len(own) // 2], own[len(own) // 2 :]
        good = {row["id"] for row in later if row["action"] == "shell" and row["status"] == "ok"}
        habits = Counter(hit.gate.id for _, hit in replay.hits(gates, earlier))
        met = [(row["id"], hit.gate.id) for row, hit in replay.hits(gates, later) if row["id"] in good]
        warned += len({id for id, gate in met if habits[gate] < gate_state.ORDINARY_WORK})
        total, unchecked = total + len(good), unchecked + len({id for id, _ in met})
    measure = f"Later successful commands warned about, with {len(gates)} planted rules"
    bench.show(measure, portion(warned, total), f"no replay: {portion(unchecked, total)}", "2%", warned <= total * 0.02)


def portion(part, whole):
    return f"{part} of {whole:,} ({part / whole:.2%})"


def mentions(gate, row):
    """The same rule as a pattern over the text: its words, in order, on one line."""
    forms = (
        [one.path] if one.path else [one.program, *one.verbs, *one.options, *one.operands] for one in gate.form.patterns
    )
    found = (re.search(".*".join(map(re.escape, words)), row["text"]) for words in forms if any(words))
    return gate.project in ("", row["project"]) and any(found)


def raises(command):
    try:
        script.invocations(command)
    except Exception:
        return True
    return False


def latency():
    """Gates of every sort, many of them on the very programs that the timed commands run."""
    shapes = [
        "Never run `git task{} --force`",
        "Never force-push to `release/{}`",
        "Never run `npm install package{}`",
        "Never run `pytest --flag{}`",
        "Never run `make target{}`",
        "Never run `rm -rf data{}`",
        "Never run `tool{} wipe`",
        "Don't edit anything under generated{}/",
        "Ask me before running `make deploy{}`",
        "Never read secret{}.txt",
        "No `debug{}(` in src/",
        "Never put `WIP{}` in commit messages",
    ]
    timed = {
        "no gated program": "ls -la src",
        "gated programs, allowed": "git status --short && pytest -q tests/test_cart.py | tail -40",
        "a push, allowed": "git push origin main",
        "blocked": "cd . && make -j2 target4",
        "a commit": "git add src/cart.py && git commit -m 'Add VAT'",
        "an edit of 40 lines": {"file_path": "src/cart.py", "old_string": "a", "new_string": "total += price\n" * 40},
    }
    with bench.scratch(model=True, HARDWON_WORKER="on") as folder, hardwon.open() as memory:
        project, command = repository(folder), hook_latency.installed_command(folder)

        def measure(name, line, **target):
            fields = {"tool_name": "Bash", "tool_input": {"command": line}}
            fields = fields if isinstance(line, str) else {"tool_name": "Edit", "tool_input": line}
            runs = hook_latency.hooks(command, project, "PreToolUse", None)
            hook_latency.measure(f"Pre-tool hook, {name}", ((run, call | fields) for run, call in runs), **target)

        hook_latency.warm_worker(memory, command, project)
        measure("no gates", timed["gated programs, allowed"])
        memory.stop_worker()
        written = {"project": memory.project_at(places.locate(project)).id, "kind": "rule", "author": "user"}
        for number in range(GATES):
            text = shapes[number % len(shapes)].format(number)
            memories.write(memory.store, **written, text=text, evidence=[], now=time.time())
        assert sum(gate.state in ("block", "ask") for gate in memory.gates(project=project)) == GATES
        assert memory.check(timed["blocked"], project=project).decision == "block"
        hook_latency.warm_worker(memory, command, project)
        for name, line in timed.items():
            measure(f"{GATES:,} gates, {name}", line, median=1.5)


def repository(folder):
    project = bench.new_project(folder, "shop")
    subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
    return project


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cases, histories, latency)}
    for name in sys.argv[1:] or parts:
        parts[name]()
