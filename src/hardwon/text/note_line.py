"""The line in which an agent notes what the person has said, in all the ways that models write it."""

import re

MARK = "hardwon"
# Without its `quote` it is no note, but it still reads as one.
NOTE_LINE = re.compile(
    rf"""(?:^(?:[^\w\n]|[\d_]){{0,8}}|(?<=[.!。:])[ *_]{{0,8}}){MARK}[*:]*[ ]*(?:KIND:[ ])?
        (?P<kind>\w+(?P<words>(?:[ ]\w+){{1,3}})?)[*_ ]*
        (?P<details>[(（][^()\n]{{1,120}}[)）])?[*_ ]*[:：](?:[*_]+(?=[ ]))?[ ]*
        (?:(?P<more>\(replaces[^()\n]{{1,120}}\))?
            (?P<text>[^\n]{{4,600}}?)(?:\s*[—–―]+|[ ]-{{1,2}}[ ]|[ ]\((?=["“].*\)$))[ *_]*
            (?:["“„«»「『'‘](?P<quote>[^\n]{{2,2000}})["”“«»」』'’]
                (?P<last>[ ]*\(replaces[^()\n]{{1,120}}\))?(?:[^\w\n]|_)*$
              | ["“„«»「『'‘].*)
          | (?(words)(?!)|.*))""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)


def without_notes(text: str) -> str:
    return NOTE_LINE.sub("", text.replace("\xa0", " ")) if MARK in text.lower() else text
