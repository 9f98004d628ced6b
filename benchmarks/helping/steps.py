"""The notation of histories and reference solutions. A line's first character says what it is.

== 12 codex    a session, that many days ago, in `claude` or `codex`; or `git`, for work with no agent
> text         the user
< text         the agent
$ command      a shell call, then `|` lines of output, or `!` lines if it failed
~ path         an edit, then the `-` lines that go and the `+` lines that come; with no `-`, they are appended
@ text         a commit of what the session has edited
"""

from dataclasses import dataclass, field

_PARTS = {"|": "$", "!": "$", "-": "~", "+": "~"}


@dataclass
class Step:
    mark: str
    text: str
    parts: dict = field(default_factory=dict)

    def part(self, mark):
        return self.parts.get(mark, "")


def parse(text):
    steps = []
    for line in filter(None, text.splitlines()):
        mark, _, rest = line.partition(" ")
        last = steps[-1] if steps else Step("", "")
        if _PARTS.get(mark) == last.mark:
            last.parts[mark] = f"{last.part(mark)}{rest}\n"
        elif mark == last.mark and mark in ("<", ">", "@"):
            last.text += f"\n{rest}"
        elif mark in ("==", "<", ">", "@", "$", "~"):
            steps.append(Step(mark, rest))
        else:
            raise ValueError(f"This line is not a step, or part of the one before it: {line}")
    return steps


def edit(step, folder):
    """Makes the edit. Returns the text that was replaced, which is None for a new file, and what replaced it."""
    path, old, new = folder / step.text, step.part("-"), step.part("+")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(new, "utf-8")
        return None, new
    text = path.read_text("utf-8")
    if not old:
        gap = "\n\n" if path.suffix == ".py" else ""
        path.write_text(text + gap + new, "utf-8")
        last = text.splitlines(keepends=True)[-1]
        return last, last + gap + new
    if text.count(old) != 1:
        raise ValueError(f"{step.text} does not hold this exactly once:\n{old}")
    path.write_text(text.replace(old, new), "utf-8")
    return old, new
