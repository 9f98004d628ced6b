"""Works out what an id, a project, a pattern or a set of tombstones stands for. It only reads."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from hardwon.capture.project_queries import Project
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import InvalidInput
from hardwon.forgetting import traces
from hardwon.forgetting.traces import Cell, TraceQueries, cells_of
from hardwon.store import Store, catalogue
from hardwon.store.database import AnyRow, UntypedRow
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text.plain import clean, one_line

_EXAMPLES = 8
_AROUND = 40
_CHUNK_OVERLAP = 4096


@dataclass(slots=True)
class Selection:
    ids: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by kind
    cells: list[Cell] = field(default_factory=list)  # of quotes, titles and logs, which go without their item
    pattern: re.Pattern[str] | None = None
    examples: dict[str, str] = field(default_factory=dict)  # an item's id, and some of its words
    teammates: set[tuple[str, str]] = field(default_factory=set)  # items that were meant, and are left alone

    def __bool__(self) -> bool:
        return bool(self.cells) or any(self.ids.values())

    def add(self, kind: str, id: str, example: str = "") -> None:
        self.ids[kind].add(id)
        if example and len(self.examples) < _EXAMPLES:
            self.examples.setdefault(id, one_line(example, 100))


def of_item(store: Store, kind: str, row: AnyRow, *, everyone: bool) -> Selection:
    """A session takes those of its subagents with it."""
    if kind in ("session", "event", "output") and not everyone and _is_teammates(store, row["person"]):
        raise InvalidInput(f"That {kind} is {row['person']}'s. To forget it for the whole team, add --everyone.")
    selection, waiting = Selection(), [row]
    for one in waiting:
        selection.add(kind, one["id"], _title(store, one["id"]) if kind == "session" else "")
        if kind == "session":
            children = TraceQueries(store).subagents(one["agent"], one["native_id"])
            waiting += [child for child in children if child["id"] not in selection.ids[kind]]
    return selection


def of_project(store: Store, project: Project, *, everyone: bool) -> Selection:
    """Where teammates work too, what names no person is theirs as well, and stays."""
    selection, sessions = Selection(), list(TraceQueries(store).rows("sessions", project.id))
    is_joint = not everyone and any(_is_teammates(store, row["person"]) for row in sessions)
    selection.add("project", project.id)
    for kind, table in catalogue.kinds().items():
        for row in TraceQueries(store).rows(table, project.id) if kind not in ("project", "event") else ():
            if kind == "memory" and row["author"] == "learned" and (is_joint or row["status"] != "archived"):
                continue  # it goes with its evidence. A tombstone would keep later work from teaching it again
            person = row["owning_person"]
            if not everyone and (_is_teammates(store, person) or (is_joint and (not person or kind == "note"))):
                selection.teammates.add((kind, row["id"]))
            elif kind == "session":
                selection.add(kind, row["id"], _title(store, row["id"]))
            else:
                selection.add("section" if kind == "note" else kind, row["id"])
    for table in (one.name for one in traces.holders() if one.has_project and not one.kind):
        for row in TraceQueries(store).rows(table, project.id):
            if everyone or row["owning_person"] in (store.viewer, *(() if is_joint else ("",))):
                selection.cells += cells_of(table, row)
    return selection


def compiled(pattern: str, *, regex: bool) -> re.Pattern[str]:
    """Quotes are stored on one line, so a space in plain text stands for any white space."""
    pattern = clean(pattern)
    try:
        found = re.compile(pattern if regex else r"\s+".join(map(re.escape, pattern.split())), re.I | re.M)
    except (re.error, RecursionError, OverflowError) as error:
        raise InvalidInput(f"The pattern is not a regular expression: {error}.") from None
    if found.search(""):
        raise InvalidInput("The pattern is empty, or matches empty text, and so would match everything.")
    return found


def of_pattern(store: Store, pattern: re.Pattern[str], project: str | None, *, everyone: bool) -> Selection:
    selection = Selection(pattern=pattern)
    for table in traces.holders():
        for row, column, match in _matches(store, table.name, pattern, project):
            item = (table.item[0], row[table.item[1]]) if table.item else None
            is_theirs = _is_teammates(store, row["owning_person"])
            if is_theirs and not row["owning_project"]:
                continue  # not even its existence is the viewer's to know
            if is_theirs and not everyone:
                selection.teammates.update([item] if item else [])
            elif item:
                example = match.string[max(0, match.start() - _AROUND) : match.end() + _AROUND]
                selection.add(*item, example)
            else:
                selection.cells.append(traces.cell(table.name, row, column))
    return selection


def of_tombstones(store: Store) -> Selection:
    """All that the store holds although it has been forgotten, as after a merge with another store."""
    selection, entombed = Selection(), TraceQueries(store).entombed
    for kind, table in catalogue.kinds().items():
        selection.ids["section" if kind == "note" else kind].update(entombed(table, "id"))
    selection.ids["event"].update(entombed("events", "id", "alias", "fingerprint"))
    selection.ids["note"].update(entombed("notes", "id", "fingerprint"))
    selection.ids["note"] -= selection.ids["section"]
    selection.ids["recall"].update(entombed("recalls", "id"), entombed("recall_hits", "recall", "item"))
    for table in (one.name for one in traces.holders() if traces.has_cell_tombstones(one)):
        cells = [cell for row in TraceQueries(store).rows(table) for cell in cells_of(table, row)]
        forgotten = TombstoneQueries(store).among([cell.tombstone for cell in cells])
        selection.cells += [cell for cell in cells if cell.tombstone in forgotten]
    return selection


def _matches(
    store: Store, table: str, pattern: re.Pattern[str], project: str | None
) -> Iterator[tuple[UntypedRow, str, re.Match[str]]]:
    output, tail = "", ""
    for row in TraceQueries(store).rows(table, project):
        for column in catalogue.table(table).words:
            text = traces.words(table, column, row[column])
            if table == "output_chunks":  # a match may lie across two of them
                text = (tail if row["output"] == output else "") + text
                output, tail = row["output"], text[-_CHUNK_OVERLAP:]
            if match := pattern.search(text):
                yield row, column, match


def _is_teammates(store: Store, person: str) -> bool:
    return bool(store.viewer and person and person != store.viewer)


def _title(store: Store, id: str) -> str:
    session = SessionQueries(store).get(id)
    return f"{session['native_id']}  {SessionQueries(store).described([session], 0)[0].title}" if session else ""
