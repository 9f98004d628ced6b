"""Learns the commands that build, test and check a project, from the runs of them that worked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.model import Json
from hardwon.fixes import blame
from hardwon.fixes.attempts import Attempt
from hardwon.fixes.slips import NO_PROJECT
from hardwon.memories.derived import DrawnMemory, in_sessions, quality_of, settle
from hardwon.runtime.learning_run import LearnerTally, LearningRun
from hardwon.shell.chores import chore, is_dry
from hardwon.shell.steps import steps
from hardwon.text import failures
from hardwon.text.plain import one_line

KIND = "procedure"
_WORDING = {
    "build": "Build",
    "test": "Test",
    "lint": "Lint",
    "typecheck": "Type-check",
    "format": "Format",
    "check": "All checks",
}
_SESSIONS = 300
_FADE = 0.93  # for each later session with a command of the same purpose
_OWN_TASK = 3.0  # a task that the project defines is how it is meant to be done
_NARROW = 0.3
_MAX_COMMAND = 120
_MAX_FOLDERS = 2
_QUOTES = 3
_RERUN = 3600  # seconds
_END = 500  # characters of an output
_NOTHING_DONE = re.compile(
    r"(?i)no tests ran|no test files found|no projects matched|\bran 0 tests|no such file or dir"
)
_NOT_INSTALLED = re.compile(r"No module named (?:pytest|mypy|ruff|black)|Failed to spawn")
_STOCK_LAUNCHER = re.compile(r"\b(?:npx|bunx|rtk|(?:npm|pnpm|yarn) exec|python[\d.]* -m)(?: |$)")
_STOCK_OPTION = re.compile(r"-[lwdr-]|--(?:check|diff|write|fix|noEmit|run|all|all-targets|workspace|release)")
_STOCK_TEST = re.compile(r"(?:go|cargo|swift|dotnet) test(?: \./\.\.\.)?")
_OWN_PROGRAM = re.compile(r"^(?!.*node_modules/).*/(?!gradlew|mvnw)[^/]+$|\.sh$")

Runs = list[Json]  # findings of one family of commands, the oldest first


@dataclass
class Tally(LearnerTally):
    found: dict[str, Json] = field(default_factory=dict)

    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        for event in events:
            if event["action"] == "shell" and event["status"] in ("ok", "failed"):
                _note_chores(self.found, Attempt(event, session, EventQueries(run.store).call))

    def conclude(self, run: LearningRun, session: SessionRow, *, ended: bool) -> None:
        run.keep(session, KIND, self.found)


def _note_chores(found: dict[str, Json], attempt: Attempt) -> None:
    event = attempt.event
    if not (chores := [(step, one) for step in steps(event["text"]) if (one := chore(step))]):
        return
    # A command that ran and found faults is neither proof nor disproof.
    broken = event["status"] == "failed"
    if broken:
        blamed = blame.suspects(attempt) if _could_not_start(event["error"]) else []
        chores = [
            (step, one) for step, one in chores if [culprit.core for culprit in blamed] == [attempt.local(step.core)]
        ]
    for step, one in chores if broken or not _NOTHING_DONE.search(attempt.call.output[-_END:]) else ():
        folder = attempt.folder(step)
        if folder is not None and len(one.command) <= _MAX_COMMAND and "`" not in one.command:
            key = f"{folder} {one.command}"
            if broken and not one.whole:  # the fault may lie in the arguments that were taken off
                continue
            old, quote = found.get(key, {}), [event["id"], one_line(step.text, 200)]
            state = {"folder": folder, "whole": one.whole or old.get("whole", False), "broken": broken}
            # Each new finding has the project's commands worked out and published again, and a rerun is no news.
            if not state.items() <= old.items() or event["at"] > old["at"] + _RERUN:
                found[key] = one._asdict() | state | {"at": event["at"], "quote": quote}


def from_project(learning: LearningRun) -> None:
    if not learning.has_changed(KIND):
        return
    findings = sorted(
        FindingQueries(learning.store).findings(learning.project, KIND, _SESSIONS), key=lambda run: run["at"]
    )
    grouped: dict[tuple[str, str], Runs] = defaultdict(list)
    for run in findings:
        grouped[run["purpose"], run["folder"]].append(run)
    claims: list[DrawnMemory] = []
    for purpose in _WORDING:
        use = {folder: _sessions(_still_working(runs)) for (one, folder), runs in grouped.items() if one == purpose}
        # A subfolder's command counts where it is a habit, or where the top has none.
        inner = [folder for folder in use if folder and use[folder] >= (max(3, use[""] / 3) if use.get("") else 1)]
        for folder in ["", *sorted(inner, key=lambda folder: (-use[folder], folder))[:_MAX_FOLDERS]]:
            claims += _claims(grouped.get((purpose, folder), []))
    settle(learning, KIND, claims)


def _could_not_start(error: str) -> bool:
    return failures.nature(error) == "usage" or bool(NO_PROJECT.search(error) or _NOT_INSTALLED.search(error))


def _claims(runs: Runs) -> Iterator[DrawnMemory]:
    families: dict[str, Runs] = defaultdict(list)
    for run in runs:
        families[run["family"]].append(run)
    families = {name: own for name, own in families.items() if _sessions(own)}
    order = list(dict.fromkeys(run["session"] for run in reversed(runs)))
    weights = {session: _FADE**age for age, session in enumerate(order)}
    current = [own for own in families.values() if not any(_replaces(other, own) for other in families.values())]
    # A command whose every spelling failed to start when it was last tried here is not passed on.
    if current := [own for own in current if _still_working(own)]:
        leader = max(current, key=lambda own: _score(own, weights) * (_OWN_TASK if own[-1]["own"] else 1))
        yield (claim := _claim(leader, weights))
        for own in families.values():
            led = own[-1]["own"] or not leader[-1]["own"] or _sessions(own) > 1  # or it was a one-off
            if led and _replaces(leader, own) and any(run["whole"] for run in own):
                yield _claim(own, weights)._replace(replaced_by=claim.key)


def _still_working(runs: Runs) -> Runs:
    last = {run["command"]: run for run in runs}
    return [run for run in runs if not run["broken"] and not last[run["command"]]["broken"]]


def _replaces(new: Runs, old: Runs) -> bool:
    """The old command has not worked since the new one appeared, and it has either broken or been given up."""
    worked = [run for run in new if not run["broken"]]
    if worked[0]["at"] <= max(run["at"] for run in old if not run["broken"]):
        return False
    whole = _sessions([run for run in worked if run["whole"]])
    return whole >= (1 if old[-1]["broken"] else 2 if new[-1]["own"] or not old[-1]["own"] else 5)


def _claim(runs: Runs, weights: dict[str, float]) -> DrawnMemory:
    worked = [run for run in runs if not run["broken"]]
    spellings: dict[str, Runs] = defaultdict(list)
    usable = _still_working(runs) or worked
    for run in [run for run in usable if run["whole"]] or usable:
        spellings[run["command"]].append(run)
    command = max(spellings, key=lambda command: (_score(spellings[command], weights), -len(command)))
    last, count = spellings[command][-1], _sessions(worked)
    where = f" in {last['folder']}/" if last["folder"] else ""
    purpose = "Check the format" if last["purpose"] == "format" and is_dry(command) else _WORDING[last["purpose"]]
    text = f"{purpose}{where}: `{command}`"
    text += f" (worked {in_sessions(count)}{'' if last['whole'] else ', on chosen files or tests'})"
    quotes = [run["quote"] for run in spellings[command][-_QUOTES:]]
    key = f"{last['purpose']} {last['folder']} {last['family']}"
    # Nearly every session runs the tests, and a manifest does not say which of its ways works.
    is_suite = last["purpose"] == "test" and last["whole"] and not _STOCK_TEST.fullmatch(command)
    news = (unusual_in(command) or command) if is_suite else unusual_in(command) * (count > 1)
    return DrawnMemory(key, text, quotes, quality_of(count), parts=(command, news))


def unusual_in(command: str) -> str:
    """What no manifest shows and no agent would guess: a launcher, a variable, a script's path, or options."""
    step, *_ = steps(command)
    has_options = any(word.startswith("-") and not _STOCK_OPTION.fullmatch(word) for word in step.work)
    if has_options:
        return command
    launcher = " ".join(step.words[: len(step.words) - len(step.work)])
    paths = [word for word in step.work if _OWN_PROGRAM.search(word) and (word == step.work[0] or word.endswith(".sh"))]
    return " ".join([_STOCK_LAUNCHER.sub("", launcher), *paths]).strip()


def _score(runs: Runs, weights: dict[str, float]) -> float:
    worked = sorted((run for run in runs if not run["broken"]), key=lambda run: run["whole"])
    whole = {run["session"]: run["whole"] for run in worked}
    return sum(weights[session] * (1 if whole[session] else _NARROW) for session in sorted(whole))


def _sessions(runs: Runs) -> int:
    return len({run["session"] for run in runs if not run["broken"]})
