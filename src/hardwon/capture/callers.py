"""Tells our commands and our MCP server that an agent is calling, and from which session.

The pre-tool hook sees the call a moment earlier, and leaves a note here. The environment alone would not do: a person
who types a command into their agent's prompt has the same one. So it counts only while the agent runs a script.
"""

import contextlib
import json
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.agents import shells
from hardwon.agents.base import HookCall
from hardwon.capture import places
from hardwon.capture.sanitise import is_own
from hardwon.core.actor import NO_SESSION, USER, Actor
from hardwon.core.files import write_atomically
from hardwon.core.home import Home
from hardwon.core.model import SessionRef, ToolCall, digest
from hardwon.shell.own_commands import OwnCommand, own_commands
from hardwon.shell.tools import as_shell

_DAY = 86_400  # a call can wait this long for the user's approval
_BRIEFLY = 900  # for a note that may outlast its call, or fit a person's command by chance
_GUESS_SECONDS = 120
_SCRIPT_SECONDS = 3600  # a session that was killed never says that its script has ended
# An interpreter, a task runner or a program that is named by its path. Any of them may go on to run `hardwon`.
_RUNS_SCRIPT = re.compile(
    r"(?<![\w.-])(?:(?:ba|z|da|fi|pw)?sh|powershell|source|py|python[\d.]*|pytest|uvx?|poetry|pdm|hatch|tox|nox|node|deno"
    r"|bunx?|np[mx]|pnpm|yarn|tsx|ruby|rake|perl|php|make|just|task|mise|run)(?:\.exe)?(?![^\s;&|)])"
    r"|(?:^|[;&|(\n])[ \t]*+"
    r"(?:(?:\w+=\S{0,200}+|sudo|env|time|nohup|exec|timeout \w+) +){0,9}+(?:\. |[\w.~$:\"'-]*+[/\\])"
)
_IN_BACKGROUND = re.compile(r"(?<![&>|])&(?![&>])|\bsetsid\b")
# These are the same whoever runs them, so a full disk need not stop them.
_ONLY_READ = {"search", "show", "context", "list", "status", "doctor", "run", "compact", "quickstart"}


class CallerNote(NamedTuple):
    agent: str
    id: str
    folder: str
    at: float
    until: float
    tool: str = ""  # the host's name for an MCP tool
    words: str = ""  # a command's arguments, hashed since they are not masked. `*` stands for any
    repeats: bool = False  # the command may run more than once
    shell: Sequence[str] = ()  # for a script: the marks of the shell that runs it


def follow(home: Path, call: HookCall, session: SessionRef | None) -> bool:
    """The hook's part. Returns False if a command is about to run that would pass for the user's.

    Without `session`, as in an excluded project, a note says only that it is some agent.
    """
    owner = digest(call.session.key, call.subagent)
    if call.moment == "before_tool" and call.pending:
        if (pending := as_shell(call.pending)).action == "shell":
            _expect_script(home, owner, pending, call, session or NO_SESSION)
            return _expect(home, owner, pending, session or NO_SESSION)
        if session and is_own(call.pending):
            announce(home, session, call.pending_key, call.pending.tool)
    elif call.moment == "after_tool":
        done = call.pending or next((event.call for event in call.events if event.call), None)
        if done and (done := as_shell(done)).action == "shell":
            _remove(_folder(home) / f"{owner}-script-{digest(done.subject)}")
            for command in own_commands(done.subject):
                _remove(*_folder(home).glob(f"{owner}-{digest(*command.arguments)}-*"))
    elif call.moment == "prompt":  # a turn that was interrupted has no end
        _remove(*_folder(home).glob(f"{owner}-script-*"))
    elif call.moment in ("turn_end", "session_end"):  # a call that was turned down has no end of its own
        _remove(*_folder(home).glob(f"{owner}-*"))
    return True


def actor(home: Path, arguments: Sequence[str] = ()) -> Actor:
    """Who this process acts for: a command with these arguments, or a program that uses the Python API."""
    session = of_command(home, arguments) or of_script(home, shells.marks_in(os.environ))
    return Actor("agent", session) if session else USER


def of_script(home: Path, marks: set[str]) -> SessionRef | None:
    """The session that is running a script in one of these shells."""
    found = (note for _, note in _notes(home, "*-script-*") if marks.intersection(note.shell))
    return next((SessionRef(note.agent, note.id) for note in found), None) if marks else None


def as_started(home: Path, call: HookCall, environ: Mapping[str, str]) -> HookCall:
    """Nobody has typed the prompt of an agent that another one's script has started."""
    if call.moment != "prompt":
        return call
    own = shells.mark_of(call.session.agent, call.session.id)  # which some hosts give to their hooks too
    if not of_script(home, shells.marks_in(environ).difference(own)):
        return call
    events = (replace(one, kind="request", headless=True) if one.kind == "prompt" else one for one in call.events)
    return replace(call, events=tuple(events))


def of_command(home: Path, arguments: Sequence[str]) -> SessionRef | None:
    """The session of the agent that runs `hardwon` with these arguments. None where it is the user."""
    found = _fitting(home, arguments)
    return SessionRef(found[0][1].agent, found[0][1].id) if found else None


def note_refusal(home: Path, arguments: Sequence[str]) -> None:
    """The user may be next to run this command, and not every host reports the end of a call that failed."""
    _remove(*[path for path, note in _fitting(home, arguments) if not note.repeats][:1])


def announce(home: Path, session: SessionRef, key: str, tool: str) -> None:
    """`key` is the host's id for an MCP call, if it has one."""
    with contextlib.suppress(OSError):  # the call then has no session, which the server can bear
        _write(home, digest(key or os.urandom(8).hex()), session, _DAY, tool=tool)


def of_tool(home: Path, agent: str, key: str, tool: str, folder: str) -> SessionRef | None:
    """Without a `key`, the one session of this agent that has just asked for this tool here. Of two, neither."""
    if key:
        found = dict(_notes(home, digest(key)))
    else:
        root = places.locate(folder).root
        found = {
            path: note
            for path, note in _notes(home)
            if note.agent == agent and note.tool.endswith(tool) and note.at > time.time() - _GUESS_SECONDS
            if places.locate(note.folder).root == root
        }
    if len({note.id for note in found.values()}) != 1:
        return None
    path, note = found.popitem()
    _remove(path)
    return SessionRef(note.agent, note.id, note.folder)


def _expect(home: Path, owner: str, call: ToolCall, session: SessionRef) -> bool:
    commands = own_commands(call.subject)
    outlasts = bool(commands) and _outlasts_its_call(call)
    try:
        for number, command in enumerate(commands):
            # A host may report one call twice, so the name is the same each time. Without its owner, only time ends it.
            name = f"{'later' if outlasts else owner}-{digest(*command.arguments)}-{number}"
            lasts = _BRIEFLY if outlasts or None in command.certain else _DAY
            _write(home, name, session, lasts, words=_pattern(command), repeats=command.repeats)
    except OSError:
        return all(_only_reads(command) for command in commands)
    return True


def _expect_script(home: Path, owner: str, pending: ToolCall, call: HookCall, session: SessionRef) -> None:
    if _RUNS_SCRIPT.search(pending.subject):
        # One in the background is taken to run until the turn ends.
        name = f"{owner}-script-{'later' if _outlasts_its_call(pending) else digest(pending.subject)}"
        shell = shells.mark_of(call.session.agent, call.session.id, call.subagent)
        with contextlib.suppress(OSError):  # a full disk stops the script's own writing too
            _write(home, name, session, _SCRIPT_SECONDS, shell=shell)


def _outlasts_its_call(call: ToolCall) -> bool:
    bare = re.sub(r"""'[^']*'|"[^"]*\"""", "", call.subject)
    return bool(call.input.get("run_in_background") or call.input.get("is_background") or _IN_BACKGROUND.search(bare))


def _only_reads(command: OwnCommand) -> bool:
    return not command.arguments or command.arguments[0] in _ONLY_READ or "--help" in command.arguments


def _pattern(command: OwnCommand) -> str:
    return "".join("*" if word is None else f"{digest(word)} " for word in command.certain)


def _fitting(home: Path, arguments: Sequence[str]) -> list[tuple[Path, CallerNote]]:
    """The closest first, then the latest."""
    given = "".join(f"{digest(word)} " for word in arguments)
    found = [(path, note) for path, note in _notes(home) if note.words and fnmatchcase(given, note.words)]
    return sorted(found, key=lambda one: (one[1].words.count("*"), -one[1].at))


def _write(home: Path, name: str, session: SessionRef, lasts: float, **about: Any) -> None:
    now = time.time()
    note = CallerNote(session.agent, session.id, session.folder, now, now + lasts, **about)
    write_atomically(_folder(home) / name, json.dumps(note._asdict()).encode())
    for path in _folder(home).iterdir():
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < now - _DAY:
                path.unlink()


def _notes(home: Path, name: str = "[!.]*") -> Iterator[tuple[Path, CallerNote]]:
    for path in sorted(_folder(home).glob(name)):
        with contextlib.suppress(OSError, ValueError, TypeError):
            if (note := CallerNote(**json.loads(path.read_bytes()))).until > time.time():
                yield path, note


def _remove(*paths: Path) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()


def _folder(home: Path) -> Path:
    return Home(home).callers
