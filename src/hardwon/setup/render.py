"""What setting up will change, and what it did, as text."""

import re
from collections.abc import Iterable
from pathlib import Path

from hardwon import agents
from hardwon.core.figures import counted
from hardwon.core.home import Home
from hardwon.importing.render import imported
from hardwon.offers import render as offers_render
from hardwon.setup.records import Changes, FileEdit, Highlights, SetUp
from hardwon.teams.render import sharing
from hardwon.text.plain import one_line, printable, printable_lines

_WIDTH = 110

_TRY = [
    "To try, in a project's folder:",
    "  hardwon context         what its next session will be told",
    "  hardwon search WORDS    what any agent said or did there",
]


def plan(changes: Changes) -> list[str]:
    def listed(title: str, edits: Iterable[FileEdit]) -> list[str]:
        return [line for edit in edits for line in (f"  {title}: {edit.path}", f"      {edit.description}")]

    lines = [line for agent in changes.agents for line in listed(agents.title(agent.agent), agent.edits)]
    backups = [f"An agent's file is first copied to {Home(Path(changes.home)).backups}."] if lines else []
    return ["This will change:", *lines, *listed("Hardwon", changes.edits), *backups]


def set_up(done: SetUp) -> str:
    lines = [
        f"{agents.title(agent.agent)} {'is now' if agent.edits else 'was already'} set up."
        for agent in done.changes.agents
        if not agent.error
    ]
    if not done.changes.agents:
        lines.append("No agent was found to set up. To name one: hardwon setup --agent claude-code")
    team = sharing(done.team).splitlines() if done.team else []
    parts = [[*lines, *_history(done)], team, _highlights(done.highlights).splitlines(), _steps(done.changes)[1:]]
    closing = _TRY if done.sessions else ["To see what will happen as you work, run `hardwon demo`."]
    return printable_lines("\n\n".join("\n".join(part) for part in [*parts, closing] if part).splitlines())


def _history(done: SetUp) -> list[str]:
    is_empty = not done.sessions and not done.imported.notes
    lines = ["There is no history to import. Your next session is the first." if is_empty else imported(done.imported)]
    if skipped := {one.path for one in done.imported.skipped}:
        first = done.imported.skipped[0]
        lines.append(f"Skipped all or part of {counted(len(skipped), 'file')}, such as {first.path}: {first.reason}")
    by_agent = ", ".join(f"{agents.title(agent)} {count:,}" for agent, count in done.sessions.items())
    lines.append(f"The memory is in {done.store}." + (f" Its sessions: {by_agent}." if by_agent else ""))
    if done.degraded:
        lines += ["Search goes by words for now, and not yet by meaning. All else works.", f"  {done.degraded}"]
    if done.in_background:
        lines.append("You can search now. The rest is done in the background, and `hardwon` shows how far it is.")
    elif done.highlights.learning:
        lines.append("You can search now. `hardwon learn` finishes the learning.")
    return lines


def uninstalled(done: Changes) -> str:
    lines = [f"Removed from {agents.title(agent.agent)}." for agent in done.agents if agent.edits and not agent.error]
    kept = f"The memory is kept in {done.home}, or in your PostgreSQL database if you chose one."
    return printable_lines([*(lines or ["No agent's settings were changed."]), kept, *_steps(done)])


def _steps(changes: Changes) -> list[str]:
    steps = [f"  {agents.title(agent.agent)}: {step}" for agent in changes.agents for step in agent.steps]
    return ["", "Left for you to do:", *steps] if steps else []


def from_home(text: str) -> str:
    """With `~` for the user's folder, which would otherwise be most of each line."""
    return re.sub(rf"(?<= ){re.escape(str(Path.home()))}(?=[/\\])", "~", text)


def _highlights(found: Highlights) -> str:
    errors = [
        line
        for one in found.errors
        for line in (
            f"  {one_line(one.error, _WIDTH)}",
            f"    in {one.sessions} sessions of {one_line(one.project)}"
            + (f"; agents now get the fix: hardwon show {one.fix}" if one.fix else f": hardwon show {one.event}"),
        )
    ]
    stated = [
        line
        for one in found.stated
        for line in (
            f"  {one_line(one.text, _WIDTH)}",
            f"    in {one_line(one.project or 'every project')}: hardwon why {one.id}",
        )
    ]
    review = f"{counted(found.to_review, 'memory', 'memories')} to accept or reject: hardwon review --all-projects"
    parts = [
        offers_render.in_setup(found.offers, _WIDTH),
        errors and ["Errors that your agents keep meeting:", *errors],
        stated and ["What you told one agent, and all now get told:", *stated],
        [review] * bool(found.to_review),
    ]
    return printable("\n\n".join("\n".join(part) for part in parts if part))
