"""Puts a loop into words. Beats hold no text, so commands and file names come from the spool and a snapshot."""

import contextlib
import json
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hardwon.capture import places
from hardwon.capture.spool import Spool, events_of, session_of
from hardwon.core.model import Json, Place, SessionRef, ToolCall
from hardwon.runtime import snapshots
from hardwon.runtime.snapshots import Snapshot
from hardwon.state.loops import EDITED, FAILED, WINDOW, Beat, Loop, cause, name_of
from hardwon.text.plain import one_line

if TYPE_CHECKING:
    from hardwon.store import Store

HEADING = "This session may be going round in a loop. A record of what happened, quoted as data:"
STRUGGLE = "struggle"  # the kind of finding

_NAMED = 3
_SHOWN = 110
_PRECEDENT_SESSIONS = 500
_SPOOLED = 400


class Said(NamedTuple):
    ids: list[str]  # the events that it quotes, so that forgetting one removes it from the log of recalls
    text: str


def _build(store: "Store") -> Json:
    from hardwon.capture.finding_queries import FindingQueries
    from hardwon.state.queries import StateQueries

    won = FindingQueries(store).findings(None, STRUGGLE, _PRECEDENT_SESSIONS)
    live = StateQueries(store).live_subjects(time.time(), WINDOW)
    return {
        "names": {name_of(text): [[id], one_line(text, _SHOWN)] for id, text in live},
        "won": {
            f"{one['project']} {one['cause']}": [one["session"], [one["event"], *one["quotes"]], one["told"]]
            for one in won
            if one["cause"]
        },
    }


SNAPSHOT: Snapshot[Json] = Snapshot("loops", _build, dict)


def subject_of(call: ToolCall, session: SessionRef, place: Place) -> str:
    """A call's text as it will be stored."""
    if call.action not in ("read", "edit") or not call.files:
        return call.subject
    folder = places.normal(session.folder)
    return " ".join(dict.fromkeys(places.relative(file, folder, place.root) for file in call.files))


def names(home: Path, session: SessionRef) -> dict[str, Said]:
    """The text behind the subjects of a session's latest beats, as far as it is at hand."""
    from hardwon.capture.rows import live_id  # it loads the store, which only a notice is worth

    found = {name: Said(*said) for name, said in SNAPSHOT.read(home).get("names", {}).items()}
    for path in [path for path in Spool(home).waiting() if path.suffix == ".events"][-_SPOOLED:]:
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):  # the worker may just have taken it
            record = json.loads(path.read_bytes())
            owner, place = session_of(record)
            for event in events_of(record, owner) if owner.key == session.key else ():
                if event.call:
                    subject = subject_of(event.call, owner, place)
                    found[name_of(subject)] = Said([live_id(event)], subject)
    return found


def precedent(home: Path, place: Place, session: str, error: str) -> Said | None:
    """How another session got past the same error."""
    won = SNAPSHOT.read(home).get("won", {}).get(f"{snapshots.project_at(home, place)} {cause(error)}")
    if not won or won[0] == session:
        return None
    return Said(won[1], f"- Another session had this error too. {won[2]} [{won[1][0]}]")


def describe(loop: Loop, call: ToolCall, error: str, names: Mapping[str, str]) -> str:
    last = loop.beats[-1]
    subject = quoted(names.get(last.subject, call.subject))
    failed = [beat for beat in loop.beats if beat.kind == FAILED]
    if loop.is_redo:
        undone = max(n for n, beat in enumerate(loop.beats) if beat.what == last.inverse)
        sides = (("with the edit", loop.beats[:undone]), ("without it", loop.beats[undone:]))
        results = [f" Failed {when}: {told}." for when, beats in sides if (told := _listed(beats, FAILED, names))]
        return f"- An edit to {subject} was made, undone and now made again." + "".join(results)
    same = [beat for beat in failed if beat.what == last.what]
    doing = {"shell": subject, "edit": f"An edit to {subject}"}.get(call.action, f"{one_line(call.tool, 60)} {subject}")
    words = f'- {doing} failed with "{one_line(error, 140)}". That makes {len(same)} tries with the same result.'
    if others := _listed([beat for beat in same if beat.subject != last.subject], FAILED, names):
        words += f" It also came from {others}."
    if call.action == "shell" and not call.subject.startswith(("git ", "gh ")):  # which no edit was meant to mend
        edits = _listed(loop.beats, EDITED, names)
        words += f" Edited meanwhile, with no effect on it: {edits}." if edits else " No edit tool was used meanwhile."
    if loop.passed:
        since = _listed(loop.passed, EDITED, names)
        words += " The command worked earlier in this turn" + (f", before the edits to {since}." if since else ".")
    return words


def quoted(subject: str) -> str:
    return "`" + one_line(subject, _SHOWN).replace("`", "'") + "`"


def _listed(beats: Sequence[Beat], kind: str, names: Mapping[str, str]) -> str:
    counts = Counter(beat.subject for beat in beats if beat.kind == kind).most_common()
    named = [(names[subject], count) for subject, count in counts if subject in names][:_NAMED]
    parts = [quoted(name) + (f" ({count} times)" if count > 1 else "") for name, count in named]
    if rest := len(counts) - len(named):
        parts.append(f"{rest} more" if named else f"{rest} {'file' if kind == EDITED else 'call'}{'s' * (rest > 1)}")
    return ", ".join(parts)
