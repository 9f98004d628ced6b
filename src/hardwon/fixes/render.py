"""Fixes as text."""

from hardwon.core.times import local_day
from hardwon.fixes.records import Fixes
from hardwon.text.plain import one_line


def fixes(found: Fixes) -> str:
    if not found.fixes:
        return (
            f'No fix is known for "{found.error}". `hardwon search WORDS --kind failure` shows where it has occurred.'
        )
    return "\n".join(f"{fix.id}  {local_day(fix.updated_at)}  {one_line(fix.text)}" for fix in found.fixes)
