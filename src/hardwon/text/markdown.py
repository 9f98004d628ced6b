"""Cuts a Markdown document into sections."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from hardwon.text.plain import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

OPENING = re.compile(r"\s*---[ \t]*\n")
CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_MATCH_KEY = re.compile(r"""(?:^|^\{|\A\s+)["']?match["']?[ \t]*:""", re.MULTILINE | re.IGNORECASE)
FRONT_MATTER = re.compile(r"\A---\n(?=\n*[\w-]+:)(.*?)\n(?:---|\.\.\.)(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"^(?:title|description):[ \t]*([^\s>|].*)", re.MULTILINE | re.IGNORECASE)
_ONLY_IMPORTS = re.compile(r"(?:@\S++\s*+)++")
_MAX_HEADING = 120


class Section(NamedTuple):
    heading: str  # with those above it: "Deploying > Staging"
    text: str


def sections(document: str) -> Iterator[Section]:
    """`document` has LF line ends. Front matter names the document; a heading with nothing under it is left out."""
    document = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in document.split("\n"))).strip("\n")
    trail: list[tuple[int, str]] = []
    if front := FRONT_MATTER.match(document):
        document = document[front.end() :]
        trail += [(0, title.strip("\"'")) for title in _TITLE.findall(front[1])[:1]]
    lines, start = document.split("\n"), 0
    for first, after, level, title in [*_headings(document), (len(lines), 0, 0, "")]:
        text = "\n".join(lines[start:first]).strip("\n")
        if text and not _ONLY_IMPORTS.fullmatch(text):
            yield Section(" > ".join(one_line(name, _MAX_HEADING) for _, name in trail if name), text)
        trail, start = [*(above for above in trail if above[0] < level), (level, title)], after


def is_lesson(document: str) -> bool:
    """Whether its front matter has `match`. Also when that is broken, so that the fault is reported."""
    opening = OPENING.match(document)
    return bool(opening and _MATCH_KEY.search(CLOSING.split(document[opening.end() :], maxsplit=1)[0]))


def _headings(document: str) -> Iterator[tuple[int, int, int, str]]:
    tokens = parser().parse(document)
    for token, content in pairwise(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            yield token.map[0], token.map[1], int(token.tag[1]), content.content


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to load, and most checks find that no file has changed

    return MarkdownIt("commonmark").disable("inline")
