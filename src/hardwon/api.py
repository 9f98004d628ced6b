"""The Python API. Each method is a feature's action, and returns the frozen dataclasses of `hardwon.results`."""

import functools
import inspect
import os
from collections.abc import Callable
from typing import Concatenate

from hardwon.brief import actions as brief_actions
from hardwon.capture import callers
from hardwon.checkpoints import actions as checkpoints_actions
from hardwon.claims import actions as claims_actions
from hardwon.core import config
from hardwon.demo import actions as demo_actions
from hardwon.doctor import actions as doctor_actions
from hardwon.exchange import actions as exchange_actions
from hardwon.exchange import markdown as exchange_markdown
from hardwon.fixes import actions as fixes_actions
from hardwon.forgetting import actions as forgetting_actions
from hardwon.gates import actions as gates_actions
from hardwon.importing import actions as importing_actions
from hardwon.journal import actions as journal_actions
from hardwon.learning import actions as learning_actions
from hardwon.ledger import actions as ledger_actions
from hardwon.lessons import actions as lessons_actions
from hardwon.notes import actions as notes_actions
from hardwon.offers import actions as offers_actions
from hardwon.outputs import actions as outputs_actions
from hardwon.pausing import actions as pausing_actions
from hardwon.playbook import actions as playbook_actions
from hardwon.playbook import feedback as playbook_feedback
from hardwon.playbook import muting as playbook_muting
from hardwon.projects import actions as projects_actions
from hardwon.publishing import actions as publishing_actions
from hardwon.reflection import actions as reflection_actions
from hardwon.repair import actions as repair_actions
from hardwon.reports import stats as reports_stats
from hardwon.resuming import actions as resuming_actions
from hardwon.retention import actions as retention_actions
from hardwon.runtime.action import Arguments, Result, Writing
from hardwon.runtime.runtime import Runtime
from hardwon.search import actions as search_actions
from hardwon.search import showing as search_showing
from hardwon.setup import actions as setup_actions
from hardwon.state import actions as state_actions
from hardwon.status import actions as status_actions
from hardwon.store.opening import DEFAULT_WAIT
from hardwon.syncing import actions as syncing_actions
from hardwon.tasks import actions as tasks_actions
from hardwon.teams import actions as teams_actions
from hardwon.teams import rule_actions as teams_rule_actions
from hardwon.teams import syncing as teams_syncing
from hardwon.tidying import actions as tidying_actions
from hardwon.worker import actions as worker_actions


def _by_its_actor(action: Writing[Arguments, Result]) -> Callable[Concatenate["Hardwon", Arguments], Result]:
    @functools.wraps(action)
    def method(self: "Hardwon", /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        return action(self, self.actor, *arguments, **options)

    signature = inspect.signature(action)  # for `help`, which would show the actor
    shown = [one for one in signature.parameters.values() if one.name != "actor"]
    vars(method)["__signature__"] = signature.replace(parameters=shown)
    return method


class Hardwon(Runtime):
    """One home's memory. Any thread may use it.

    Wherever a method takes `project`, that is a project's name or id, or any folder of it: by default the current one.
    """

    def __init__(self, settings: config.Config, *, wait: float = DEFAULT_WAIT, read_only: bool = False) -> None:
        super().__init__(settings, wait=wait, read_only=read_only)
        self.actor = callers.actor(settings.home)  # in whose name it writes

    context = brief_actions.compose_brief
    context_file = brief_actions.context_file
    recap = checkpoints_actions.recap_session
    checkpoint = _by_its_actor(checkpoints_actions.add_checkpoint)
    checkpoints = checkpoints_actions.list_checkpoints
    why = claims_actions.why
    beliefs = claims_actions.list_beliefs
    review = claims_actions.to_review
    accept = _by_its_actor(claims_actions.accept)
    reject = _by_its_actor(claims_actions.reject)
    restore = _by_its_actor(claims_actions.restore)
    rule_on = _by_its_actor(claims_actions.rule_on)
    scan = claims_actions.scan_prompts
    export = exchange_actions.write_export
    import_export = _by_its_actor(exchange_actions.import_export)
    export_markdown = exchange_markdown.export_markdown
    export_agents_md = publishing_actions.export_agents_md
    export_skills = publishing_actions.export_skills
    fix = fixes_actions.find_fixes
    forget = _by_its_actor(forgetting_actions.forget)
    forget_session = _by_its_actor(forgetting_actions.forget_session)
    forget_project = _by_its_actor(forgetting_actions.forget_project)
    forget_matching = _by_its_actor(forgetting_actions.forget_matching)
    check = gates_actions.check_command
    gates = gates_actions.list_gates
    add_gate = _by_its_actor(gates_actions.add_gate)
    add_starter_gates = _by_its_actor(playbook_actions.add_starter_gates)
    gate_off = _by_its_actor(gates_actions.gate_off)
    gate_on = _by_its_actor(gates_actions.gate_on)
    confirm_gate = _by_its_actor(gates_actions.confirm_gate)
    lift_gate = _by_its_actor(gates_actions.lift_gate)
    gate_log = gates_actions.gate_log
    gate_offers = offers_actions.gate_offers
    accept_offers = _by_its_actor(offers_actions.accept_offers)
    decline_offers = _by_its_actor(offers_actions.decline_offers)
    translate_rules = _by_its_actor(offers_actions.translate_rules)
    import_logs = _by_its_actor(importing_actions.import_logs)
    journal = journal_actions.read_journal
    ledger = ledger_actions.list_changes
    blame = ledger_actions.blame
    lessons = lessons_actions.list_lessons
    set_triggers = _by_its_actor(lessons_actions.set_triggers)
    check_triggers = _by_its_actor(lessons_actions.check_triggers)
    import_lessons = _by_its_actor(lessons_actions.import_lessons)
    export_lessons = lessons_actions.export_lessons
    set_trial = _by_its_actor(lessons_actions.set_trial)
    report_lessons = lessons_actions.report_lessons
    notes = notes_actions.list_notes
    knowledge_bases = notes_actions.knowledge_bases
    add_notes = _by_its_actor(notes_actions.add_notes)
    remove_notes = _by_its_actor(notes_actions.remove_notes)
    compact = _by_its_actor(outputs_actions.compact)
    run = _by_its_actor(outputs_actions.run_program)
    index = _by_its_actor(outputs_actions.index_file)
    read_output = outputs_actions.read_output
    output_bytes = outputs_actions.output_bytes
    report_compaction = outputs_actions.report_compaction
    remember = _by_its_actor(playbook_actions.remember)
    correct = _by_its_actor(playbook_actions.correct)
    archive = _by_its_actor(playbook_actions.archive)
    revise = _by_its_actor(playbook_actions.revise)
    list = playbook_actions.list_memories
    feedback = _by_its_actor(playbook_feedback.give_feedback)
    mute = _by_its_actor(playbook_muting.mute)
    feedback_log = playbook_feedback.feedback_log
    projects = projects_actions.list_projects
    project_folders = projects_actions.project_folders
    merge_projects = _by_its_actor(projects_actions.merge_projects)
    split_project = _by_its_actor(projects_actions.split_project)
    rename_project = _by_its_actor(projects_actions.rename_project)
    exclude = _by_its_actor(projects_actions.exclude)
    quickstart = reflection_actions.quickstart
    onboard_status = reflection_actions.onboard_status
    onboard_sample = reflection_actions.onboard_sample
    onboard_read = reflection_actions.onboard_read
    onboard_mark_done = _by_its_actor(reflection_actions.onboard_mark_done)
    remember_batch = _by_its_actor(reflection_actions.remember_batch)
    reflect = _by_its_actor(reflection_actions.reflect)
    repair = _by_its_actor(repair_actions.repair_store)
    stats = reports_stats.stats
    expire = _by_its_actor(retention_actions.expire)
    search = search_actions.search_memory
    related = search_actions.related
    timeline = search_actions.timeline
    history = search_actions.file_history
    last = search_actions.last
    report_recall = search_actions.report_recall
    sessions = search_showing.list_sessions
    show = search_showing.show
    packets = state_actions.list_packets
    capabilities = state_actions.list_capabilities
    state = state_actions.living_state
    sync = _by_its_actor(syncing_actions.sync)
    stop_sync = _by_its_actor(syncing_actions.stop_sync)
    add_task = _by_its_actor(tasks_actions.add_task)
    update_task = _by_its_actor(tasks_actions.update_task)
    task = tasks_actions.get_task
    tasks = tasks_actions.list_tasks
    ready_tasks = tasks_actions.ready_tasks
    import_tasks = _by_its_actor(tasks_actions.import_tasks)
    export_tasks = tasks_actions.export_tasks
    save_thread = _by_its_actor(tasks_actions.save_thread)
    thread = tasks_actions.get_thread
    threads = tasks_actions.list_threads
    handoff = tasks_actions.compose_handoff
    hand_over = resuming_actions.hand_over
    sharing = teams_actions.sharing
    join_team = _by_its_actor(teams_actions.join_team)
    withdraw_project = _by_its_actor(teams_actions.withdraw_project)
    withdraw_exposed = _by_its_actor(teams_actions.withdraw_exposed)
    team_rules = teams_rule_actions.team_rules
    trust_team_rules = _by_its_actor(teams_rule_actions.trust_team_rules)
    share_rules = _by_its_actor(teams_rule_actions.share_rules)
    sync_team = teams_syncing.sync_team
    tidy = _by_its_actor(tidying_actions.tidy)
    undo_tidy = _by_its_actor(tidying_actions.undo_tidy)
    report_governance = tidying_actions.report_governance
    plan_setup = setup_actions.plan_setup
    setup = _by_its_actor(setup_actions.set_up)
    plan_uninstall = setup_actions.plan_uninstall
    uninstall = _by_its_actor(setup_actions.uninstall)
    doctor = doctor_actions.diagnose
    demo = demo_actions.play_demo
    learn = _by_its_actor(learning_actions.learn)
    paused = pausing_actions.paused
    pause = _by_its_actor(pausing_actions.pause)
    resume = _by_its_actor(pausing_actions.resume)
    status = status_actions.get_status
    worker_status = worker_actions.worker_status
    start_worker = worker_actions.start_worker
    stop_worker = worker_actions.stop_worker


def open(home: str | os.PathLike[str] | None = None, *, read_only: bool = False) -> Hardwon:
    """Open the memory in `home`, by default the one that HARDWON_HOME or the platform names.

    With `read_only`, looking leaves no trace: it counts as no use, nothing is caught up, and the store refuses writes.
    """
    return Hardwon(config.load(home), read_only=read_only)
