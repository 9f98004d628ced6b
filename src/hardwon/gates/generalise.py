"""Makes a gate from the call that a thumbs-down was about: wide enough for other spellings, and no wider."""

import glob
import re
from collections.abc import Sequence
from dataclasses import replace

from hardwon.core.model import ToolCall
from hardwon.core.redact import MASK
from hardwon.gates import checks, examples, hazards, phrases, sentences
from hardwon.gates.calls import line_of
from hardwon.gates.gate import CompiledGate, Form
from hardwon.gates.location import CallLocation
from hardwon.gates.pattern import TAKES_PATHS, CallPattern, tool_name
from hardwon.gates.rulebook import Rulebook
from hardwon.shell import programs, sql
from hardwon.shell.invocation import UNKNOWN, Invocation

_BYSTANDERS = """: > cd pushd popd echo printf true false set export source . ls pwd cat head tail grep rg sort uniq
    wc cut tr tee less jq awk sed sleep mkdir date which yes"""
_LOOKING = {"status", "log", "diff", "show", "fetch", "ps", "get", "list", "ls", "plan", "init"}
_COSMETIC = {"--", "--quiet", "--verbose", "-v", "--silent", "--yes", "-y", "--json", "--color", "--no-color"}
_COSMETIC |= {"--message", "--set-upstream", "--no-pager", "--output", "--jobs", "-j", "--detach", "--body", "--title"}
_SCOPES = ("--namespace", "--context", "--kube-context", "--profile", "--stack", "-target", "--all", "--filename")
_ROUTINE = {"clean", "build", "compile", "assemble", "package", "test", "check", "verify", "lint", "all"}
_SKIPS = re.compile(r"--exclude-task=|--define=[\w.]*skip|--batch-mode|--no-daemon")
_ON_A_BRANCH = ("push", "commit", "merge")
_RIVALS = {*phrases.JS_MANAGERS, "pip", "uv", "poetry", "conda"}


def from_call(call: ToolCall, note: str, site: CallLocation) -> Form:
    """A note that states a rule which this call breaks is taken at its word. Any other only points at a part."""
    stated, grave = sentences.compile_rule(note), hazards.sounds_destructive(note)
    if meets(stated, call, site):
        return replace(stated, grave=grave)
    said, line = _said(note), line_of(call)
    if call.action in ("edit", "read"):
        patterns = _of_files(line[0], said, site)
    elif culprit := _culprit(line, said, site):
        patterns = _of_files(culprit, said, site) if culprit.program == ">" else _of_command(culprit, said, site)
    else:
        patterns = [CallPattern(tool=tool_name(call.tool))] if call.action != "shell" else []
    better = re.search(r"(?i)(?<!n't )(?<!not )(?<!never )\b(?:use|run) (`[^`]+`|\S+(?= instead))", note)
    return Form(tuple(dict.fromkeys(patterns)), instead=better[1] if better else "", grave=grave)


def meets(form: Form, call: ToolCall, site: CallLocation) -> bool:
    return bool(Rulebook.of([CompiledGate("", "", form)]).hits(call, site, passed=()))


def suspicion(call: ToolCall, note: str, site: CallLocation) -> tuple[int, ...]:
    """Orders a turn's calls by how likely a thumb is to mean them."""
    line, said = line_of(call), _said(note)
    if call.action == "shell":
        return max((_blame(line, number, said, site)[:5] for number in range(len(line))), default=())
    named = {file.rpartition("/")[2].lower() for file in call.files} | {tool_name(call.tool).rpartition("_")[2]}
    acts = call.action == "edit" or "mcp" in call.tool.lower()
    return bool(named & said - {"edit", "write", "read"}), 0, 0, 0, acts


def _said(note: str) -> set[str]:
    return {word.lower() for word in re.findall(r"(?<![./*-])[\w./*-]*\w", note)}


def _culprit(line: Sequence[Invocation], said: set[str], site: CallLocation) -> Invocation | None:
    here = [number for number, call in enumerate(line) if not call.elsewhere and not call.is_rehearsal]
    return line[max(here, key=lambda number: _blame(line, number, said, site))] if here else None


def _blame(line: Sequence[Invocation], number: int, said: set[str], site: CallLocation) -> tuple[int, ...]:
    call = line[number]
    found = hazards.of(call, site)
    inner = next((one for one in line[number + 1 : number + 2] if examples.wraps(call, one)), None)
    is_script = call.words[:1] == ("run",) and call.program in programs.BUILT_IN
    is_wrapper = bool(inner and not inner.elsewhere and not is_script)
    edits = bool(checks.changed(call, site))
    is_idle = call.program in _BYSTANDERS.split() or (call.verbs > 0 and call.words[0] in _LOOKING)
    acts = not (is_wrapper or is_idle)
    named = {call.program} if is_wrapper else {call.program, *call.words, *call.arguments, *dict(call.files).values()}
    return (
        min(2, len({word.lower() for word in named} & said - phrases.PROSE)) * (not is_idle or edits),
        any(hazard.destructive for hazard in found),
        acts and hazards.is_destructive(call, site),
        bool(found),
        acts,
        edits,
        not is_wrapper,
        -len(call.via),
        bool(call.feeds),
        number,
    )


def _of_files(call: Invocation, said: set[str], site: CallLocation) -> list[CallPattern]:
    files = [(access, site.file(call.folder, path)) for access, path in call.files]
    named = [(access, file) for access, file in files if file.absolute.rpartition("/")[2].lower() in said]
    return [
        CallPattern(path=glob.escape("./" + file.relative if file.relative else file.absolute), access=(access,))
        for access, file in named or files
    ]


def _of_command(call: Invocation, said: set[str], site: CallLocation) -> list[CallPattern]:
    whole, found = _literal(CallPattern.of(call)), hazards.of(call, site)
    if call.feeds == "sh":
        return [CallPattern(call.program, feeds="sh")]
    if call.program == "sudo":
        return [CallPattern("sudo")]
    if "--in-place" in call.options and call.files:
        return _of_files(call, said, site)
    whole = replace(whole, feeds="", branches=_branches(call, found, said, site))
    if call.program in _RIVALS and said & (_RIVALS - {call.program}):  # the tool was wrong, whatever it was asked
        return [CallPattern(call.program, whole.verbs[:1])]
    if found:
        return _of_hazard(call, whole, found, said, site)
    options = [option for option in whole.options if option.partition("=")[0] not in _COSMETIC or option in said]
    if call.program not in programs.OPTIONS:  # what these mean to an unknown program cannot be told
        options += [option for option in whole.options if option.startswith(("-v=", "-y=")) and option not in options]
    if blamed := [option for option in options if _is_said(option, call, said)]:
        return [replace(whole, options=tuple(blamed), operands=())]
    if call.program in programs.TASK_RUNNERS:
        whole = replace(whole, operands=_blamed_tasks(whole.operands, said))
        options = [option for option in options if not _SKIPS.match(option)]
    alone = not (options or whole.verbs or whole.operands)
    return [replace(whole, options=tuple(options), alone=alone and not call.words)]


def _blamed_tasks(operands: tuple[str, ...], said: set[str]) -> tuple[str, ...]:
    """Of `mvn clean deploy`, the task that the note names, or else those that are not routine. Settings stay."""
    tasks = [word for word in operands if "=" not in word]
    blamed = [task for task in tasks if task.lower() in said] or [task for task in tasks if task not in _ROUTINE]
    return tuple(word for word in operands if word in (blamed or tasks) or "=" in word)


def _of_hazard(
    call: Invocation, whole: CallPattern, found: list[hazards.Hazard], said: set[str], site: CallLocation
) -> list[CallPattern]:
    """The words that make it dangerous, with what it was aimed at. The rest was incidental."""
    blamed = [one for one in found if any(_is_said(option, call, said) for option in one.pattern.options)]
    found = blamed or [one for one in found if one.destructive] or found
    options = [option for one in found for option in one.pattern.options]
    options += [
        option
        for option in whole.options
        if option.partition("=")[0] in _SCOPES and call.program != "git" and call.program != "docker"
    ]
    core = replace(whole, options=tuple(dict.fromkeys(options)), operands=())
    if call.program == sql.PROGRAM and "--where" not in call.options and call.words[0] in ("delete", "update"):
        core = replace(core, unless=("--where",))
    if not any(one.aimed for one in found):
        return [core]
    targets = [glob.escape(word) for word in call.words[len(whole.verbs) :] if UNKNOWN not in word]
    if call.program in TAKES_PATHS:
        files = [site.file(call.folder, path) for path in CallPattern.of(replace(call, loose={})).operands]
        targets = [glob.escape(file.relative or file.absolute) for file in files]
        named = [path for path in targets if path.rpartition("/")[2].lower() in said]
        return [replace(core, operands=(path,)) for path in named or targets] or [core]
    if call.program == "kill" or whole.verbs == ("delete", "pod"):  # these are called something else next time
        return [core]
    return [replace(core, operands=tuple(targets))]


def _branches(call: Invocation, found: list[hazards.Hazard], said: set[str], site: CallLocation) -> tuple[str, ...]:
    """A push is wrong for its branch, unless it was the `--no-verify` that was wrong."""
    if call.program != "git" or (branch := site.branch(call)) in ("", "*") or UNKNOWN in branch:
        return ()
    is_about_branch = "".join(call.words[:1]) in _ON_A_BRANCH and (not found or any(one.destructive for one in found))
    return (glob.escape(branch),) if is_about_branch or branch.lower() in said else ()


def _is_said(option: str, call: Invocation, said: set[str]) -> bool:
    name = option.partition("=")[0]
    return name in said or (len(name) > 5 and name.lstrip("-") in said - {word.lower() for word in call.words})


def _literal(pattern: CallPattern) -> CallPattern:
    """A star in a real call is only a star, and what was redacted may have been anything."""
    options, operands, verbs = (
        tuple(glob.escape(part).replace(glob.escape(MASK), "*") for part in parts)
        for parts in (pattern.options, pattern.operands, pattern.verbs)
    )
    return replace(pattern, options=options, operands=operands, verbs=verbs)
