"""Derives all that is stored about one event: its ids, its verdict and its passages."""

from dataclasses import replace
from typing import NamedTuple

from hardwon.capture import places, withholding
from hardwon.capture.event_queries import pack_detail, unpack_call
from hardwon.capture.row_types import BareEventRow, WholeEventRow
from hardwon.capture.sanitise import is_own
from hardwon.core.model import SHELL_FOLDER, Event, SessionRef, Status, ToolCall, digest
from hardwon.text import authorship, digests, failures, passages
from hardwon.text.passages import Passage, Role

SEEN_LIVE, SEEN_IN_LOG = 1, 2

# Hosts' real ids are long and unique everywhere, which lets a fork's copies collapse. Short ones are counters.
_UNIQUE_KEY_LENGTH = 16
_HOW_IT_RAN = (SHELL_FOLDER, "workdir", "sandbox_permissions")  # a hook lacks these, or has the folder at the end
_ROW_SIZE = 500
_ROLES = {"prompt": Role.PROMPT, "request": Role.REQUEST, "reply": Role.REPLY}


class Prepared(NamedTuple):
    row: WholeEventRow
    passages: list[Passage]
    reported: Status = "unknown"  # the host's verdict on a call, which the row's may overrule
    polls: tuple[str, ...] = ()  # the ids that they would have as events
    is_undated: bool = False  # its time is a guess
    is_headless: bool = False
    size: int = 0  # in characters, roughly

    @property
    def call(self) -> ToolCall | None:
        """Unpacked again, since few are needed whole."""
        detail = self.row["detail"]
        return unpack_call(self.row | {"status": self.reported}, detail) if detail else None


def event_id(session: SessionRef, kind: str, key: str) -> str:
    scope = "" if len(key) >= _UNIQUE_KEY_LENGTH else session.id
    return "e" + digest(session.agent, scope, "tool" if kind == "tool" else "message", key)[:15]


def live_id(event: Event) -> str:
    """The id that a hook's command or search will be stored under."""
    subject = event.call.subject if event.call else ""
    return _id(event, fingerprint_of(event, event.session.key, subject))


def fingerprint_of(event: Event, session: str, text: str) -> str:
    return _print(session, event.call.action if event.call else str(event.kind == "reply"), text)


def message_fingerprint(session: str, text: str) -> str:
    """Of a prompt or a request."""
    return _print(session, str(False), text)


def _print(session: str, sort: str, text: str) -> str:
    return digest(session, sort, "".join(text.split()))


def _id(event: Event, fingerprint: str) -> str:
    return event_id(event.session, event.kind, event.key or f"{fingerprint}:{event.at}")


def prepare(
    event: Event, session: str, folder: str, root: str, seen: int, *, is_undated: bool = False
) -> Prepared | None:
    """`event` is already safe. `session` is its session's key, and `root` the top of its worktree.

    None for a message that holds nobody's words. Ids come from a message as it was sent, so they outlast any change in
    what we take for a wrapper.
    """
    call = event.call
    if call and call.files:
        files = tuple(dict.fromkeys(places.relative(file, folder, root) for file in call.files))
        call = replace(call, files=files, subject=" ".join(files) if call.action in ("read", "edit") else call.subject)
    text = call.subject if call else event.text
    fingerprint = fingerprint_of(event, session, text)
    row: WholeEventRow = {
        "seq": 0,  # given when it is stored
        "id": _id(event, fingerprint),
        "alias": None,
        # A call that a hook names by id needs no pairing, and must not be mistaken for a repeat of the command.
        "fingerprint": None if call and event.key and seen == SEEN_LIVE else fingerprint,
        "seen": seen,
        "session": session,
        "kind": event.kind,
        "at": event.at,
        "subagent": event.subagent,
        "model": event.model,
        "rejects": event_id(event.session, "tool", event.rejects) if event.rejects else "",
        "text": text,
        "tool": "",
        "action": "",
        "status": "",
        "exit_code": None,
        "hidden_failure": 0,
        "error": "",
        "files": "",
        "detail": None,
    }
    size = _ROW_SIZE + len(event.text)
    if call:
        polls = tuple(event_id(event.session, "tool", key) for key in event.polls)
        size += len(call.output) + len(call.patch)
        return Prepared(*with_call(row, call)[:3], polls, is_undated, event.headless, size)
    if event.kind != "reply":
        if not (said := authorship.judged(event.kind, text, headless=event.headless)):
            return None
        row["kind"], row["text"] = said
    return Prepared(row, passages_of(row, None), "unknown", (), is_undated, event.headless, size)


def passages_of(row: BareEventRow, call: ToolCall | None, *, is_narration: bool = False) -> list[Passage]:
    """`call` carries the row's verdict."""
    if call:
        return [] if is_own(call) else passages.of_call(call, row["error"])
    role = Role.NARRATION if is_narration else _ROLES.get(row["kind"])
    return passages.of_prose(role, row["text"]) if role else []


def with_call(row: BareEventRow, call: ToolCall) -> Prepared:
    hidden = (
        call.action == "shell"
        and call.status in ("ok", "unknown")
        and failures.hides_failure(call.subject, call.output, exit_code_known=call.status == "ok")
    )
    judged = replace(call, status="failed") if hidden else call
    error = failures.error_line(call.output) if judged.status == "failed" else ""
    whole: WholeEventRow = {
        **row,
        "tool": call.tool,
        "action": call.action,
        "status": judged.status,
        "exit_code": call.exit_code,
        "hidden_failure": int(hidden),
        "error": error,
        "files": "\n".join(call.files),
        "detail": pack_detail(call),
    }
    return Prepared(whole, passages_of(whole, judged), call.status)


def merged(old: ToolCall, new: ToolCall, *, new_is_log: bool) -> ToolCall:
    """Two reports of one call. The log has the last word, but a hook often saw more than it, or than our digest."""
    first, second = (new, old) if new_is_log else (old, new)
    verdict = second if first.status == "unknown" else first
    longest = max(first.output, second.output, key=_worth)
    given = {name: value for name, value in old.input.items() if name != SHELL_FOLDER}
    return replace(
        old,
        input=given | {name: first.input[name] for name in _HOW_IT_RAN if name in first.input},
        files=first.files or second.files,
        patch=first.patch or second.patch,
        output="" if digests.EXPIRED_FLAG in old.input else longest,
        status=verdict.status,
        exit_code=verdict.exit_code,
    )


def _worth(output: str) -> tuple[bool, bool, int]:
    """What either report has withheld stays out."""
    return output in withholding.NOTES, not digests.ids_in(output[:100]), len(output)
