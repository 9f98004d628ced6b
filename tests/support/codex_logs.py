"""Rows of a Codex log."""

import json


def row(kind, payload, **fields):
    return {"timestamp": "2026-03-01T09:00:00Z", "type": kind, "payload": payload} | fields


def meta(thread="s1", **fields):
    return row("session_meta", {"id": thread, "cwd": "/srv/shop"} | fields)


def event(kind, **fields):
    return row("event_msg", {"type": kind} | fields)


def turn(name, *rows):
    return [event("task_started", turn_id=name), *rows, event("task_complete", turn_id=name)]


def said(text):
    return event("user_message", message=text)


def item_said(*parts):
    content = [{"type": "text", "text": text} for text in parts]
    return event("item_completed", item={"type": "UserMessage", "content": content})


def call(key, name, output, **arguments):
    asked = {"type": "function_call", "call_id": key, "name": name, "arguments": json.dumps(arguments)}
    answered = {"type": "function_call_output", "call_id": key, "output": output}
    return row("response_item", asked), row("response_item", answered)


def started(key, command, process, output=""):
    return call(key, "exec_command", _result(process, None, output), cmd=command)


def polled(key, process, output="", exit_code=None, chars=""):
    return call(key, "write_stdin", _result(process, exit_code, output), session_id=process, chars=chars)


def _result(process, exit_code, output):
    state = f"running with session ID {process}" if exit_code is None else f"exited with code {exit_code}"
    return f"Chunk ID: 1\nProcess {state}\nOutput:\n{output}"
