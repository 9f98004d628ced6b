"""Looks for texts on which time grows faster than length: in each regular expression, and in each parser."""

import random
import re

from benchmarks.stress import pumping
from benchmarks.stress.pumping import Pump

# Expressions that are quadratic, and only ever see a short text. The parsers that run them are still pumped.
SHORT_INPUT = {
    r"gates\.(sentences|phrases)\b": "a rule of over 600 characters is not compiled",
    r"learning\.statements\.(clauses|forms)\b": "over 2,000 characters of prose are a document, and not read",
    r"learning\.statements\.typed\._FENCED": "a prompt is cut at 20,000 characters",
    r"learning\.cures\._BYPASS": "a command is cut at 20,000 characters",
    r"compaction\.lines\._FORM": "a line is judged by its first 400 characters",
    r"store\.postgres": "the user's own database_url",
}
RUNS = [
    *" \t\n\ra1A.-_/\\:;,#*@=|&$`'\"([{<>)中",
    *("a ", "a\n", "a.", "a/", "a=", "a,", "a;", "a|", "- a\n", "$(", "\x1b["),
]


def slow_matches(expression, count):
    if not any(re.match(names, expression.name) for names in SHORT_INPUT):
        for pump in pumping.pumps(expression.pattern, count):
            if pumping.outgrows(expression.run, pump, 2000, 0.001):
                yield str(pump)


def pumps_for(parser, count, seed=0):
    """Runs of one character, then stretches of the sample in their place, then its expressions' own fragments."""
    chance, pieces = random.Random(seed), parser.pieces
    found = [Pump("", run, "") for run in chance.sample(RUNS, min(count, len(RUNS)))]
    for _ in range(count):
        first = chance.randrange(len(pieces))
        last = first + chance.choice([1, 1, 2, 3, 5, 9, len(pieces)])
        fragment = chance.choice(RUNS) if chance.random() < 0.3 else "".join(pieces[first:last])
        found.append(Pump("".join(pieces[:first]), fragment, "".join(pieces[first:]) * (chance.random() < 0.7)))
    theirs = [pump for pattern in parser.patterns for pump in pumping.pumps(pattern, 4, seed)]
    return found + chance.sample(theirs, min(len(theirs), count // 2))


def slow_texts(parser, count):
    for pump in pumps_for(parser, count):
        try:
            if pumping.outgrows(parser, pump, 25_000, 0.04):
                yield f"{pump}: {pumping.cpu_seconds(parser, pump.text(25_000), 2):.2f} s"
        except Exception as error:
            yield f"{pump}: {error!r:.80} at {pumping.origin(error)}"
