"""Sessions of typed prompts, imported as a log and studied, the way that a user's would be."""

import time

from hardwon.core.model import MEMORY_KINDS
from tests.support.logs import write

START, DAY = 1_750_000_000, 86_400


def soon():
    """A day number that is after now, and not so far as to be taken for a wrong clock."""
    return (time.time() + 600 - START) / DAY


def log(folder, day, *turns):
    """The session of that day. A turn is a prompt's text, or an event's fields."""
    rows = [
        {"agent": "test", "session": f"day-{day}", "folder": str(folder), "time": START + day * DAY + number}
        | ({"kind": "prompt", "text": turn} if isinstance(turn, str) else turn)
        for number, turn in enumerate(turns)
    ]
    return write(folder.parent / "logs" / folder.name / f"{day}.jsonl", rows)


def say(memory, folder, day, *turns):
    memory.import_logs([log(folder, day, *turns)])
    memory.study()


def ran(command, code=0):
    return {"kind": "tool", "command": command, "exit_code": code}


def statements(memory, status=None):
    """By their words."""
    return {one.text: one for one in memory.list(status=status) if one.kind in MEMORY_KINDS}


def statuses(memory):
    return {text: one.status for status in (None, "superseded") for text, one in statements(memory, status).items()}
