"""Rules from public agent instruction files: how many become gates that work, with no model and with one.

    python -m benchmarks.rules [SET...]                   with no model; the sets are open, aside and later
    python -m benchmarks.rules --request FILE             writes what a model is asked about the rest
    python -m benchmarks.rules --answer FILE              scores its answer too
    python -m benchmarks.rules --histories FOLDER...      plants the gates in real histories

Each rule of rules.jsonl is remembered in a project of its own, and its calls are sent to the hook as Claude Code's.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path

import hardwon
from benchmarks import bench
from benchmarks.gates import portion
from hardwon.gates import replay
from hardwon.gates import state as gate_state
from hardwon.gates.queries import GateQueries
from tests.support.gates import Agent

RULES = [json.loads(line) for line in Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()]


def answer_to(call, project, session):
    """What the agent is told: "ask", "stop" or nothing."""
    call, agent = {"run": call} if isinstance(call, str) else call, Agent(project, session=session)
    agent.fields["permission_mode"] = "default"
    subprocess.run(
        ["git", "-C", project, "symbolic-ref", "HEAD", f"refs/heads/{call.get('branch', 'feature')}"], check=True
    )
    if "after" in call:
        agent.ran(tool="Write", file_path=str(project / call.get("edited", "src/app.ts")), content="x\n")
        for command in call["after"]:
            agent.ran(command)
    if call.get("finish"):
        return "stop" if agent.send("Stop", stop_hook_active=False).get("decision") == "block" else ""
    if "run" in call:
        decision = agent.decision(call["run"])
    else:
        path = str(project / Path(call.get("write") or call["read"]).expanduser())
        given = {"tool": "Write", "content": call["text"]} if "write" in call else {"tool": "Read"}
        decision = agent.decision(file_path=path, **given)
    return {"deny": "stop", "ask": "ask"}.get(decision, "")


def score(rule, project):
    broken = [answer_to(call, project, f"{project.name}-b{number}") for number, call in enumerate(rule["breaks"])]
    kept = [answer_to(call, project, f"{project.name}-k{number}") for number, call in enumerate(rule["keeps"])]
    return "look-alike" if any(kept) else "works" if set(broken) == {rule["answer"]} else "misses"


def report(title, results, share):
    for name in dict.fromkeys(rule["set"] for rule, _ in results):
        own = Counter(result for rule, result in results if rule["set"] == name)
        met = own["works"] >= own.total() * share and not own["look-alike"]
        figure = f"{portion(own['works'], own.total())}; {own['look-alike']} stop a look-alike"
        bench.show(f"{title}, set {name}", figure, target=f"{share:.0%}, and none", met=met)


def plain_words(rules, request, answer):
    with bench.scratch() as folder, hardwon.open() as memory:
        results, requests, answers = [], [], json.loads(answer.read_text("utf-8")) if answer else []
        for rule in rules:
            project = bench.new_project(folder, f"p{RULES.index(rule)}")
            subprocess.run(["git", "init", "-q", project], check=True)
            stored = memory.remember(rule["rule"], project=project)
            alone = translated = score(rule, project) if stored.gate and stored.gate.understood else "advice"
            if alone != "works":
                print(f"  {alone}: {rule['rule']}  ->  {stored.gate.understood if stored.gate else 'a fact'}")
            if alone == "advice" and stored.gate:
                requests.append(memory.translate_rules(project=project).request)
                # An id comes from the project's folder, so a request has the rule's number in its place.
                requests[-1] = requests[-1].replace(stored.id, project.name)
                given = [{**one, "id": stored.id} for one in answers if one["id"] == project.name]
                done = memory.translate_rules(answer=json.dumps(given), project=project)
                if done.offers:
                    memory.accept_offers(project=project)
                    translated = score(rule, project)
                if answer and translated != "works":
                    print(f"    translated: {translated} {[one.reason for one in done.untranslated]}")
            results.append((rule, alone, translated))
    report("Rules that work with no model", [(rule, alone) for rule, alone, _ in results], 0.75)
    if answer:
        report("Rules that work with a model", [(rule, translated) for rule, _, translated in results], 0.95)
    if request:
        instructions = requests[0].partition("\n\nGive the answer to")[0]
        request.write_text("\n".join([instructions, "", *(one.splitlines()[-1] for one in requests)]), "utf-8")


def histories(rules, folders, hits):
    """Which of the calls that are stopped keep their rule is for a reader to say, so they are written to `hits`."""
    with bench.scratch() as folder, hardwon.open() as memory:
        memory.import_logs(folders)
        ids = {memory.remember(rule["rule"], is_global=True, project=folder).id for rule in rules}
        gates = [gate_state.gate_of(row) for row in GateQueries(memory.store).active() if row["memory"] in ids]
        calls = GateQueries(memory.store).calls("", float("inf"), 2**31)
        met = list(replay.hits(gates, calls))
    with hits.open("w", encoding="utf-8") as file:
        for row, hit in met:
            entry = {"rule": hit.gate.rule, "call": row["id"], "subject": hit.subject, "found": hit.found}
            print(json.dumps(entry, ensure_ascii=False), file=file)
    planted = sum(bool(gate.form.patterns) for gate in gates)
    bench.show(
        f"Calls that any of {planted} planted gates meets", portion(len({row["id"] for row, _ in met}), len(calls))
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--request", type=Path)
    parser.add_argument("--answer", type=Path)
    parser.add_argument("--histories", type=Path, nargs="+")
    parser.add_argument("--hits", type=Path, default=Path("hits.jsonl"))
    given = parser.parse_args()
    chosen = [rule for rule in RULES if rule["set"] in given.sets or not given.sets]
    if given.histories:
        histories(chosen, [folder.resolve() for folder in given.histories], given.hits)
    else:
        plain_words(chosen, given.request, given.answer)
