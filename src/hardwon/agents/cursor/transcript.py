"""Cursor's agent transcripts, as JSON Lines or plain text. Most hold no tool results, and none holds ids."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from hardwon.agents.cursor import messages, tools
from hardwon.agents.cursor.steps import CursorStep
from hardwon.agents.fields import first_string, mapping, mappings, string, text_of
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Json, Status

TEXT_START = re.compile(rb"\s*user:[ \t]*[\r\n]")
_SPEAKERS = {"user:": "user", "assistant:": "assistant", "A:": "assistant"}
_MARKER = re.compile(r"\[(Thinking|Tool call|Tool result)\] ?(.*)")
_ARGUMENT = re.compile(r"^  (\w+): ?", re.MULTILINE)


class CursorTranscript(NamedTuple):
    steps: list[CursorStep]
    workspace: str  # if it says
    first_time: float


def read(log: LogFile) -> CursorTranscript:
    return _parsed(_rows_of_text(log.lines()) if TEXT_START.match(log.start) else log.records())


def _parsed(rows: Iterable[Json]) -> CursorTranscript:
    found: list[CursorStep] = []
    workspace, first_time, at = "", 0.0, 0.0
    waiting: list[tuple[int, Json]] = []
    for row in rows:
        content = mapping(row.get("message")).get("content")
        blocks = mappings(content)
        text = text_of([block for block in blocks if block.get("type", "text") == "text"] or string(content))
        if row.get("role") == "user":
            at = messages.sent_at(text) or at  # the client's own messages have times too
            workspace, first_time = workspace or messages.workspace(text), first_time or at
            if message := messages.classify(text):
                waiting.clear()
                found.append(CursorStep(*message, at=at))
        elif row.get("role") == "assistant" and (text := text.replace("[REDACTED]", "").strip()):  # hidden reasoning
            found.append(CursorStep("reply", text, at=at, model=string(row.get("model"))))
        for block in blocks:
            kind = string(block.get("type")).replace("-", "_")
            if kind in ("tool_use", "tool_call"):
                waiting.append((len(found), block))
                found.append(
                    CursorStep("tool", call=tools.tool_call(string(block.get("name")), block.get("input")), at=at)
                )
            elif kind == "tool_result" and (
                asked := next((each for each in waiting if _answers(block, each[1])), None)
            ):
                waiting.remove(asked)
                found[asked[0]] = _answered(asked[1], block)._replace(at=found[asked[0]].at)
    return CursorTranscript(found, workspace, first_time)


def _answers(result: Json, call: Json) -> bool:
    if call.get("id") and result.get("tool_use_id"):
        return bool(call["id"] == result["tool_use_id"])
    return first_string(result, "name") in ("", call.get("name"))


def _answered(call: Json, result: Json) -> CursorStep:
    output = text_of(result.get("content"))
    status: Status = "failed" if result.get("is_error") else "ok" if output else "unknown"
    return CursorStep("tool", call=tools.tool_call(string(call.get("name")), call.get("input"), output, status))


def _rows_of_text(lines: Iterable[str]) -> Iterator[Json]:
    """The plain text form, as the rows of the other."""
    for label, name, body in _sections(lines):
        block: dict[str, Any] = {"type": "text", "text": body}
        if label == "Tool call":
            _, *fields = _ARGUMENT.split(body)
            block = {
                "type": "tool_use",
                "name": name,
                "input": dict(zip(fields[::2], map(str.strip, fields[1::2]), strict=True)),
            }
        elif label == "Tool result":
            block = {"type": "tool_result", "name": name, "content": body.strip()}
        if label != "Thinking":
            yield {"role": "user" if label == "user" else "assistant", "message": {"content": [block]}}


def _sections(lines: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    label, name, body, quoting = "Thinking", "", list[str](), False
    for line in lines:
        speaker = None if quoting else _SPEAKERS.get(line.rstrip())
        marker = None if label == "user" else _MARKER.match(line)
        if speaker or marker:
            yield label, name, "\n".join(body)
            label, name, body = (marker[1], marker[2].strip(), []) if marker else (speaker or "", "", [])
            continue
        if label == "user":  # a person can paste anything, speakers' names too
            quoting = (quoting or "<user_query>" in line) and "</user_query>" not in line
        elif label == "Thinking" and not line.strip():  # nothing else marks where the reply starts
            label, body = "assistant", []
        body.append(line)
    yield label, name, "\n".join(body)
