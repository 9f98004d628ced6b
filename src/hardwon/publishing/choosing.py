"""Which memories are fit to share, and their words in a form that no agent's client acts on."""

import re
from collections.abc import Sequence

from hardwon.claims.safeguards import loosens
from hardwon.core.redact import MASK, PRIVATE_MASK, redact
from hardwon.memories.confidence import DOUBTED
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Triggers
from hardwon.memories.rows import MemoryRow
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.publishing.records import HeldBack
from hardwon.store import Store
from hardwon.text.plain import clean, one_line, printable

_PERSONAL_PATH = re.compile(r"(?<![\w.])(?:/home/|/Users/|[A-Za-z]:\\Users\\)[\w.-]|(?<![\w.])/root/")
_TALLY = re.compile(r" \(worked in [^()]*\)$")  # it would change the file after every session
_IMPORT = re.compile(r"(?ms:^```.*?^```)|`[^`\n]*`|(?<![\w`])(@[\w.~/\\-]+)")  # code stays as it is


def chosen(store: Store, project: str, kinds: Sequence[str], now: float) -> tuple[list[MemoryRow], list[HeldBack]]:
    """The oldest first, so that a new one changes one line. Global memories are personal, and are not looked at."""
    rows = [row for row in MemoryQueries(store).listed(project, ["active"], kinds) if row["project"]]
    rows.sort(key=lambda row: (row["created_at"], row["id"]))
    trust = MemoryQueries(store).confidences(rows, now)
    lessons = TriggerQueries(store).by_ids([row["id"] for row in rows if row["kind"] == "lesson"])
    cues = {id: signs(lesson["triggers"]) for id, lesson in lessons.items() if lesson["triggers"]}
    reasons = {row["id"]: _objection(store, row, cues.get(row["id"], ""), trust[row["id"]].value) for row in rows}
    return [row for row in rows if not reasons[row["id"]]], [HeldBack(id, why) for id, why in reasons.items() if why]


def signs(triggers: Triggers) -> str:
    """As a skill's description has them."""
    return ", ".join([*triggers.keywords, *triggers.files, *triggers.tools, *triggers.patterns])


def _objection(store: Store, row: MemoryRow, cues: str, trust: float) -> str:
    text = f"{row['text']}\n{cues}".rstrip()
    objections = {
        "it is a teammate's": store.is_teammates(row),
        "its code has changed since": row["outgrown"] or row["file_gone"],
        "it has done more harm than good": trust < DOUBTED,
        "it held a secret": MASK in text or PRIVATE_MASK in text or redact(text) != text,
        "it names a folder in someone's home": _PERSONAL_PATH.search(text),
        "it reads as a permission, which is for you to give to others": loosens(row["text"]),
    }
    return next((reason for reason, holds in objections.items() if holds), "")


def inert(text: str) -> str:
    """Clients load the file that `@path` names, and run the command in a skill's !`command`."""
    text = printable(clean(text)).replace("<!--", "<! --").replace("-->", "-- >")
    text = re.sub(r"\[(/?hardwon)\]", r"(\1)", text)
    text = _IMPORT.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], text)
    return re.sub(r"(?<=```)!", " !", text.replace("!`", "! `"))


def bullet(row: MemoryRow) -> str:
    text = one_line(_TALLY.sub("", row["text"]) if row["kind"] == "procedure" else row["text"])
    return f"- {inert(text)}" + "\n  (Noted by an agent, and not confirmed by a person.)" * (row["author"] == "agent")
