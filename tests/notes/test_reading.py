import pytest

from hardwon.notes import reading
from hardwon.text.markdown import sections

DOCUMENT = """\
---
description: "Café rules"
globs: src/**
---
Before any heading.

# Deploying
## Staging
```sh
# not a heading
make deploy
```

Production
----------
Ask Zoë first.

# Imports
@AGENTS.md
"""
SECTIONS = [
    ("Café rules", "Before any heading."),
    ("Café rules > Deploying > Staging", "```sh\n# not a heading\nmake deploy\n```"),
    ("Café rules > Deploying > Production", "Ask Zoë first."),
]
SAVED = {
    "plain": DOCUMENT.encode(),
    "bom": DOCUMENT.encode("utf-8-sig"),
    "crlf": DOCUMENT.replace("\n", "\r\n").encode(),
    "cr": DOCUMENT.replace("\n", "\r").encode(),
    "utf-16": DOCUMENT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": DOCUMENT.encode("utf-16-be"),
    "windows-1252": DOCUMENT.encode("cp1252"),
    "a stray NUL": DOCUMENT.replace("first.", "first.\0").encode(),
    "blank lines": ("\n\n" + DOCUMENT.replace("\n\n", "\n \n\n\n") + "\n\n").encode(),
    "trailing spaces": DOCUMENT.replace("\n", "  \n").encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_gives_the_same_sections_however_it_was_saved(home, write, way):
    assert list(sections(reading.read(write(home / "a.md", SAVED[way])))) == SECTIONS


def test_a_rule_at_the_top_is_not_front_matter():
    assert [text for _, text in sections("---\nKeep this.\n\n---\nAnd this.")] == ["---\nKeep this.\n\n---\nAnd this."]
