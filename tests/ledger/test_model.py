"""Survival against a plain model, in which each line simply carries its author."""

import itertools
import random
from collections import Counter
from dataclasses import dataclass

import pytest

from hardwon.agents import patches
from hardwon.ledger import hunks, lines
from hardwon.ledger.content import line_hashes
from hardwon.ledger.tracing import Tracer
from hardwon.ledger.work import Work, complete

DUPLICATES = ["return None", "counter += 1", "cache.flush_everything(now)"]


@dataclass
class Line:
    text: str
    author: int | None  # the number of the change; None for the person


class Model:
    def __init__(self, seed, duplicates):
        self.random, self.duplicates, self.numbers = random.Random(seed), duplicates, itertools.count()
        self.calls, self.added, self.priors = [], [], {}
        self.files = {"a.py": self.new(12, None), "b.py": []}
        self.write("b.py", self.new(12, 0))

    def new(self, count, author, replaced=()):
        """A duplicate always has a line of its own before it and after it, as it would in code.

        A line that an edit both removes and adds has not changed, so none repeats one that is being replaced.
        """
        made, unused = [], [one for one in DUPLICATES if one not in [line.text for line in replaced]]
        for at in range(count):
            n = next(self.numbers)
            repeats = self.duplicates and unused and at % 2 and at < count - 1
            made.append(Line(self.random.choice(unused) if repeats else f"total_{n} = price('x{n}', rate)", author))
        return made

    def span(self, file, most=3):
        start = self.random.randrange(len(self.files[file]))
        stop = min(start + self.random.randint(0, most), len(self.files[file]))
        while start and any(line.text in DUPLICATES for line in self.files[file][start - 1 : start + 1]):
            start -= 1
        while any(line.text in DUPLICATES for line in self.files[file][max(stop - 1, start) : stop + 1]):
            stop += 1
        return start, stop

    def write(self, file, content):
        self.added.append(sum(line.author == len(self.calls) for line in content))
        self.priors[len(self.calls)] = line_hashes(text(self.files[file]))
        self.calls.append((file, "", text(content)))
        self.files[file] = content

    def edit(self, file, start, stop, new):
        old = self.files[file]
        above, below = old[max(start - 1, 0) : start], old[stop : stop + 1]
        self.added.append(len(new))
        self.calls.append((file, text([*above, *old[start:stop], *below]), text([*above, *new, *below])))
        old[start:stop] = new

    def step(self, kinds):
        kind, file = self.random.choice(kinds), self.random.choice(list(self.files))
        (start, stop), content = self.span(file), self.files[file]
        count = self.random.randint(0 if len(content) > 10 + stop - start and stop > start else 1, 5)
        if kind == "edit":
            self.edit(file, start, stop, self.new(count, len(self.calls), content[start:stop]))
        elif kind == "write" and file == "b.py":
            self.write(file, [*content[:start], *self.new(count, len(self.calls)), *content[stop:]])
        elif kind == "person":
            content[start:stop] = self.new(count, None, [Line(one, None) for one in DUPLICATES])

    def move(self):
        """The person takes one change's lines elsewhere."""
        source, target = self.random.choice(list(self.files)), self.random.choice(list(self.files))
        runs = [list(run) for _, run in itertools.groupby(self.files[source], lambda line: line.author)]
        if long := [run for run in runs if len(run) > 1]:
            run = self.random.choice(long)
            self.files[source] = [line for line in self.files[source] if not any(line is one for one in run)]
            self.files[target] = [*self.files[target], *run]

    def on_disk(self, file, reformat):
        shown = []
        for line in self.files[file]:
            words = "\t" + line.text.replace("'", '"').replace(" = ", "=") if reformat else line.text
            if reformat and "price(" in words and self.random.random() < 0.3:
                words = words.replace("(", "(\n        ").replace(", ", ",\n        ").replace(")", ",\n    )\n")
            shown.append(words)
        return ("\n".join(shown) + "\n").replace("\n", "\r\n" if reformat else "\n")

    def expected(self):
        alive = Counter(line.author for content in self.files.values() for line in content)
        return [(added, alive[number]) for number, added in enumerate(self.added)]


def text(content):
    return "\n".join(line.text for line in content)


def traced(model, reformat, *, live=False):
    works = [
        Work(n, str(n), "edit" if old else "write", hunks.parse(patches.replacement(f, (old, new)).split("\n")[1:]))
        for n, (f, old, new) in enumerate(model.calls)
    ]
    texts, tracer = {}, Tracer()
    for file in model.files:
        numbered = lines.numbered(model.on_disk(file, reformat))
        texts[file] = [(number, lines.key(line)) for number, line in numbered if lines.key(line)]
        own = [work for work, call in zip(works, model.calls, strict=True) if call[0] == file]
        for work in own:
            work.file, work.prior = file, model.priors.get(work.order) if live else None
            work.sha_before = "seen by a hook" if live else None
        complete(own, [key for _, key in texts[file]])
        tracer.in_place(file, own, texts[file])
    tracer.moved(texts)
    return [(len(work.keys("+")), work.surviving) for work in works]


def played(seed, kinds, *, duplicates=False, moves=0):
    model = Model(seed, duplicates)
    for _ in range(12):
        model.step(kinds)
    for _ in range(moves):
        model.move()
    return model


@pytest.mark.parametrize("reformat", [False, True], ids=["as written", "reformatted"])
@pytest.mark.parametrize("kinds", [["edit", "edit", "write"], ["edit", "edit", "person"]], ids="+".join)
def test_counts_stay_right_through_repeated_edits(kinds, reformat):
    for seed in range(100):
        model = played(seed, kinds)
        assert traced(model, reformat) == model.expected(), seed


@pytest.mark.parametrize("kinds", [["edit"], ["edit", "edit", "person"]], ids="+".join)
def test_duplicates_stay_with_their_own_authors(kinds):
    for seed in range(100):
        model = played(seed, kinds, duplicates=True)
        assert traced(model, False) == model.expected(), seed


def test_a_write_that_a_hook_saw_takes_no_credit_for_the_persons_lines():
    for seed in range(100):
        model = played(seed, ["edit", "write", "person"])
        assert traced(model, False, live=True) == model.expected(), seed


def test_moved_lines_survive():
    for seed in range(100):
        model = played(seed, ["edit", "edit", "person"], moves=2)
        assert traced(model, False) == model.expected(), seed


@pytest.mark.parametrize("seed", range(2))
def test_the_same_holds_from_the_log_to_the_ledger(memory, project, worked, seed):
    model, story = played(seed, ["edit", "edit", "person"], moves=1), worked()
    for file, old, new in model.calls:
        story.asks("Go on").edits(file, old, new) if old else story.writes(file, new)
    for file in model.files:
        (project / file).write_bytes(model.on_disk(file, False).replace("\n", "\r\n").encode())
    story.into(memory)
    assert [(one.lines_added, one.lines_surviving) for one in memory.ledger().changes] == model.expected()
