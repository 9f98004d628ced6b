"""What Gemini CLI tells no hook, but leaves in its files. These are hints, so failing to read them is no error."""

from pathlib import Path

from hardwon.agents import paths, wrappers
from hardwon.agents.fields import embedded, string, timestamp
from hardwon.agents.gemini import messages

# It is searched at every prompt. A compaction further back than this was noticed at an earlier one.
_LOG_TAIL_BYTES = 16 * 2**20
_INPUT_TAIL_BYTES = 2**20
_JUST_TYPED_SECONDS = 120  # a command can run a shell, and ask first, before it becomes a prompt


def last_compaction(log: str) -> str:
    """The id of the message that marks the session's latest compaction, if there was one."""
    data = paths.tail(log, _LOG_TAIL_BYTES)
    end = len(data)
    while (found := data.rfind(messages.COMPACTION_REPLY.encode(), 0, end)) >= 0:
        end, line_end = data.rfind(b"\n", 0, found) + 1, data.find(b"\n", found)
        row = embedded(data[end : line_end if line_end > 0 else None].decode("utf-8", "replace"))
        if row.get("type") == "gemini" and messages.text(row.get("content")) == messages.COMPACTION_REPLY:
            return string(row.get("id"))
    return ""


def typed_command(log: str, session: str, now: float) -> str:
    """The slash command that the user has just typed, if any: a hook sees only the template that it expands to."""
    last = embedded("{" + _inputs(log).rpartition("\n  {")[2].rstrip().removesuffix("]"))
    text = string(last.get("message"))
    is_new = last.get("sessionId") == session and now - timestamp(last.get("timestamp")) < _JUST_TYPED_SECONDS
    return text if is_new and wrappers.is_command(text) else ""


def is_headless(log: str, session: str) -> bool:
    return bool(log) and session not in _inputs(log)


def _inputs(log: str) -> str:
    """The interactive client adds each input to a JSON array beside the `chats` folder, with its session before it."""
    data = paths.tail(str(Path(log).parent.parent / "logs.json"), _INPUT_TAIL_BYTES) if log else b""
    return data.decode("utf-8", "replace")
