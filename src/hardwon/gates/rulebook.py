"""Finds the gates that a call meets. They are indexed, so that a thousand cost no more than one."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache, partial

from hardwon.core.model import Json, ToolCall
from hardwon.gates import checks, content, equivalents, globs, hazards, searches
from hardwon.gates.calls import line_of
from hardwon.gates.gate import CompiledGate, Form
from hardwon.gates.location import CallLocation, File
from hardwon.gates.pattern import TAKES_PATHS, CallPattern
from hardwon.shell import programs, sql, touches
from hardwon.shell.inline import INTERPRETERS
from hardwon.shell.invocation import EVERY_BRANCH, Access, Invocation, unquoted
from hardwon.text.patterns import has

_LETTERS = re.compile(r"[^\W\d_]+|[<>]|(?<![^\s;&|(])\.(?!\S)")
_TOOLS = "tool:"
_WITH_FOLDERS = {"delete": "kept:", "read": "secret:"}  # the gates on files that a call may reach through a folder


@dataclass(frozen=True, slots=True)
class GateMatch:
    gate: CompiledGate
    subject: str  # the part of the call that it met
    destructive: bool
    found: str = ""  # for a gate on text: the line, message or name that breaks the rule


class Rulebook:
    def __init__(self, data: Json) -> None:
        """`data` is what `pack` made."""
        self._packed: list[Json] = data.get("gates", [])
        self._index: dict[str, list[int]] = data.get("index", {})
        self._signs = set(data.get("signs", ()))
        self._needing: list[int] = data.get("needing", [])
        self._paths: dict[str, globs.Compiled] = data.get("paths", {})
        self._texts: dict[str, list[str]] = data.get("texts", {})  # by part: what must not be written there
        self._gates: dict[int, CompiledGate] = {}

    @classmethod
    def of(cls, gates: Iterable[CompiledGate]) -> "Rulebook":
        return cls(pack(gates))

    def __bool__(self) -> bool:
        return bool(self._packed)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {packed["id"]: number for number, packed in enumerate(self._packed)}

    def gate(self, number: int) -> CompiledGate:
        if number not in self._gates:
            packed = self._packed[number]
            self._gates[number] = CompiledGate(**{**packed, "form": Form.from_json(packed["form"])})
        return self._gates[number]

    @property
    def gates(self) -> list[CompiledGate]:
        return list(map(self.gate, range(len(self._packed))))

    def needs(self, site: CallLocation) -> set[CallPattern]:
        gates = map(self.gate, self._needing)
        return {need for gate in gates if gate.project in ("", site.project()) for need in gate.form.needs}

    def may_meet(self, call: ToolCall) -> bool:
        """False for most commands, which then need no parsing."""
        if call.action != "shell" or "" in self._signs or "\\x" in call.subject:
            return bool(self)
        return not self._signs.isdisjoint(_LETTERS.findall(unquoted(call.subject)))

    def hits(self, call: ToolCall, site: CallLocation, passed: Collection[str] | None = None) -> list[GateMatch]:
        """Without `passed`, a session's record of checks, the gates that depend on one are skipped."""
        found = {hit.gate.id: hit for hit in self._tool_hits(call, site)}
        line = line_of(call) if self.may_meet(call) else []
        for one in line:
            hits = *self._command_hits(one, line, site), *self._like_hits(one, line, site)
            for hit in (*hits, *self._file_hits(content.with_sources(one, line, site), site)):
                needs = hit.gate.form.needs
                if needs and (passed is None or checks.are_met(needs, passed, one, line, site)):
                    continue
                if hit.destructive or hit.gate.id not in found:
                    found[hit.gate.id] = hit
        if outer := site.from_superproject():  # its gates hold in its submodules too
            found = {hit.gate.id: hit for hit in self.hits(call, outer, passed)} | found
        return list(found.values())

    def called_for(self, line: Sequence[Invocation], site: CallLocation) -> set[str]:
        """The gates on finishing that the line's changes bring into play."""
        changed = (file for call in line for file in checks.changed(call, site))
        gates = [gate for gate in map(self.gate, self._needing) if gate.form.patterns[0].finish]
        return {gate.id for file in changed for gate in gates if self._covering(gate, file, Invocation(""), site)}

    def _indexed(self, keys: Iterable[str]) -> Iterator[CompiledGate]:
        return map(self.gate, sorted({number for key in keys for number in self._index.get(key, ())}))

    def _found(self, part: str, text: str) -> list[str]:
        """The keys of the gates that may forbid this text."""
        return [f"{part}:{regex}" for regex in content.found_among(self._texts.get(part, ()), text)] if text else []

    def _compiled(self, glob: str) -> globs.Compiled:
        return self._paths.get(glob) or globs.compiled(glob)  # the last release's snapshot has none

    def _tool_hits(self, call: ToolCall, site: CallLocation) -> Iterator[GateMatch]:
        for gate in self._indexed([_TOOLS] if call.action != "shell" else []):
            named = any(pattern.tool and pattern.matches_tool(call.tool) for pattern in gate.form.patterns)
            named &= not any(one.tool and one.matches_tool(call.tool) for one in gate.form.exceptions)
            if named and gate.project in ("", site.project()):
                yield GateMatch(gate, call.tool, call.action == "other")  # what an MCP tool does cannot be known

    def _command_hits(self, call: Invocation, line: Sequence[Invocation], site: CallLocation) -> Iterator[GateMatch]:
        parts = ["", *call.options]
        parts += (name for word in call.words for name in programs.operand_names(call.program, word))
        parts += (f"{verb} {option}" for verb in call.words[: call.verbs] for option in call.options)
        if call.program in TAKES_PATHS:
            parts += (name for word in call.words for name in site.absolute(call.folder, word).split("/"))
        keys = [f"{call.program} {part}" for part in parts]
        if f"message {call.program}" in self._texts:
            keys += self._found(f"message {call.program}", content.message(call, line, site))
        for gate in self._indexed(keys):
            for pattern in (one for one in gate.form.patterns if one.program and one.matches(call, site)):
                found = _wording(pattern, gate.form, call, line, site) if pattern.part else ""
                if found is None or gate.project not in ("", site.project(call)) or self._spares(gate, call, site):
                    continue
                yield GateMatch(gate, call.text, gate.form.grave or hazards.is_destructive(call, site), found)

    def _like_hits(self, call: Invocation, line: Sequence[Invocation], site: CallLocation) -> Iterator[GateMatch]:
        """A rule against a whole program, or one that names its twin as well, is about which of them to use."""
        for same in equivalents.of(call):
            for hit in self._command_hits(same, line, site):
                form, is_twin = hit.gate.form, same.program in equivalents.TWINS.get(call.program, ())
                is_choice = is_twin and call.program in f"{hit.gate.rule} {form.instead}".lower()
                if not is_choice and any(one.verbs for one in form.patterns if one.program == same.program):
                    yield replace(hit, subject=call.text)

    def _spares(self, gate: CompiledGate, call: Invocation, site: CallLocation) -> bool:
        """A command is spared for its paths only if it names no other."""
        if not gate.form.exceptions:
            return False
        named = [path for _, path in call.files] or call.words[call.verbs :]
        files = [site.file(call.folder, path) for path in named]
        is_excepted = _is_excepted(gate.form, call, site.branch(call), site)
        return is_excepted or (bool(files) and all(self._is_excepted_file(gate.form, file) for file in files))

    def _is_excepted_file(self, form: Form, file: File) -> bool:
        return any(one.path and globs.covers(self._compiled(one.path), file) for one in form.exceptions)

    def _covering(self, gate: CompiledGate, file: File, call: Invocation, site: CallLocation) -> list[CallPattern]:
        form = gate.form
        found = [one for one in form.patterns if one.path and globs.covers(self._compiled(one.path), file)]
        if not found or gate.project not in ("", file.project) or self._is_excepted_file(form, file):
            return []
        if not (form.exceptions or any(one.branches for one in found)):
            return found
        branch = call.branch or site.branch_of(file)
        is_excepted = _is_excepted(form, call, branch, site)
        return [] if is_excepted else [one for one in found if not one.branches or one.is_on(branch)]

    def _file_hits(self, call: Invocation, site: CallLocation) -> Iterator[GateMatch]:
        for access, path in () if call.elsewhere or call.is_rehearsal else self._touched(call, site):
            absolute = site.absolute(call.folder, path)
            written = [one for one in call.changes if one.path == path or fnmatchcase(absolute, "*" + one.path)]
            keys = self._found("lines", "\n".join(one.added for one in written) if "lines" in self._texts else "")
            if not (gates := list(self._indexed([*keys, *("/" + key for key in globs.keys(absolute))]))):
                continue
            file = site.file(call.folder, path)
            name, on_disk = file.relative or file.absolute, site.readable(file.absolute)
            is_new = access == "edit" and on_disk and globs.is_literal(path) and not os.path.lexists(on_disk)
            is_old = access == "edit" and on_disk and os.path.isfile(on_disk)
            done = {access, "create"} if is_new else {access, "modify"} if is_old else {access}
            for gate in gates:
                for pattern in self._covering(gate, file, call, site):
                    if done.intersection(pattern.access):  # what was deleted or read cannot be taken back
                        yield GateMatch(gate, f"{access} {name}", gate.form.grave or access != "edit")
                    elif pattern.part and written:
                        found = content.added_line(pattern.text, written, on_disk, partial(_spares_text, gate.form))
                        if found is not None:
                            yield GateMatch(gate, f"edit {name}", gate.form.grave, found)

    def _touched(self, call: Invocation, site: CallLocation) -> Iterator[tuple[Access, str]]:
        """The paths as written, what their wildcards and links stand for, and what goes with a folder."""
        takes_folders = "--recursive" in call.options or call.program in ("mv", "rimraf", "trash", *INTERPRETERS)
        for access, written in call.files:
            is_pattern = call.program and not globs.is_literal(written)
            for path in (written, *(site.on_disk(call.folder, written) if is_pattern else ())):
                yield access, path
                folder = site.absolute(call.folder, path)
                if access != "delete":
                    yield from ((access, target) for target in site.link_target(call.folder, path))
                elif takes_folders and os.path.isdir(folder):
                    kept = self._guarded(access)
                    yield from ((access, file) for glob in kept for file in globs.within(glob, folder, site))
                if access == "read" and searches.is_deep(call) and os.path.isdir(site.readable(folder)):
                    files = searches.reached(self._guarded(access), folder, site)
                    yield from ((access, file) for file in files if searches.shows(call, file))

    def _guarded(self, access: Access) -> list[str]:
        patterns = (one for gate in self._indexed([_WITH_FOLDERS[access]]) for one in gate.form.patterns)
        return [glob for one in patterns if access in one.access for glob in self._compiled(one.path)]


def _is_excepted(form: Form, call: Invocation, branch: str, site: CallLocation) -> bool:
    return any(
        one.matches(call, site) if one.program else branch != EVERY_BRANCH and one.is_on(branch)
        for one in form.exceptions
    )


def _spares_text(form: Form, text: str) -> bool:
    return any(one.text and has(one.text, text) for one in form.exceptions)


def _wording(
    pattern: CallPattern, form: Form, call: Invocation, line: Sequence[Invocation], site: CallLocation
) -> str | None:
    """The message or name that breaks the pattern, if one does."""
    is_name = pattern.part == "branch_name"
    text = content.new_branch(call) if is_name else content.message(call, line, site)
    if not text or _spares_text(form, text):
        return None
    if pattern.must:
        return None if has(pattern.text, text) or not content.is_known(text, is_name=is_name) else text
    whole = text if has(pattern.text, text) else None
    return next((one for one in text.splitlines() if has(pattern.text, one)), whole)


def heeds_reads(gates: Iterable[CompiledGate]) -> bool:
    """Whether any could meet a call of a host's own tools for reading and searching."""
    return any(
        "read" in one.access or (one.tool and any(map(one.matches_tool, ("Read", "Grep", "Glob"))))
        for gate in gates
        for one in gate.form.patterns
    )


def pack(gates: Iterable[CompiledGate]) -> Json:
    packed: list[Json] = []
    index: dict[str, list[int]] = {}
    paths: dict[str, globs.Compiled] = {}
    texts: dict[str, dict[str, None]] = {}
    signs, needing = set[str](), []
    for number, gate in enumerate(gates):
        packed.append({**{one.name: getattr(gate, one.name) for one in fields(gate)}, "form": gate.form.to_json()})
        needing += [number] * bool(gate.form.needs)
        paths |= {
            one.path: globs.compiled(one.path) for one in (*gate.form.patterns, *gate.form.exceptions) if one.path
        }
        for pattern in (one for one in gate.form.patterns if not one.finish):
            keys = ["/" + globs.key(glob) for glob in paths[pattern.path]] if pattern.path else [_key(pattern)]
            if pattern.part in ("lines", "message") and not pattern.must:
                part = f"{pattern.part} {pattern.program}".strip()
                texts.setdefault(part, {})[pattern.text] = None
                keys = [f"{part}:{pattern.text}"]
            for key in keys:
                index.setdefault(key, []).append(number)
            for access in _WITH_FOLDERS.keys() & pattern.access:
                index.setdefault(_WITH_FOLDERS[access], []).append(number)
            signs.update("".join(_LETTERS.findall(name)[:1]) for name in _names(pattern))
    found = {"gates": packed, "index": index, "signs": sorted(signs), "needing": needing, "paths": paths}
    return found | {"texts": {part: list(regexes) for part, regexes in texts.items()}}


def _key(pattern: CallPattern) -> str:
    """Its rarest part that every match must have."""
    if pattern.tool:
        return _TOOLS
    operands = [word.removeprefix("./") for word in pattern.operands]
    if pattern.program in TAKES_PATHS:
        operands = [name for name in map(posixpath.basename, operands) if name not in ("", ".", "..", "~")]
    options = [option.partition("=")[0] for option in pattern.options]
    verbs = pattern.verbs[:1] if pattern.program in programs.VERBS else ()
    parts = [*operands, *(f"{verb} {option}" for verb in verbs for option in options), *pattern.verbs[::-1], *options]
    return f"{pattern.program} {next(filter(globs.is_literal, parts), '')}"


def _names(pattern: CallPattern) -> Sequence[str]:
    """A command that could match has one of these in it."""
    if pattern.tool:
        return []
    return _names_for(None if pattern.path else pattern.program)


@lru_cache
def _names_for(program: str | None) -> Sequence[str]:
    """For a program, or for any that touches files."""
    mains = (
        {"<", ">", *touches.ANY_PROGRAM} if program is None else sql.CLIENTS if program == sql.PROGRAM else {program}
    )
    mains = mains | equivalents.programs_for(program or "")
    return [*mains, *(other for other, main in programs.MAIN_NAMES.items() if main.partition(" ")[0] in mains)]
