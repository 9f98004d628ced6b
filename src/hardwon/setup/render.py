"""What setting up will change, and what it did, as text."""

import re
from collections.abc import Iterable
from pathlib import Path

from hardwon import agents
from hardwon.core.figures import counted
from hardwon.core.home import Home
from hardwon.importing.render import imported
from hardwon.setup.records import Changes, FileEdit, SetUp
from hardwon.teams.render import sharing
from hardwon.text.plain import printable_lines
from hardwon.text.wrapping import wrapped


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
    return printable_lines([*lines, *_history(done), *[""] * bool(team), *team])


def ending(done: SetUp) -> str:
    """A step that an agent needs comes before any other."""
    lines = ["", "From your history:"] if done.highlights else []
    for number, one in enumerate(done.highlights, 1):
        lines += ["", *wrapped(one.heading, f"{number}. ", "   "), *wrapped(one.text, "     ", "     ")]
    closing = _steps(done.changes) or ["", f"Next: `{done.next.command}` {done.next.reason}."]
    return printable_lines([*lines, *closing])


def _history(done: SetUp) -> list[str]:
    lines = [imported(done.imported)] if done.sessions else ["Your agents have no history to import yet."]
    if skipped := {one.path for one in done.imported.skipped}:
        first = done.imported.skipped[0]
        lines.append(f"Skipped all or part of {counted(len(skipped), 'file')}, such as {first.path}: {first.reason}")
    by_agent = ", ".join(f"{agents.title(agent)} {count:,}" for agent, count in done.sessions.items())
    lines.append(f"The memory is in {done.store}." + (f" Its sessions: {by_agent}." if len(done.sessions) > 1 else ""))
    if done.degraded:
        lines += ["Search goes by words for now, and not yet by meaning. All else works.", f"  {done.degraded}"]
    if done.sessions and done.in_background:
        lines.append("You can search now. The rest is done in the background, and `hardwon` shows how far it is.")
    elif done.learning:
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
