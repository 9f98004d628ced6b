"""Makes a project's memories agree with its claims, writing only what has changed."""

from collections.abc import Sequence
from functools import partial

from hardwon.claims.forgotten import unforgotten
from hardwon.claims.grammar.quality import quality
from hardwon.claims.judging import Finding, is_ours, judge
from hardwon.claims.precedents import precedents
from hardwon.claims.queries import ClaimQueries, ClaimRow
from hardwon.core.model import digest
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import DraftMemoryRow, QuoteRow
from hardwon.memories.standing_queries import StandingMemoryRow, StandingQueries, StandingRow, WeighingRow
from hardwon.recall.items import call_line
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text import entities
from hardwon.text.plain import one_line


def findings(store: Store, project: str, claims: Sequence[ClaimRow]) -> list[Finding]:
    kept = unforgotten(store, project, claims)
    return judge(kept, StandingQueries(store).memories(project), partial(precedents, store, project))


def settle(store: Store, project: str) -> list[Finding]:
    with store.transaction():  # so that a person's review cannot fall between the judging and the writing
        claims = ClaimQueries(store).of_project(project)
        found = findings(store, project, claims)
        old = {row["id"]: row for row in StandingQueries(store).memories(project)}
        for finding in found:
            if finding.home:
                _add_evidence(store, finding)
            else:
                _write(store, project, finding, old.get(finding.id))
        homes = {claim["id"]: finding.id for finding in found for claim in finding.thread.claims}
        ClaimQueries(store).link(
            {one["id"]: homes.get(one["id"]) for one in claims if one["memory"] != homes.get(one["id"])}
        )
        wanted = {finding.id for finding in found}
        unfounded = [id for id, row in old.items() if is_ours(row) and id not in wanted]
        # Two stores can each have learned one statement, under ids of their own.
        joined = {
            one["memory"]: homes[one["id"]] for one in claims if one["memory"] in unfounded and one["id"] in homes
        }
        for id, home in joined.items():
            StandingQueries(store).hand_on(id, home)
        writing.withdraw(store, unfounded)
    return found


def _evidence(finding: Finding) -> list[QuoteRow]:
    return [
        {"event": claim["event"], "session": claim["native_id"], "at": claim["at"], "quote": claim["quote"]}
        for claim in finding.thread.claims
    ]


def _add_evidence(store: Store, finding: Finding) -> None:
    if any(claim["memory"] != finding.id for claim in finding.thread.claims):
        MemoryQueries(store).add_evidence(finding.id, _evidence(finding))


def _write(store: Store, project: str, finding: Finding, old: StandingMemoryRow | None) -> None:
    thread = finding.thread
    tied = lines(old["files"]) if old and old["author"] == "agent" else ()  # a model may name more than its text does
    row: DraftMemoryRow = {
        "id": finding.id,
        "project": project,
        "kind": thread.best["kind"],
        "status": finding.status,
        "author": "learned" if thread.is_typed else "agent",  # a model's claim is not the user's word
        "tags": old["tags"] if old else "",
        "files": "\n".join(dict.fromkeys([*entities.files_named(finding.text), *tied])),
        "created_at": thread.claims[0]["at"],
        "updated_at": thread.claims[-1]["at"],
        "superseded_by": finding.superseded_by,
        "quality": quality(finding.text, len(thread.sessions)),
        "text": finding.text,
        "parts": "[]",
    }
    weighed: list[WeighingRow] = [
        *(WeighingRow(event=claim["event"], supports=0, quote=claim["quote"]) for claim in finding.objections),
        *(
            WeighingRow(event=call["id"], supports=int(supports), quote=one_line(call_line(call, 160)))
            for call, supports in finding.precedents
        ),
    ]
    standing: StandingRow = {
        "memory": finding.id,
        "status": finding.status,
        "reason": finding.reason,
        "support": finding.support,
        "promoted": int(finding.is_promoted),
        "conflicts": "\n".join(finding.conflicts),
        "stamp": "",
    }
    standing["stamp"] = digest(repr((row, standing, weighed, [claim["id"] for claim in thread.claims])))
    if not old or old["stamp"] != standing["stamp"]:
        StandingQueries(store).drop_evidence(finding.id)
        writing.redrawn(store, row)
        evidence = _evidence(finding)
        writing.save(store, MemoryQueries(store).signed(row, evidence), evidence)
        StandingQueries(store).save(standing, weighed)
    for note in finding.replaces:
        current = MemoryQueries(store).by_ids([note["id"]])[note["id"]]
        writing.set_status(store, current, "superseded", max(note["updated_at"], row["updated_at"]), finding.id)
