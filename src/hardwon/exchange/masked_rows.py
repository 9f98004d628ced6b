"""Masks again, by today's rules, a row that an earlier release stored or exported."""

import glob
import json
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, cast

from hardwon.capture import places, withholding
from hardwon.capture.event_queries import pack_detail, unpack_call
from hardwon.capture.row_types import CallRow, SiteRow
from hardwon.capture.withholding import Viewpoint
from hardwon.core import zstd
from hardwon.core.redact import MASK, looks, redact, redact_json
from hardwon.outputs import streams
from hardwon.store import catalogue
from hardwon.store.database import AnyRow, UntypedRow
from hardwon.text import failures

_SHORTEST = 8  # of a secret that is looked for where nothing else gives it away
_MOST_LINES = 200


def event(row: UntypedRow, session: SiteRow, exclude: tuple[str, ...], found: set[str]) -> UntypedRow:
    """The columns that change. What was taken out is added to `found`."""
    if not row["detail"]:
        return _differences(row, {"text": redact(row["text"], found)})
    old = unpack_call(cast(CallRow, row), row["detail"])
    absolute = tuple(places.relative(file, session["root"], "") for file in old.files)
    call = withholding.withheld(replace(old, files=absolute), session["folder"], exclude)
    if call.output != old.output:
        found.update(
            line.strip() for line in (row["error"], *old.output.splitlines()[:_MOST_LINES]) if line not in call.output
        )
    redact(old.subject, found)
    call = replace(
        call,
        subject=redact(call.subject),
        input=redact_json(dict(call.input)),
        patch=redact(call.patch, found),
        output=redact(call.output, found),
    )
    changes: UntypedRow = {"text": call.subject, "files": redact(row["files"])}
    if (call.input, call.patch, call.output) != (old.input, old.patch, old.output):
        changes |= {"detail": pack_detail(call), "error": row["error"] and failures.error_line(call.output)}
    return _differences(row, changes)


def chunk(row: UntypedRow, view: Viewpoint) -> UntypedRow:
    text = streams.decoded(zstd.decompress(row["data"]))
    safe = streams.redacted(view.without_bodies(text))
    return {} if safe == text else {"data": zstd.compress(streams.encoded(safe), 1)}


def other(table: str, row: UntypedRow, secrets: Collection[str] = (), view: Viewpoint | None = None) -> UntypedRow:
    """An excerpt can lack what gave a secret away. So `secrets`, and those of the row itself, go wherever they are."""
    found, holder = set[str](), catalogue.table(table)
    safe: UntypedRow = {
        name: _mapped(row[name], name in holder.json, lambda text: redact(text, found)) for name in holder.words
    }
    if known := [*secrets, *worth_seeking(found)]:
        known += map(glob.escape, known.copy()) if table == "gates" else ()
        safe = {
            name: _mapped(value, name in holder.json, lambda text: _without(text, known))
            for name, value in safe.items()
        }
    view = view or Viewpoint("", ())
    if table == "changes" and view.objection([row["path"]]):
        safe |= {"patch": "", "added": "", "removed": "", "prior": None}
    elif table == "sightings" and view.objection([(seen := json.loads(safe["data"])).get("path", "")]):
        safe["data"] = json.dumps(
            seen | {name: blank for name, blank in (("patch", ""), ("prior", None)) if name in seen}
        )
    return _differences(row, safe)


def is_withheld(output: AnyRow, view: Viewpoint) -> bool:
    """Whether a stored output is one that today is never stored."""
    if output["source"] == "index":
        return bool(view.objection([output["command"]]))
    return bool(view.objection_to_command(output["command"]))


def worth_seeking(found: Collection[str]) -> list[str]:
    """A password such as `postgres` is a word in other texts."""
    long = (text for text in found if len(text) >= _SHORTEST and MASK not in text)
    telling = (text for text in long if len(text) >= 16 or looks.is_chosen(text) or looks.is_random(text))
    return sorted(telling, key=len, reverse=True)


def _differences(row: UntypedRow, changes: UntypedRow) -> UntypedRow:
    return {name: value for name, value in changes.items() if value != row[name]}


def _mapped(value: str, is_json: bool, change: Callable[[str], str]) -> str:
    def walked(part: Any) -> Any:
        if isinstance(part, dict):
            return {change(name): walked(item) for name, item in part.items()}
        return list(map(walked, part)) if isinstance(part, list) else change(part) if isinstance(part, str) else part

    if not (value and is_json):
        return value and change(value)
    old = json.loads(value)
    return value if (new := walked(old)) == old else json.dumps(new)


def _without(text: str, secrets: Collection[str]) -> str:
    for secret in secrets:
        if secret[:_SHORTEST] in text:
            text = text.replace(secret, MASK)
            *cut, last = text.split("…")  # an excerpt may stop in mid-secret
            for number, part in enumerate(cut):
                if (at := part.rfind(secret[:_SHORTEST])) >= 0 and secret.startswith(part[at:]):
                    cut[number] = part[:at] + MASK
            text = "…".join([*cut, last])
    return text
