"""The team's rules as TOML, which people edit by hand. A rule's keys are the options of `gate add`."""

import json
import re
import shlex
import tomllib
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from hardwon.capture.sanitise import safe_text
from hardwon.core.decoding import text_of
from hardwon.core.errors import NOT_TOML, InvalidInput, toml_fault
from hardwon.core.model import Json
from hardwon.gates import content, exact
from hardwon.gates.gate import Form
from hardwon.gates.pattern import CallPattern
from hardwon.memories.writing import checked_text
from hardwon.notes.reading import words
from hardwon.text.plain import one_line

PREAMBLE = """\
# Rules for this repository's coding agents, shared through Hardwon.
# A change here takes effect for each person once they have run `hardwon team trust`.
# Each rule has a `text`. Optional: the options of `hardwon gate add`, such as command, path or ask, or gate = false.
# With kind = "decision", it records a choice and its reason.
"""

KINDS = ("rule", "decision")

_MAX_BYTES = 2**20
_PARTS = {"path": "paths", "branch": "branches", "tool": "tools", "except": "except_commands"}
_PARTS |= {f"except_{name}": f"except_{_PARTS[name]}" for name in ("path", "branch", "tool")}
_LISTS = ("command", *_PARTS, *(name for name in exact.LISTS if name not in _PARTS.values()))
_FLAGS = ("ask", "finish")
_KEYS = ("text", *_LISTS, *_FLAGS, "instead", "gate", "form", "kind")
_PLURALS = {"commands": "command", "branches": "branch", "paths": "path", "tools": "tool", "rules": "rule"}
_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*rules?[ \t]*\]\]", re.MULTILINE | re.IGNORECASE)
_BLOCK = re.compile(rf"(?:^[ \t]*#.*\n){{0,50}}{_HEADER.pattern}", _HEADER.flags)  # with the comment above it
_CONFLICT = re.compile(r"^(?:<{7}|>{7}) ", re.MULTILINE)
_JOINERS = "\u200c\u200d\u200e\u200f"  # which some scripts and emoji need


class Rule(NamedTuple):
    text: str
    form: Form | None  # None: whatever can be read from the text
    kind: str = "rule"  # or "decision"

    def to_json(self) -> str:
        return json.dumps({"text": self.text, "form": self.form and self.form.to_json(), "kind": self.kind})

    @classmethod
    def from_json(cls, text: str) -> "Rule":
        data = json.loads(text)
        return cls(data["text"], data["form"] and Form.from_json(data["form"]), data.get("kind", "rule"))


def read(path: Path) -> str:
    if path.is_symlink() or not path.is_file():  # a link could lead to any of the user's files
        raise InvalidInput("it is not a regular file.")
    with open(path, "rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InvalidInput("it is larger than 1 MiB.")
    return text_of(data).replace("\r\n", "\n").replace("\r", "\n")


def parse(document: str) -> list[Rule]:
    try:
        top = _keyed(tomllib.loads(document), ("rule",))
    except NOT_TOML as error:
        if conflict := _CONFLICT.search(document):
            raise InvalidInput(f"line {_line(document, conflict.start())} has a merge conflict.") from None
        raise InvalidInput(f"it is not TOML: {toml_fault(document, error)}. Put text in straight quotes.") from None
    tables = top.get("rule", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InvalidInput("each rule must start with a line `[[rule]]`, with two brackets.")
    starts, rules = [header.start() for header in _HEADER.finditer(document)], dict[str, Rule]()
    for number, table in enumerate(tables):
        try:
            rule = _rule(_keyed(table, _KEYS))
            if rules.setdefault(words(rule.text), rule) != rule:
                raise InvalidInput("an earlier rule has the same text.")
        except InvalidInput as error:
            place = f"at line {_line(document, starts[number])}" if len(starts) == len(tables) else number + 1
            raise InvalidInput(f"the rule {place}: {error}") from None
    return list(rules.values())


def with_rules(document: str, rules: Sequence[Rule]) -> str:
    """Each goes to its place in the alphabet, so that two people's additions seldom conflict. Comments stay."""
    document = document.rstrip("\n") + "\n" if document.strip() else PREAMBLE + "\n"
    starts = [block.start() for block in _BLOCK.finditer(document)]
    blocks = [document[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=False)]
    head, named = document[: starts[0]] if starts else document, []
    for block in blocks:
        with suppress(InvalidInput):
            named.append((words(parse(block)[0].text), block))
    if len(named) != len(blocks) or (not blocks and parse(document)):
        raise InvalidInput("its layout is not one `[[rule]]` for each rule, so add these by hand.")
    for rule in rules:
        key, keys = words(rule.text), [key for key, _ in named]
        if key in keys:
            old = named.pop(place := keys.index(key))[1]
            comment = old[: next(_HEADER.finditer(old)).start()]
        else:
            place, comment = next((number for number, other in enumerate(keys) if other > key), len(keys)), ""
        named.insert(place, (key, comment + _block(rule)))
    return "\n\n".join(part.strip("\n") for part in (head, *(block for _, block in named)) if part.strip()) + "\n"


def _rule(table: Json) -> Rule:
    lists = {name: _texts(name, table.get(name, [])) for name in _LISTS}
    text, instead, spelled = (_text(name, table.get(name, "")) for name in ("text", "instead", "form"))
    if odd := [name for name in ("gate", *_FLAGS) if not isinstance(table.get(name, True), bool)]:
        raise InvalidInput(f"`{odd[0]}` must be true or false, without quotes.")
    is_gated, flags = table.get("gate", True), {name: True for name in _FLAGS if table.get(name)}
    is_exact = any(lists.values()) or bool(instead or flags)
    if is_exact + bool(spelled) + (not is_gated) > 1:
        raise InvalidInput("`gate = false`, `form` and the keys that spell out a gate exclude one another.")
    if (kind := _text("kind", table.get("kind", "rule")).lower()) not in KINDS:
        raise InvalidInput(f"there is no kind {one_line(kind, 40)!r}. Choose from: {', '.join(KINDS)}.")
    if kind == "decision" and (is_exact or spelled):
        raise InvalidInput("a decision has no gate. Leave `kind` out to make it a rule.")
    is_gated &= kind == "rule"
    form = (
        _exact(lists, instead, flags)
        if is_exact
        else checked_form(spelled)
        if spelled
        else None
        if is_gated
        else Form()
    )
    if not (text or (form and form.patterns)):
        raise InvalidInput('it needs a `text`, such as text = "Never force-push to main."')
    return Rule(checked_text(text or f"Not allowed: {form}."), form, kind)


def _exact(lists: dict[str, list[str]], instead: str, flags: Json) -> Form:
    if odd := [name for name in lists["access"] if name.lower() not in exact.ACCESSES]:
        raise InvalidInput(f"there is no access {odd[0]!r}. Choose from: {', '.join(exact.ACCESSES)}.")
    parts: Json = {_PARTS.get(name, name): some for name, some in lists.items() if name != "command"}
    return exact.form(lists["command"], instead=instead, **parts | flags)


def checked_form(text: str) -> Form:
    with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
        form = Form.from_json(json.loads(text))
        for pattern in (*form.patterns, *form.needs, *form.exceptions):
            for one in fields(pattern):
                if type(value := getattr(pattern, one.name)) is not type(one.default):
                    raise TypeError
                _texts("form", list(value) if isinstance(value, tuple) else str(value))
            if pattern.text:
                content.check(pattern.text)
        if str(form) and all(one.program or one.path or one.tool for one in form.patterns):
            return replace(form, instead=_text("form", form.instead), grave=False)
    raise InvalidInput("`form` is not as `hardwon team share` writes it. Use `command`, `path` or `tool`.")


def _block(rule: Rule) -> str:
    if rule.kind == "decision":
        return "[[rule]]\n" + tomlkit.dumps({"text": rule.text, "kind": rule.kind})
    keys = {"text": rule.text} | (_spelled(replace(rule.form, grave=False)) if rule.form else {})
    return "[[rule]]\n" + tomlkit.dumps(keys)


def _spelled(form: Form) -> Json:
    """In the keys that people would write, wherever those say exactly the same."""
    if not form.patterns:
        return {"gate": False}
    commands, paths = [one for one in form.patterns if one.program], [one for one in form.patterns if one.path]
    lists: dict[str, list[str]] = {
        "command": [_command(one) for one in commands if one.part != "branch_name"],
        "branch": list(commands[0].branches) if commands else [],
        "unless": list(commands[0].unless) if commands else [],
        "path": [one.path for one in paths],
        "access": list(paths[0].access) if paths and paths[0].access != ("edit",) else [],
        "tool": [one.tool for one in form.patterns if one.tool],
        "except": [_command(one) for one in form.exceptions if one.program],
        "except_path": [one.path for one in form.exceptions if one.path],
        "except_branch": [name for one in form.exceptions if not one.program for name in one.branches],
        "except_text": [one.text for one in form.exceptions if one.text],
        "needs": [next((k for k, check in exact.CHECKS.items() if check == one), _command(one)) for one in form.needs],
    }
    for one in (one for one in form.patterns if one.part):
        lists.setdefault("adds" if one.part == "lines" else one.part + "_must" * one.must, []).append(one.text)
    lists = {name: list(dict.fromkeys(some)) for name, some in lists.items()}
    flags = {name: True for name, is_set in (("ask", form.ask), ("finish", form.patterns[0].finish)) if is_set}
    with suppress(InvalidInput):
        if _exact(lists, form.instead, flags) == form:
            keys = {name: some[0] if len(some) == 1 else some for name, some in lists.items() if some}
            return keys | flags | ({"instead": form.instead} if form.instead else {})
    return {"form": tomlkit.string(text := json.dumps(form.to_json()), literal="'" not in text)}


def _command(pattern: CallPattern) -> str:
    line = shlex.join([pattern.program, *pattern.verbs, *pattern.options, *pattern.operands])
    return f"{line} | {pattern.feeds}" if pattern.feeds else line


def _keyed(table: Json, known: Sequence[str]) -> Json:
    found: Json = {}
    for given, value in table.items():
        if (key := _PLURALS.get(name := given.lower().replace("-", "_"), name)) not in known:
            choices = f"Choose from: {', '.join(known)}." if len(known) > 1 else "Start each rule with `[[rule]]`."
            raise InvalidInput(f"there is no key `{one_line(given, 40)}`. {choices}")
        if key in found and not (key == "rule" and isinstance(value, list) and isinstance(found[key], list)):
            raise InvalidInput(f"`{key}` is given twice.")
        found[key] = found[key] + value if key in found else value
    return found


def _texts(key: str, value: Any) -> list[str]:
    return [_text(key, one) for one in (value if isinstance(value, list) else [value])]


def _text(key: str, value: Any) -> str:
    """What the user is shown must be all that their agents would be told."""
    if not isinstance(value, str):
        raise InvalidInput(f"`{key}` must be text in quotes.")
    for character in value:
        if unicodedata.category(character) in ("Cc", "Cf") and character not in f"\n\t{_JOINERS}":
            hint = " In double quotes, a backslash must be doubled." if character < " " else ""
            raise InvalidInput(f"`{key}` holds the invisible character U+{ord(character):04X}.{hint}")
    text = safe_text(unicodedata.normalize("NFC", value).replace("\xa0", " "))
    return text if key in exact.REGEXES else text.strip()


def _line(document: str, offset: int) -> int:
    return document.count("\n", 0, offset) + 1
