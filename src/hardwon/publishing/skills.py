"""Memories as Agent Skills: a folder for each skill, with a `SKILL.md` whose front matter says when to read it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hardwon.memories.records import Triggers
from hardwon.memories.rows import MemoryRow
from hardwon.publishing import block
from hardwon.publishing.choosing import bullet, inert, signs
from hardwon.text.excerpts import undecorated
from hardwon.text.plain import one_line

_NAME_LENGTH, _DESCRIPTION_LENGTH = 64, 1024  # the specification's


class Skill(NamedTuple):
    name: str
    description: str
    body: str


def of(project: str, rows: Sequence[MemoryRow], triggers: Mapping[str, Triggers]) -> Iterator[Skill]:
    """Every description is in every session's context, so only a lesson that has its own moment is its own skill."""
    if commands := [row for row in rows if row["kind"] == "procedure"]:
        when = f"The commands that build, test and check {project}. Use before running any of those."
        yield Skill(_name(project, "commands"), when, "\n".join(["# Commands that worked\n", *map(bullet, commands)]))
    if general := [row for row in rows if row["kind"] == "lesson" and row["id"] not in triggers]:
        topics = "; ".join(one_line(row["text"], 60) for row in general)
        when = (
            f"Lessons from earlier work on {project}. Use before changing its code, or when stuck. Among them: {topics}"
        )
        yield Skill(_name(project, "lessons"), when, "\n".join(["# Lessons\n", *map(bullet, general)]))
    for row in rows:
        if own := triggers.get(row["id"]):
            gist = one_line(undecorated(row["text"]), 200)
            whose = "Noted by an agent, and not confirmed by a person.\n\n" * (row["author"] == "agent")
            name = _name(" ".join(gist.split()[:5]), row["id"][1:7])
            when = f"{gist.rstrip('.')}. Use when the work involves: {signs(own)}"
            yield Skill(name, when, whose + inert(row["text"]))


def page(skill: Skill, owner: str) -> str:
    # A JSON string is a YAML one. Some readers refuse angle brackets, or end the front matter at any three dashes.
    words = re.sub("-{3,}", "--", re.sub("[<>\ufffe\uffff]", " ", inert(skill.description)))
    description = json.dumps(one_line(words, _DESCRIPTION_LENGTH), ensure_ascii=False)
    front = f'---\nname: {skill.name}\ndescription: {description}\nmetadata:\n  hardwon-project: "{owner}"\n---\n\n'
    return f"{front}{block.wrapped(skill.body, front)}\n"


def owner_of(text: str) -> str:
    found = re.search(r"^ +hardwon-project: \W?(\w+)", text.partition("\n---")[0], re.MULTILINE)
    return found[1] if found else ""


def _name(words: str, ending: str) -> str:
    start = "-".join(re.findall("[a-z0-9]+", words.lower()))[: _NAME_LENGTH - len(ending) - 1].rstrip("-")
    return f"{start or 'hardwon'}-{ending}"
