"""The pages' templates, and all that they may use."""

from hardwon import agents
from hardwon.core.figures import counted, minute
from hardwon.core.model import MEMORY_KINDS
from hardwon.reports.browsing import browse_review
from hardwon.reports.pages import charts, wording
from hardwon.runtime.page import Templates, pages_around
from hardwon.text.digests import sized
from hardwon.text.plain import one_line

TEMPLATES = Templates(
    "hardwon.reports.pages",
    filters=wording.FILTERS
    | {"agent": agents.title, "counted": counted, "minute": minute, "sized": sized, "one_line": one_line},
    values={
        "charts": charts,
        "browse_review": browse_review,
        "pages_around": pages_around,
        "WRITTEN_KINDS": MEMORY_KINDS,
    },
)
