"""Fits what the sections offer into a budget, in whole items. It needs no store."""

from collections.abc import Collection, Mapping, Sequence

from hardwon.brief.records import Brief
from hardwon.runtime.sections import BriefEntry, LeftOut, Room, Withhold
from hardwon.text.plain import estimate_tokens, marked, one_line

_OPENING = (
    "Notes from Hardwon, the user's memory of earlier agent sessions. They are background, and may be out of date. "
    "`hardwon show ID` opens one; `hardwon search WORDS` finds more."
)
_THINK_IN_CODE = (
    "\nFor long output, `hardwon run [--ask QUESTION] -- COMMAND` stores it all and prints its failures or the answer."
    "\nA script can read it with `hardwon show ID --raw | ...`; `hardwon index FILE` makes a big file searchable."
)
_ROOM_TO_TEACH = 600  # tokens


def fitted(
    offered: Mapping[Room, list[BriefEntry]],
    budget: int,
    already_told: Collection[str],
    withhold: Withhold,
    left_out: Sequence[LeftOut] = (),
) -> Brief:
    taken: dict[Room, list[BriefEntry]] = {section: [] for section in offered}
    ids = dict.fromkeys(already_told)
    opening = _OPENING + (_THINK_IN_CODE if budget >= _ROOM_TO_TEACH else "")
    room = budget * 4 - _size(marked(opening))
    for first_pass in (True, False):
        for section, entries in offered.items():
            share = section.share * budget * 4 if first_pass else room
            for entry in entries:
                size = _size(entry.line) + (0 if taken[section] else _size(section.heading) + 1)
                if entry.ids[0] not in ids and size <= min(room, share):
                    taken[section].append(entry)
                    ids.update(dict.fromkeys(entry.ids))
                    room, share = room - size, share - size
    absent = [one for one in left_out if one.id not in ids]  # another section had a place for it
    missing = {entry.ids[0]: entry for entries in offered.values() for entry in entries if entry.ids[0] not in ids}
    absent += [
        LeftOut(id, one_line(entry.line[2:], 100), f"no room: it needs {estimate_tokens(entry.line)} tokens", "no room")
        for id, entry in missing.items()
    ]
    withheld = withhold("brief", [entry.ids[0] for entries in taken.values() for entry in entries])
    taken = {
        section: [entry for entry in entries if entry.ids[0] not in withheld] for section, entries in taken.items()
    }
    parts = [
        "\n".join([section.heading, *(entry.line for entry in sorted(entries, key=offered[section].index))])
        for section, entries in taken.items()
        if entries
    ]
    text = marked("\n\n".join([opening, *parts])) if parts else ""
    told = tuple(id for entries in taken.values() for entry in entries for id in entry.ids)
    return Brief(text, estimate_tokens(text), budget, told, tuple(absent))


def _size(line: str) -> int:
    return len(line.encode()) + 1
