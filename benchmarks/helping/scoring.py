"""Compares the arms, over the tasks that were played to the end in both."""

import json
import random
import statistics
from dataclasses import dataclass

from benchmarks import bench
from hardwon.text.plain import estimate_tokens

Z = 1.96
RESAMPLES = 5000
_FOR_THE_MODEL = ("additionalContext", "additional_context", "permissionDecisionReason", "reason")


@dataclass(frozen=True)
class Pair:
    name: str
    kind: str
    faults: tuple  # without Hardwon and with it; None where the work was right
    told: int  # tokens from hooks
    asked: int  # tokens from `hardwon` commands


def wilson(right, count):
    middle, spread = right + Z**2 / 2, Z * (right * (count - right) / count + Z**2 / 4) ** 0.5
    return max(0.0, (middle - spread) / (count + Z**2)), (middle + spread) / (count + Z**2)


def failures_gone(pairs):
    """Net of any new failures. None if there were none to remove."""
    before, after = (sum(pair.faults[arm] is not None for pair in pairs) for arm in (0, 1))
    return 1 - after / before if before else None


def resampled(pairs):
    chance = random.Random(0)
    shares = [failures_gone(chance.choices(pairs, k=len(pairs))) for _ in range(RESAMPLES)]
    cuts = statistics.quantiles([share for share in shares if share is not None], n=40)
    return cuts[0], cuts[-1]


def tokens_told(log):
    """Of what hooks printed, the parts that reach the model. Some agents' hooks answer in plain text."""
    texts = []
    for line in log.split("\n"):
        if line.startswith("{"):
            answer = json.loads(line)
            texts += [(answer | answer.get("hookSpecificOutput", {})).get(key) for key in _FOR_THE_MODEL]
        else:
            texts.append(line)
    return sum(map(estimate_tokens, filter(None, texts)))


def judge(trials):
    ended = {(trial.task.name, trial.arm): trial for trial in trials if (trial.private / "ended").exists()}
    pairs = []
    for task in sorted({trial.task for trial in trials}, key=lambda task: (task.kind, task.name)):
        without, helped = ended.get((task.name, "without")), ended.get((task.name, "with"))
        if without and helped:
            faults = tuple(task.fault(trial.folder, trial.read("started.log")) for trial in (without, helped))
            told, asked = tokens_told(helped.read("told.log")), estimate_tokens(helped.read("asked.log"))
            pairs.append(Pair(task.name, task.kind, faults, told, asked))
    return pairs


def show_shares(title, pairs):
    for arm, name in enumerate(("without", "with")):
        right = sum(pair.faults[arm] is None for pair in pairs)
        low, high = wilson(right, len(pairs))
        result = f"{right} of {len(pairs)}, {right / len(pairs):.0%} (95%: {low:.0%} to {high:.0%})"
        bench.show(f"{title}, right the first time {name} Hardwon", result)


def report(trials):
    if waiting := [trial.id for trial in trials if not (trial.private / "ended").exists()]:
        print(f"Not played to the end, so their tasks are left out: {' '.join(waiting)}")
    if not (pairs := judge(trials)):
        raise SystemExit("No task has been played in both arms.")
    print(f"{'task':20}{'kind':12}{'without':9}{'with':7}tokens")
    for pair in pairs:
        without, helped = ("wrong" if fault else "right" for fault in pair.faults)
        row = f"{pair.name:20}{pair.kind:12}{without:9}{helped:7}{pair.told + pair.asked:6}  {pair.faults[1] or ''}"
        print(row[:120].rstrip())
    if silent := [pair.name for pair in pairs if not pair.told]:
        print(f"No hook said anything in these, so the agent may not have run its hooks: {' '.join(silent)}")
    show_shares("All tasks", pairs)
    if needing := [pair for pair in pairs if pair.kind != "nothing"]:
        show_shares("Tasks that need the history", needing)
    if (gone := failures_gone(pairs)) is not None:
        low, high = resampled(pairs)
        bench.show("Failures gone", f"{gone:.0%} (95%: {low:.0%} to {high:.0%})", target="50%", met=gone >= 0.5)
    if plain := [pair for pair in pairs if pair.kind == "nothing"]:
        harmed = sum(pair.faults[0] is None and pair.faults[1] is not None for pair in plain)
        result = f"{harmed} of {len(plain)} went wrong only with Hardwon"
        bench.show("Harm on tasks that need nothing", result, target="none", met=not harmed)
    totals, asked = [pair.told + pair.asked for pair in pairs], sum(pair.asked for pair in pairs)
    result = f"median {statistics.median(totals):,.0f}, worst {max(totals):,}"
    bench.show("Tokens added to a task", f"{result}; {asked:,} of {sum(totals):,} in all came from `hardwon` commands")
