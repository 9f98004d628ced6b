"""Gates for one session. They are kept in its own file and are no memories, so nothing carries them beyond it."""

import contextlib
import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.core.files import write_atomically
from hardwon.core.home import Home
from hardwon.core.model import digest
from hardwon.gates import rulebook
from hardwon.gates.gate import CompiledGate, Form
from hardwon.gates.snapshot import Armed

if TYPE_CHECKING:
    from hardwon.memories.records import Gate

_LIVE, _ENDED = "gates", "gates-ended"
_RESUMED_WITHIN = 12 * 3600  # a script ends its session after every turn, and a person after a crash or an update
_LISTED_FOR = 86_400  # after its last hook: a session that was killed never says that it has ended


def read(home: Path, session: str, topic: str = _LIVE) -> Armed:
    try:
        return Armed(json.loads(_path(home, session, topic).read_bytes()))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return Armed({})


def add(home: Path, session: str, project: str, form: Form, rule: str, *, by_user: bool) -> CompiledGate:
    """`session` is its key. An agent's gate only warns, and never takes the place of the user's."""
    id = "m" + digest(session, json.dumps(form.to_json()), str(by_user), size=6)
    origin = f"{'set by the user' if by_user else 'written by an agent'} for this session"
    gate = CompiledGate(id, project, form, rule, origin, by_user)
    _write(home, session, [*(one for one in read(home, session).gates if one.id != id), gate])
    return gate


def remove(home: Path, session: str, id: str) -> None:
    _write(home, session, [gate for gate in read(home, session).gates if gate.id != id])


def end(home: Path, session: str) -> None:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        _path(home, session).replace(ended := _path(home, session, _ENDED))
        Home(home).heeds_reads(session).clear()
        ended.touch()


def resume(home: Path, session: str) -> None:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        if (ended := _path(home, session, _ENDED)).stat().st_mtime > time.time() - _RESUMED_WITHIN:
            _write(home, session, read(home, session, _ENDED).gates)
        ended.unlink()


def running(home: Path) -> Iterator[tuple[str, CompiledGate]]:
    """Each with its session's key."""
    for path in sorted(Home(home).sessions.glob(f"s*.{_LIVE}")):
        with contextlib.suppress(OSError):
            if max(one.stat().st_mtime for one in path.parent.glob(f"{path.stem}*")) > time.time() - _LISTED_FOR:
                yield from ((path.stem, gate) for gate in read(home, path.stem).gates)


def described(gate: CompiledGate, *, is_on: bool = True) -> "Gate":
    from hardwon.memories.records import Gate  # no tool hook needs it

    state, reason = (gate.decide(None), "It ends with its session.") if is_on else ("off", "The user ended it.")
    undo, form = f"hardwon gate off {gate.id}" if is_on else None, gate.form
    return Gate(gate.id, gate.rule, str(form), state, reason, gate.origin, "session", form.instead or None, 0, 0, undo)


def _write(home: Path, session: str, gates: Sequence[CompiledGate]) -> None:
    if heeds := rulebook.heeds_reads(gates):  # first, so that no gate is ever there without it
        Home(home).heeds_reads(session).set()
    write_atomically(_path(home, session), json.dumps(rulebook.pack(gates)).encode())
    if not heeds:
        Home(home).heeds_reads(session).clear()


def _path(home: Path, session: str, topic: str = _LIVE) -> Path:
    return Home(home).session(session, topic).path
