"""Looks up what cured an error."""

from dataclasses import dataclass

from hardwon.capture.sanitise import safe_text
from hardwon.core.errors import InvalidInput
from hardwon.fixes import snapshot
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Memory
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text import failures
from hardwon.text.plain import trimmed

_MAX_FIXES = 5
_MIN_FRAGMENT = 12
_LINES_TRIED = 200


@dataclass(frozen=True, slots=True)
class Fixes:
    error: str  # the line that was taken to be the error
    signature: str
    fixes: tuple[Memory, ...]  # the best first


@reads(Fresh.LEARNED)
def find_fixes(runtime: Runtime, error: str, *, project: Folder = None, all_projects: bool = False) -> Fixes:
    """What cured an error before. `error` may be a command's whole output, one line of it, or part of a line."""
    if not (text := trimmed(safe_text(error))):
        raise InvalidInput("There is no error to look up. Give its text, or pipe a command's output in.")
    known = snapshot.fixes_by_signature(runtime.store, runtime.scope(project, all_projects))
    line = failures.error_line(text)
    wanted = failures.signature(line)
    # A person picks what to paste, so any line of it counts, and so does a part of one.
    others = [failures.signature(one) for one in text.split("\n", _LINES_TRIED)[:_LINES_TRIED]]
    near = [one for one in known if len(wanted) >= _MIN_FRAGMENT and (wanted in one or one in wanted)]
    ids = list(dict.fromkeys(fix.id for one in (wanted, *others, *near) for fix in known.get(one, {}).values()))
    rows = MemoryQueries(runtime.store).by_ids(ids[:_MAX_FIXES])
    return Fixes(line, wanted, tuple(MemoryQueries(runtime.store).described([rows[id] for id in ids if id in rows])))
