"""Every way in which Hardwon shortens an output that nobody asked it to. Each touches only noise."""

import re
from typing import NamedTuple

from hardwon.core.model import ToolCall
from hardwon.outputs import command_lines, digest, lines, noise
from hardwon.outputs.accounts import HOST_CAP
from hardwon.text import digests
from hardwon.text.plain import clean

_AGES_FROM = 2000  # bytes. A shorter output is not worth the loss of the provider's cache from there on
_FLOOD = 5000
_MARKS = 2000  # bytes allowed for a digest's own words
_WORD = r"""(?:[\w./:=@%+,*\[\]-]|'[^'\n]*'|"[^"$`\\\n]*")++"""
_LONE = re.compile(rf"(?P<lead>(?:cd {_WORD} && )?(?:\w+=[\w./:-]* )*+)(?:{_WORD} *+)++(?:(?<= 2)>&1)?")
_STAYS_RUNNING = re.compile(r"watch|\s-w\b|--ui\b|--inspect|^vitest$")
_NO_PROGRAMS = ("time", "exec", "command", "eval", "sudo")


class Shortened(NamedTuple):
    digest: str | None = None  # in place of the output, at once
    reference: str = ""  # in place of either, once it is old


def shortened(id: str, call: ToolCall, stored: str, shown: int = 0) -> Shortened:
    """`call` is as the host sent it, and `stored` its masked output. The host would show `shown` bytes, if not all."""
    size = len(call.output.encode("utf-8", "replace"))
    if call.action != "shell" or size < _AGES_FROM or not noise.kinds(call.subject) or digest.is_data(call.output):
        return Shortened()
    exit_code = 0 if call.exit_code is None and call.status == "ok" else call.exit_code
    moved = clean(call.output).count("\n") != stored.count("\n")
    note = digests.CUT_NOTE if digests.was_cut(call) else digests.MOVED_NOTE * moved
    most, sieve = max(HOST_CAP, shown), digest.sieved(call.output)
    # A sample of its lines could miss a failure, and a flood of failures would outlast the hook.
    if sieve.whole is None or sum(line.kind in lines.FAILURES for line in sieve.finish()) > _FLOOD:
        return Shortened()
    unsafe = digest.masked_only_in_context(stored.split("\n")) if stored != clean(call.output) else None
    made = digest.make(sieve, size, digest.Origin(id, call.subject, exit_code, note), most - _MARKS, unsafe)
    failed = call.status == "failed" or bool(exit_code)
    # Behind `|| true`, a linter's findings in a form that we do not know would look like a pass.
    failed |= "lint" in noise.kinds(call.subject) and not made.has_totals and bool(re.search("[|;\n]", call.subject))
    # Where failures would be left out, or we cannot see why the run failed, the host's own handling stands.
    fits = made.is_complete and len(made.text.encode()) <= most and (made.shows_failure or not failed)
    # A failure may still be in hand many calls later, so only a pass ages.
    ages = made.is_complete and not failed and not made.shows_failure
    return Shortened(
        made.text if fits and digest.is_worthwhile(made.text, size) else None, digests.reference(id) * ages
    )


def wrapped(command: str, runner: str) -> str | None:
    """A lone test or build command, run through `runner`. None for anything that the shell would do more with."""
    command = command.strip()
    match = _LONE.fullmatch(command) if len(command) < 2000 else None
    if not match or _STAYS_RUNNING.search(rest := command[match.end("lead") :]):
        return None
    # A shell's own words, such as `time`, are no programs, and `sudo` may need the terminal.
    if not noise.kinds(rest) or not command_lines.checks(rest) or rest.split()[0] in _NO_PROGRAMS:
        return None
    return f"{match['lead']}{runner} run -- {rest}"
