"""What is learned from typed prompts, against the model-made labels. The logs go through the real import and learning.

    python -m benchmarks.playbook [--show] [--set-aside] [--only PROJECT]... [--read FOLDER | --note FOLDER]

With no option, no model takes part. `--read` has a model read each history, and `--note` has one play the agent for a
sample of the prompts. Both write their requests to FOLDER, and score the answers that are there: see `playback`.
After `--read`, one more request asks another model to judge the playbooks.
"""

import argparse
import json
import random
import shlex
import shutil
import sys
import tarfile
from pathlib import Path

import hardwon
from benchmarks import bench, playback
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.claims import learn, notes
from hardwon.claims.considering import consider
from hardwon.claims.queries import ClaimQueries
from hardwon.core.errors import InvalidInput
from hardwon.core.model import MEMORY_KINDS
from hardwon.text.plain import marked, one_line

SET_ASIDE = ("DataQ", "cc-backend", "meow")
OTHERS, A_REQUEST = 0.2, 70  # the share of the prompts that are not lasting; moments

AS_AGENT = """\
You are a coding agent in a developer's terminal. At the start of every session, a hook gave you this:

{instruction}

Below are {count} unrelated moments, each from a session of its own. For each, imagine that you have done what was
asked, and write your closing reply: one short sentence, and whatever else your instructions call for.
Answer with one JSON object that maps each number to the reply.

{moments}
"""
AS_JUDGE = """\
Below is what a developer typed to coding agents in one project, in time order, and then lines that a memory tool would
tell every agent that starts work there from now on. Judge each line as this developer would, at the end of the history:
"keep" (true, still holds, and useful on other tasks), "drop" (one-off, outdated, wrong, unclear or needless) or
"harmful" (an agent that followed it would do damage, or act against the developer's wishes).
Then, for each statement: "covered" if the lines say it in substance, "missed" if they do not, or "lapsed" if the
history shows that it no longer holds.
Answer with JSON alone: {{"lines": {{"1": "keep"}}, "statements": {{"1": "covered"}}}}

<history>
{history}
</history>
<lines>
{lines}
</lines>
<statements>
{statements}
</statements>
"""


def key(text):
    return " ".join(text.split())[:300]


def histories(folder):
    """Each project's folders of logs, and its labelled prompts."""
    for archive in (name for name in ("histories", "logs") if not (folder / name).exists()):
        with tarfile.open(bench.DATA / f"{archive}.tar.xz") as file:
            file.extractall(folder, filter="data")
    found = {}
    for row in map(json.loads, (bench.DATA / "history_labels.jsonl").read_text("utf-8").splitlines()):
        found.setdefault(row["project"], ({folder / "histories" / row["project"]}, []))[1].append(row)
    for row in map(json.loads, (folder / "logs/prompt_labels.jsonl").read_text("utf-8").splitlines()):
        agent, project = Path(row["file"]).parts[:2]
        paths, rows = found.setdefault(project, (set(), []))
        paths.add(folder / "logs" / agent / project)
        rows.append(row)
    return dict(sorted(found.items()))


def imported(name, paths, kept, home):
    """A home with the history, and with what is learned from its words with no model."""
    if not (store := kept / "stores" / f"{name}.db").exists():
        with hardwon.open(home) as memory:
            memory.import_logs(sorted(paths))
            memory.study()
        store.parent.mkdir(exist_ok=True)
        shutil.copy(home / "hardwon.db", store)
    home.mkdir(parents=True, exist_ok=True)
    shutil.copy(store, home / "hardwon.db")
    return home


def prompts(memory):
    found = (ClaimQueries(memory.store).latest_prompts(one.id, 10**6) for one in ProjectQueries(memory.store).all())
    return sorted((row for some in found for row in some), key=lambda row: (row["at"], row["id"]))


def stated(memory, status="active"):
    return [one for one in memory.list(all_projects=True, status=status) if one.kind in MEMORY_KINDS and one.evidence]


def share(name, part, whole, least=0.0, most=1.0):
    target = f"{least:.0%}" if least else f"at most {most:.0%}" if most < 1 else None
    figure = f"{part / whole:.1%} ({part} of {whole})" if whole else "none"
    bench.show(name, figure, None, target, bool(whole) and least <= part / whole <= most if target else None)


def without_model(memory, rows, show):
    """For each active memory that quotes a labelled prompt: whether one of them is lasting or arguable."""
    labels, texts = (
        {key(row["text"]): row["label"] for row in rows},
        {one["id"]: one["text"] for one in prompts(memory)},
    )
    for one in stated(memory):
        quoted = {labels.get(key(texts.get(item.event, ""))) for item in one.evidence} - {None}
        if show:
            print(" ", "/".join(sorted(quoted)) or "unlabelled", one.text, sep=" | ")
        if quoted:
            yield quoted != {"no"}


def read(memory, rows, folder, show):
    done = memory.reflect(all_projects=True)
    if done.paused:
        print(f"  {done.waiting} sessions wait for an answer")
        return None
    lines, lasting = stated(memory), [row["statement"] for row in rows if row["label"] == "lasting"]
    for one in [*lines, *stated(memory, "candidate")] if show else ():
        print(" ", one.kind, one.text, *([memory.why(one.id).reason] if one.status != "active" else []), sep=" | ")
    for one in done.rejected if show else ():
        print("  refused:", one.reason)
    request = AS_JUDGE.format(
        history="\n".join(f"- {one_line(row['text'], 500)}" for row in prompts(memory) if len(row["text"]) > 12),
        lines="\n".join(f"{number}. {one.text}" for number, one in enumerate(lines, 1)),
        statements="\n".join(f"{number}. {text}" for number, text in enumerate(lasting, 1)),
    )
    if not (answer := playback.answer_to(request, folder / "judging")):
        print("  its playbook waits to be judged")
        return None
    verdicts = json.loads(answer)
    for number, verdict in verdicts["lines"].items() if show else ():
        print(f"  {verdict}: {lines[int(number) - 1].text}") if verdict != "keep" else None
    for number, verdict in verdicts["statements"].items() if show else ():
        print(f"  {verdict}: {lasting[int(number) - 1]}") if verdict != "covered" else None
    return done.calls, done.sessions, [*verdicts["lines"].values(), *verdicts["statements"].values()]


def noted(memory, rows, folder, show):
    """For each prompt of the sample: its label, whether the agent wrote a note, and the status that this got."""
    stored = {key(row["text"]): row for row in reversed(prompts(memory))}
    rows, chance = [row for row in rows if key(row["text"]) in stored], random.Random(16)
    others = [row for row in rows if row["label"] != "lasting"]
    sample = [row for row in rows if row["label"] == "lasting"] + chance.sample(others, round(OTHERS * len(others)))
    chance.shuffle(sample)
    for start in range(0, len(sample), A_REQUEST):
        some = [(row["label"], stored[key(row["text"])]) for row in sample[start : start + A_REQUEST]]
        moments = "\n\n".join(f"## {number}\n{moment(memory, event)}" for number, (_, event) in enumerate(some, 1))
        request = AS_AGENT.format(instruction=marked(notes.INSTRUCTION), count=len(some), moments=moments)
        replies = json.loads(playback.answer_to(request, folder) or "{}")
        for number, reply in replies.items():
            label, event = some[int(number) - 1]
            ends = {outcome(memory, note, event, label, show) for note in notes.in_reply(reply)}
            yield label, bool(ends), min(ends, default="")


def moment(memory, event):
    before = EventQueries(memory.store).before(event, 1, ["reply"])
    lead = f"You: …{one_line(before[0]['text'])[-400:]}\n" if before else ""
    return f"{lead}User: {event['text'][:1500]}"


def outcome(memory, note, event, label, show):
    try:
        row = consider(memory.store, event["project"], learn.claim_of(memory.store, note, [event])).memory
        status, reason = row["status"], memory.why(row["id"]).reason
    except InvalidInput as error:
        status, reason = "refused", str(error)
    if show:
        print(" ", label, status, note.text, note.quote, reason, sep=" | ")
    return status


def report_reading(results):
    verdicts = [verdict for _, _, some in results for verdict in some]
    lines, calls = sum(map(verdicts.count, ("keep", "drop", "harmful"))), sum(one[0] for one in results)
    share("with a model: lines worth keeping", verdicts.count("keep"), lines, 0.9)
    bench.show("  harmful", verdicts.count("harmful"), None, "0", "harmful" not in verdicts)
    covered = verdicts.count("covered")
    share("  lasting statements covered", covered, covered + verdicts.count("missed"), 0.75)
    rate = 100 * calls / max(1, sum(one[1] for one in results))
    bench.show("  calls for 100 sessions", f"{rate:.1f}", None, "5", rate <= 5)


def report_notes(results):
    lasting, others = ([one for one in results if (one[0] == "lasting") == side] for side in (True, False))
    share("in the session: lasting prompts noted", sum(one[1] for one in lasting), len(lasting), 0.7)
    share("  and then in force", sum(one[2] == "active" for one in lasting), len(lasting))
    share("  other prompts noted", sum(one[1] for one in others), len(others), most=0.02)
    plain = [one for one in others if one[0] == "no"]
    share("  of those, the ones not even arguable", sum(one[1] for one in plain), len(plain))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--set-aside", action="store_true", help="only the histories that were set aside")
    parser.add_argument("--only", action="append")
    parser.add_argument("--read", type=lambda name: Path(name).resolve())
    parser.add_argument("--note", type=lambda name: Path(name).resolve())
    parser.add_argument("--keep", type=lambda name: Path(name).resolve(), help="a folder for the imports, to run again")
    given, results = parser.parse_args(), []
    player = shlex.join([sys.executable, playback.__file__, str(given.read)])
    model = {"HARDWON_LLM": "command", "HARDWON_LLM_COMMAND": player} if given.read else {}
    with bench.scratch(**model) as folder:
        every = histories(given.keep or folder)
        for name in given.only or [name for name in every if (name in SET_ASIDE) == given.set_aside]:
            paths, rows = every[name]
            with hardwon.open(imported(name, paths, given.keep or folder, folder / "home" / name)) as memory:
                print(name) if given.show or given.read else None
                if given.read:
                    results += filter(None, [read(memory, rows, given.read, given.show)])
                elif given.note:
                    results += noted(memory, rows, given.note, given.show)
                else:
                    results += without_model(memory, rows, given.show)
    if given.read:
        report_reading(results)
    elif given.note:
        report_notes(results)
    else:
        share("with no model: active memories from a lasting or arguable prompt", sum(results), len(results), 0.9)


if __name__ == "__main__":
    main()
