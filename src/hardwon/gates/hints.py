"""What a person is shown of a rule that has just been written: a call that it stops, or the nearest exact form."""

import re
import shlex
from dataclasses import replace
from itertools import takewhile

from hardwon.gates import clauses, phrases, samples, state
from hardwon.gates.rows import GateRow
from hardwon.memories.records import Gate


def described(row: GateRow) -> Gate:
    gate, form = state.described(row), state.gate_of(row).form
    if form.patterns:
        return replace(gate, example=samples.example(form, row["text"]))
    return replace(gate, nearest=_nearest(row["text"]))


def _nearest(rule: str) -> str | None:
    """It forbids the first command or file that the rule objects to, whatever conditions the rule sets."""
    no_ban = "forget|skip|hesitate|need|worry|mind|been"
    objected = re.search(rf"(?i)\b(?:{clauses.NEVER}|not|instead of) (?!{no_ban})(.+)", rule)
    if not objected or "\n" in rule or len(rule) > 200:
        return None
    words = re.findall(r"`[^`]+`|[^\s,]+(?<![.;:!])|[,.;:!]", objected[1])
    for number, word in enumerate(words):
        run = takewhile(lambda one: one not in phrases.PROSE and one not in ",.;:!", words[number:])
        line = word if word.startswith("`") else " ".join(run) * (word in phrases.KNOWN)
        if phrases.command(line, is_run=words[0] == "run"):
            parts = [line.strip("`")]
        elif re.search(r"[./]", word) and (found := phrases.meaning(f"{words[0]} {word}")) and found[0].path:
            parts = ["--path", found[0].path, *(f"--access={one}" for one in found[0].access if one != "edit")]
        else:
            continue
        return shlex.join(["hardwon", "gate", "add", *parts, "--rule", rule])
    return None
