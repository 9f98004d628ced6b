"""What tasks and threads share when they are written: who writes, clean text, and ids."""

from dataclasses import dataclass
from itertools import count

from hardwon.capture.sanitise import safe_text
from hardwon.core.decoding import BOM
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import digest
from hardwon.core.redact import MASK, PRIVATE_MASK
from hardwon.notes.reading import words
from hardwon.runtime.ids import resolve
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries
from hardwon.tasks.queries import TaskQueries, TaskRow, ThreadQueries, ThreadRow, Work, WorkQueries
from hardwon.text.plain import one_line
from hardwon.told.queries import RecallQueries

MAX_NAME, MAX_LINE = 250, 500  # a brief gives these whole
_PREFIXES = {"task": "t", "thread": "q"}


@dataclass(frozen=True, slots=True)
class WorkWriter:
    store: Store
    project: str
    now: float
    author: str = "user"
    session: str = ""  # its key


def line(what: str, text: str, limit: int = MAX_LINE) -> str:
    text = one_line(safe_text(text.replace(BOM, "")))
    if len(text) > limit:
        raise InvalidInput(f"The {what} holds at most {limit} characters, and this has {len(text):,}.")
    return text


def name(what: str, text: str) -> str:
    """A line that cannot be empty."""
    text = line(what, text, MAX_NAME)
    if not text.replace(MASK, "").replace(PRIVATE_MASK, "").strip():
        raise InvalidInput(f"The {what} is empty, or all of it is private or secret.")
    return text


def renamed(writer: WorkWriter, old: TaskRow | ThreadRow, text: str) -> str:
    """An agent moves the user's task or thread on, but what it asks for stays in the user's words."""
    if writer.author == "user" or old["author"] != "user":
        return text
    what, name = _named(old)
    if words(text) != words(name):
        raise InvalidInput(
            f"Only the user may change the {what} of {old['id']}, which they wrote. Nothing was changed."
        )
    return name


def _named(row: TaskRow | ThreadRow) -> tuple[str, str]:
    return ("title", row["title"]) if "title" in row else ("question", row["question"])


def choice(what: str, value: str, choices: tuple[str, ...]) -> str:
    if (word := "_".join(value.lower().replace("-", " ").split())) not in choices:
        raise InvalidInput(f"There is no {what} {value!r}. Choose from: {', '.join(choices)}.")
    return word


def id_of(kind: str, project: str, text: str, *more: str) -> str:
    return _PREFIXES[kind] + digest(project, words(text), *more, size=6)


def new_id(writer: WorkWriter, kind: str, text: str) -> str:
    """The same words give the same id on every machine. Used again later, they give the next in a series."""
    store, first = writer.store, id_of(kind, writer.project, text)
    if writer.author != "user" and TombstoneQueries(store).among([first]):
        raise InvalidInput(f"The user has had this {kind} forgotten. Only they can bring it back.")
    TombstoneQueries(store).lift(first)
    table = TaskQueries(store) if kind == "task" else ThreadQueries(store)
    series = (id_of(kind, writer.project, text, str(number)) if number else first for number in count())
    return next(id for id in series if not table.get(id) and not TombstoneQueries(store).among([id]))


def find(table: WorkQueries[Work], id: str) -> Work:
    """By its id, or the start of that."""
    kind = table.kind
    try:
        found, row = resolve(table.db, id)
    except NotFound:
        raise NotFound(f"No {kind} has the id {id!r}. `hardwon {kind} list` shows them.") from None
    if found != kind:
        raise InvalidInput(f"{id} is not the id of a {kind}, but of a recorded {found}.")
    work: Work = row
    return work


def forget_work(store: Store, kind: str, row: TaskRow | ThreadRow, now: float) -> int:
    """Its words get a tombstone too: a file without ids, or an agent's to-do list, knows it only by those."""
    by_words = id_of(kind, row["project"], _named(row)[1])
    table = TaskQueries(store) if kind == "task" else ThreadQueries(store)
    table.delete([row["id"]])
    TombstoneQueries(store).add([row["id"], by_words], now)
    RecallQueries(store).delete_quoting([row["id"]])
    return 1
