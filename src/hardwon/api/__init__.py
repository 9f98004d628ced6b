"""The Python API. It does all that the commands do, and returns the frozen dataclasses of `hardwon.results`."""

import os

from hardwon import config
from hardwon.api.activity import Activity
from hardwon.api.beliefs import Beliefs
from hardwon.api.experience import Experience
from hardwon.api.feedback import GivingFeedback
from hardwon.api.gates import Gates
from hardwon.api.history import History
from hardwon.api.insight import Insight
from hardwon.api.ledger import WorkLedger
from hardwon.api.memories import Memories
from hardwon.api.pages import Pages
from hardwon.api.recall import Recalling
from hardwon.api.repair import Repair
from hardwon.api.status import Glancing
from hardwon.api.team import Team
from hardwon.api.tidying import Tidying
from hardwon.api.worker import WorkerControl


class Hardwon(
    Insight,
    Glancing,
    Gates,
    Beliefs,
    Team,
    Memories,
    Repair,
    Tidying,
    History,
    Pages,
    Recalling,
    Activity,
    WorkLedger,
    Experience,
    GivingFeedback,
    WorkerControl,
):
    """One home's memory. Any thread may use it.

    Wherever a method takes `project`, that is its name, its id or any folder of it, by default the current folder.
    """


def open(home: str | os.PathLike[str] | None = None, *, read_only: bool = False) -> Hardwon:
    """Open the memory in `home`, by default the one that HARDWON_HOME or the platform names.

    With `read_only`, looking leaves no trace: it counts as no use, nothing is caught up, and the store refuses writes.
    """
    return Hardwon(config.load(home), read_only=read_only)


def open_for_repair() -> Hardwon:
    """Without reading the settings, which may be what is broken. Only for `doctor` and `uninstall`."""
    return Hardwon(config.Config(config.find_home()))


def open_excluding_all() -> Hardwon:
    """For `run` when the settings cannot be read: without the exclusions, nothing may be stored."""
    return Hardwon(config.Config(config.find_home(), exclude=("*",)))
