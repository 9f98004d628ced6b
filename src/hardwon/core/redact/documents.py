"""Values that are secret by where they stand: in a Kubernetes Secret, or in a row of PostgreSQL's password file."""

from collections.abc import Iterator

from hardwon.core.redact import looks
from hardwon.core.redact.looks import Span, compiled

CUES = ("secret", "432:")

# Before a line's own text can stand its number, its file's name, or a diff's sign.
_LINE = (
    r"(?m)^(?: {0,8}+\d++(?:[\t→]|[|:] ?)|L\d++: |[^\s:]{1,200}?[:-]\d++[:-]|[\w./-]{1,200}?\.(?:ya?ml|json)[:-])?"
    r"(?P<indent>[ \t+-]*+)(?:(?P<key>\"?[\w./-]++\"?):(?:[ \t]++|(?=\r?$)))?(?P<value>[^\r\n]*+)"
)
_FLAT_DATA = r"""(?:stringData|data)\\?["']?: ?\{((?:[^{}"]|"(?:[^"\\]|\\.){0,20000}+"){0,2000}+)\}"""
_FLAT_VALUE = r""": ?(?:"((?:[^"\\]|\\.)++)"|'([^']++)'|([^\s,"']++))"""


class _Mapping:
    def __init__(self, column: int) -> None:
        self.column, self.in_data = column, False
        self.is_secret = False  # its `kind` may come before its data or after
        self.data: list[Span] = []


def spans(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    if "432:" in cues:
        for row in compiled(r"432:(?<=[\w*]:[56]432:)[\w*-]{1,63}+:[\w*.@-]{1,63}+:(\S{3,})").finditer(text):
            if not looks.is_stand_in(row[1]):
                yield row.span(1)
    if "secret" in cues and compiled(r"""kind\\?["']?: ?\\?["']?Secret(?:List)?\b""").search(text):
        found = (*_indented(text), *_flat(text), *_flat_in_string(text))
        yield from (span for span in found if not looks.is_stand_in(text[span[0] : span[1]][:500]))


def _indented(text: str) -> Iterator[Span]:
    """YAML, and JSON with one entry on a line."""
    open_: list[_Mapping] = []
    for line in compiled(_LINE).finditer(text):
        indent, key, value = line["indent"], (line["key"] or "").strip('"'), line["value"].rstrip(" ,")
        is_break = indent.strip("+ ") in ("---", "----") and not (key or value)
        if not (key or value or is_break) or value.startswith(("#", "@@")):
            continue
        column = -1 if is_break else len(indent)
        while open_ and (open_[-1].column > column or (open_[-1].column == column and indent.endswith("- "))):
            closed = open_.pop()
            yield from closed.data if closed.is_secret else ()
        if open_ and open_[-1].in_data and column > open_[-1].column:
            if not compiled(r"[|>][+-]?$|$").match(value):
                quote = len(value) > 2 and value[0] == value[-1] and value[0] in "\"'"
                open_[-1].data.append((line.start("value") + quote, line.start("value") + len(value) - quote))
        elif key:
            if not open_ or open_[-1].column < column:
                open_.append(_Mapping(column))
            open_[-1].in_data = key in ("data", "stringData") and value in ("", "{")
            open_[-1].is_secret |= key == "kind" and value.strip("\"'") == "Secret"
    yield from (span for mapping in open_ if mapping.is_secret for span in mapping.data)


def _flat(text: str) -> Iterator[Span]:
    """Data on one line, as in the annotation that `kubectl apply` leaves."""
    for data in compiled(_FLAT_DATA).finditer(text):
        if "\n" not in data[1] and not text.endswith("meta", 0, data.start()):
            yield from (one.span(one.lastindex or 0) for one in compiled(_FLAT_VALUE).finditer(text, *data.span(1)))


def _flat_in_string(text: str) -> Iterator[Span]:
    """In JSON, that annotation is itself JSON inside a string."""
    for data in compiled(r'\\"(?:stringData|data)\\": ?\{([^{}\n]*+)\}').finditer(text):
        yield from (one.span(1) for one in compiled(r': ?\\"([^"]+?)\\"').finditer(text, *data.span(1)))
