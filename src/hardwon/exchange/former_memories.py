"""Up to schema 16, a memory had only its text. This reads the later columns out of it, for a store or an export."""

import json
import re

from hardwon.core.model import DIARY, FIX, Json

_SUGGESTION = re.compile(r"(?s)Suggested to the user, and not in force: (?:retire (m\w+)\..*|reword (m\w+)\. (.*))")
_FIX = re.compile(r'(?s)(?>.*? failed with ")(.*?)"\. (?:It [^`]* after (?:`[^`]*` and )*`([^`]*)`)?')


def later_columns(row: Json) -> Json:
    return {"parts": json.dumps(_parts(row)), "file_gone": int(row["outgrown"].endswith(" is gone"))}


def _parts(row: Json) -> list[str]:
    if row["author"] == "agent" and (wish := _SUGGESTION.fullmatch(row["text"])):
        return [wish[1] or wish[2], wish[3] or ""]
    if row["author"] == "learned" and row["kind"] == DIARY:
        return [part for line in row["text"].split("\n") for part in line.partition(": ")[::2]]
    if row["author"] == "learned" and row["kind"] == FIX and (fix := _FIX.match(row["text"])):
        return [fix[1], fix[2] or ""]
    return []


def without_grammar(record: Json) -> Json | None:
    """A line without what the grammar learner derived its memories from. None if it holds nothing else."""
    if record.get("table") in ("claims", "prompts_read"):
        return None
    if record.get("table") == "memories" and isinstance(row := record.get("row"), dict):
        row.pop("weighed", None)
        for standing in row["standings"] if isinstance(row.get("standings"), list) else ():
            for name in ("support", "promoted") if isinstance(standing, dict) else ():
                standing.pop(name, None)
    return record
