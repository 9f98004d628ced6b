"""Cline's session logs. Each is one JSON document, which the client writes anew as the session goes on."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from hardwon.agents.cline import NAME, events, files
from hardwon.agents.fields import mapping, mappings, string, timestamp
from hardwon.agents.journal import after_words
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Event, SessionRef, Status, digest

_START = re.compile(rb'\s*\{[^{}\[]{0,200}"agent":\s*"(?:lead|subagent|teammate)"')


def locations(environ: Mapping[str, str]) -> list[Path]:
    return sorted(files.sessions_folder(environ).glob(f"*/*{files.ENDING}"))


def recognises(log: LogFile) -> bool:
    return bool(_START.match(log.start))


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    document, about = mapping(log.document()), files.manifest(log.path)
    id = string(about.get("session_id") or document.get("sessionId")) or log.name
    session = SessionRef(NAME, id, string(about.get("cwd")), title=string(mapping(about.get("metadata")).get("title")))
    subagent = "" if document.get("agent") == "lead" else log.name
    is_scheduled = mapping(document.get("origin")).get("mode", "user") != "user"
    messages = mappings(document.get("messages"))
    blocks = [block for message in messages for block in mappings(message.get("content"))]
    results = {}
    for block in reversed(blocks):  # so that each call meets the next result with its id
        if block.get("type") == "tool_result":
            results[string(block.get("tool_use_id"))] = block
        elif block.get("type") == "tool_use":
            block["answer"] = results.pop(string(block.get("id")), {})
    for message in messages:
        for event in events.said(session, message, subagent, headless=files.is_headless(about)):
            kind = "request" if is_scheduled and event.kind == "prompt" else event.kind
            yield replace(event, kind=kind, key=event.key or digest(event.text, repr(event.at)))
        at, model = timestamp(message.get("ts")), string(mapping(message.get("modelInfo")).get("id"))
        for block in (block for block in mappings(message.get("content")) if block.get("type") == "tool_use"):
            call_id, answer = string(block.get("id")), block["answer"]
            status: Status = "failed" if answer.get("is_error") else "ok" if answer else "unknown"
            parts = events.done(call_id, string(block.get("name")), block.get("input"), answer.get("content"), status)
            for number, (key, call) in enumerate(parts):
                key = key or digest(id, call_id, repr(at), str(number))
                yield Event(session, "tool", key, after_words(at), "", call, subagent, model)
    yield session
