"""What the Python API returns. Field names are also the keys of `--json`. Times are ISO 8601, in UTC.

Each is defined in its feature, and the code imports it from there.
"""

from hardwon.brief.records import Brief
from hardwon.capture.imported import Imported, KnowledgeBase, Merged, Moved
from hardwon.capture.records import KnownProject, MergedProject, Session, StoredEvent, Transcript
from hardwon.checkpoints.records import Checkpoint, Recap, Turn
from hardwon.claims.records import Belief, Happening, Pattern, Scan, Why
from hardwon.commits.records import Commit
from hardwon.core.findings import Check, Skipped
from hardwon.core.paging import Page, Paging
from hardwon.core.times import iso, local_day
from hardwon.demo.records import DemoLine
from hardwon.doctor.actions import Diagnosis
from hardwon.exchange.records import Exported, ExportedPages
from hardwon.fixes.actions import Fixes
from hardwon.forgetting.actions import Forgotten
from hardwon.gates.records import GateEntry, Lift, Verdict
from hardwon.journal.records import DiaryEntry
from hardwon.learning.actions import Learned
from hardwon.ledger.records import Blame, BlamedLines, Change, Ledger
from hardwon.lessons.records import (
    Effect,
    LessonEffect,
    LessonReport,
    LessonsExported,
    LessonsImported,
    TriggerAudit,
    TriggerCheck,
)
from hardwon.memories.records import Evidence, Feedback, Gate, Memory, Triggers
from hardwon.notes.records import Note, NoteFile
from hardwon.offers.records import Offer, Offers, Translations, Untranslated
from hardwon.outputs.records import Compacted, CompactionReport, Excerpt, Saving, StoredOutput
from hardwon.pausing.actions import Paused
from hardwon.playbook.muting import Muted
from hardwon.projects.records import Regrouped
from hardwon.publishing.records import HeldBack, Published
from hardwon.recall.records import (
    FileChange,
    FileHistory,
    Hit,
    Hits,
    Ranking,
    Recall,
    RecallRates,
    RecallReport,
    RecallUse,
)
from hardwon.reflection.records import (
    Batch,
    MarkedDone,
    Onboarding,
    Question,
    Reading,
    Reflected,
    Rejected,
    Sampled,
    Stored,
)
from hardwon.repair.records import Repaired, Salvaged
from hardwon.reports.records import Embeddings, Stats
from hardwon.resuming.actions import Resumption
from hardwon.retention.expiry import Expired
from hardwon.runtime.sections import LeftOut
from hardwon.setup.records import AgentChanges, Changes, FileEdit, Highlight, NextStep, SetUp
from hardwon.state.records import Capability, Concern, Drift, LivingState, Packet, Stage
from hardwon.status.records import Holdings, Status
from hardwon.syncing.records import Synced
from hardwon.tasks.records import (
    HYPOTHESIS_STATUSES,
    TASK_STATES,
    THREAD_STATES,
    UNFINISHED_STATES,
    Ground,
    Handoff,
    Hypothesis,
    HypothesisChange,
    Task,
    TasksImported,
    Thread,
)
from hardwon.teams.records import RuleChange, SharedProject, Sharing, TeamRules
from hardwon.tidying.records import Governance, Tidied, Untidy
from hardwon.worker.actions import WorkerStatus
