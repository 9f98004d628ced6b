"""Finds a quote in the text that it is said to come from."""

import re
import unicodedata

from hardwon.text.plain import one_line

_SAME = str.maketrans("’‘“”", "''\"\"")
_GAP = re.compile(r"\s*(?:…|\[?\.{3}\]?)\s*")
_LONGEST = 2000


def found_in(quote: str, *texts: str) -> str:
    """The text's own wording, or ''. Spacing, letter case, quotation marks and Markdown's emphasis may differ."""
    plain = unicodedata.normalize("NFC", quote[:_LONGEST]).translate(_SAME).strip(" \t\n….。")
    pieces = re.findall(r"[^\s*`]+", plain.replace('\\"', '"'))
    pattern = re.compile(r"[\s*`]*+".join(map(re.escape, pieces)), re.IGNORECASE)
    for text in (unicodedata.normalize("NFC", text) for text in texts) if pieces else ():
        if found := pattern.search(text.translate(_SAME)):
            return one_line(text[found.start() : found.end()])
    # Models shorten a long sentence with an ellipsis. Its longest part then stands for it, if every part is there.
    parts = [found_in(part, *texts) for part in _GAP.split(plain)] if _GAP.search(plain) else []
    return max(parts, key=len) if parts and all(parts) else ""


def overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((one.casefold().strip(" .!"), other.casefold()), key=len)
    return bool(shorter) and shorter in longer
