"""An agent's suggestion about one of the user's memories. It is kept as a candidate, whose text puts it to them."""

import json
from typing import NamedTuple

from hardwon.memories.rows import MemoryRow


class Suggestion(NamedTuple):
    about: str  # the memory's id
    words: str  # what it should say, or '' to retire it

    @property
    def text(self) -> str:
        wish = f"reword {self.about}. {self.words}" if self.words else f"retire {self.about}."
        return f"Suggested to the user, and not in force: {wish}"


def suggestion_in(row: MemoryRow) -> Suggestion | None:
    """The user accepts what they read, so parts that say something else, as an import's might, count for nothing."""
    parts = json.loads(row["parts"])
    found = Suggestion(*parts) if row["author"] == "agent" and len(parts) == len(Suggestion._fields) else None
    # A reason may follow the wish to retire.
    return found if found and (row["text"] if found.words else row["text"][: len(found.text)]) == found.text else None
