"""Where each feature plugs in. It holds only strings, so that a part is loaded when it is first needed.

A name is `module:attribute` under `hardwon`. The order of each list is the order in which its parts run.
"""

# The commands by purpose, as `hardwon help` lists them: the command, an example that starts with its name, its use.
# `hardwon --help` has the first group alone, and must fit one screen.
COMMANDS = {
    "Every day": [
        ("setup.commands:setup", "setup", "Connect agents and import their history"),
        ("demo.commands:demo", "demo", "Watch a short story of what it does"),
        ("search.commands:search", 'search "why did we drop redis?"', "Search all sessions, commits and notes"),
        ("search.commands:show", "show m3f2a", "Open whatever has that id"),
        ("brief.commands:context", "context", "See what the next session will be told"),
        ("playbook.commands:remember", 'remember "Prices are whole cents"', "Tell every agent, from now on"),
        ("claims.commands:review", "review", "Accept or reject what was learned"),
        ("gates.commands:gate", 'gate add "git push --force"', "Stop agents from doing something"),
        ("forgetting.commands:forget", "forget m3f2a", "Delete something for good"),
        ("resuming.commands:resume_in", "resume-in codex", "Carry on your work in another agent"),
        ("dashboard.commands:dashboard", "dashboard", "See and correct it all in a browser"),
        ("doctor.commands:doctor", "doctor", "Find what is broken, and how to fix it"),
    ],
    "Set up and look after": [
        ("status.commands:status", "status", "See how things stand, and what is next"),
        ("pausing.commands:pause", "pause", "Switch everything off"),
        ("pausing.commands:resume", "resume", "Switch it on again"),
        ("projects.commands:exclude", "exclude ~/clients/secret", "Keep Hardwon out of a project"),
        ("projects.commands:projects", "projects list", "List, merge, split or rename projects"),
        ("learning.commands:learn", "learn", "Finish the background work now"),
        ("worker.commands:worker", "worker stop", "Start or stop the background process"),
        ("mcp.commands:mcp", "mcp", "Serve the memory to an agent"),
        ("cli.completion:completion", "completion zsh", "Print a shell's completion script"),
        ("cli.helping:help_command", "help gate add", "List all commands, or explain one"),
        ("setup.commands:uninstall", "uninstall", "Remove what setup added"),
    ],
    "Memories": [
        ("playbook.commands:list_memories", "list --kind decision", "List the memories"),
        ("claims.commands:why", "why m3f2a", "Show where a memory came from"),
        ("playbook.commands:correct", 'correct m3f2a "Use BIGINT cents"', "Reword a memory"),
        ("playbook.commands:archive", "archive m3f2a", "Stop telling agents a memory"),
        ("playbook.commands:restore", "restore m3f2a", "Undo an archive, a rejection or an edit"),
        ("playbook.commands:mute", "mute e91c04", "Stop telling agents a past exchange"),
        ("tidying.commands:tidy", "tidy --apply", "Find duplicate and stale memories"),
        ("claims.commands:beliefs", "beliefs", "List what was learned from your words"),
        ("notes.commands:notes", "notes add ~/wiki", "Search your own Markdown too"),
    ],
    "Mistakes": [
        ("playbook.feedback_commands:feedback", 'feedback down --note "lost data"', "Say what helped or did harm"),
        ("fixes.commands:fix", 'fix "command not found: go"', "Say what cured an error before"),
        ("lessons.commands:lessons", "lessons list", "Manage advice told only when it applies"),
    ],
    "What happened": [
        ("search.commands:sessions", "sessions --agent codex", "List sessions"),
        ("journal.commands:journal", "journal -n 3", "Read what each session did"),
        ("search.commands:history", "history src/cart.py", "Show what agents did to a file"),
        ("ledger.commands:blame", "blame src/cart.py:42", "Find the request behind a line"),
        ("ledger.commands:ledger", "ledger --state reverted", "See which of agents' edits survived"),
        ("search.commands:timeline", "timeline e91c07", "See what came before and after a result"),
        ("search.commands:related", "related e91c07", "Find items with the same files or errors"),
        ("search.commands:last", "last -n 3", "Show what an agent was just told"),
    ],
    "Unfinished work": [
        ("tasks.commands:task", 'task add "Backfill refunds"', "Keep tasks across sessions and agents"),
        ("tasks.thread_commands:thread", 'thread add "Why is checkout slow?"', "Track a question and its hypotheses"),
        ("tasks.commands:handoff", "handoff > HANDOFF.md", "Print the unfinished work"),
    ],
    "Long output and long sessions": [
        ("outputs.commands:run_command", "run -- pytest -x", "Run a command and shorten its output"),
        ("outputs.commands:compact", "compact < test.log", "Store an output and print it shortened"),
        ("outputs.commands:index", "index server.log", "Make a big file searchable"),
        ("checkpoints.commands:checkpoint", "checkpoint list", "Save where a session stands"),
    ],
    "Reports": [
        ("reports.commands:stats", "stats --all-projects", "Count what is stored"),
        ("reports.commands:report", "report recall --since 7d", "See how well Hardwon is doing"),
        ("state.commands:capabilities", "capabilities --by agent", "Show which kinds of work succeed"),
        ("state.commands:packets", "packets --state looping", "See how a session went, call by call"),
        ("state.commands:state", "state", "See what keeps going wrong"),
    ],
    "In and out": [
        ("importing.commands:import_logs", "import ~/old/.claude/projects", "Read agents' logs, or an export"),
        ("exchange.commands:export", "export backup.jsonl", "Back up or move everything"),
        ("syncing.commands:sync", "sync ~/Dropbox", "Keep your machines the same"),
        ("teams.commands:team", "team share", "Share rules, or a project, with a team"),
    ],
    "With a model": [
        ("reflection.commands:quickstart", "quickstart", "Print instructions for an agent"),
        ("reflection.commands:onboard", "onboard status", "Let your agent read past sessions"),
        ("reflection.commands:reflect", "reflect --dry-run", "Have a model find rules in your prompts"),
    ],
}
# Those that the worker runs when it is up. They may only read, and print through `Run.emit` and `warn`.
IN_WORKER = {"search": "search.commands:search"}
# Subcommands that a command takes from other features than its own.
SUBCOMMANDS = {
    "gate": [
        "playbook.commands:starter",
        "offers.commands:offers",
        "offers.commands:accept",
        "offers.commands:decline",
        "offers.commands:translate",
    ],
    "report": [
        "search.commands:report_recall",
        "outputs.commands:report_compaction",
        "lessons.commands:report_lessons",
        "tidying.commands:report_governance",
    ],
}

# For each moment of a session: functions from a `HookContext` to `Advice`. The earlier ones have first call on the
# budget. Around tool calls, none may touch the store.
ADVISERS = {
    "session_start": [
        "ledger.advice:advise",
        "claims.advice:instruct",
        "checkpoints.advice:advise",
        "publishing.advice:advise",
        "brief.advice:advise",
        "brief.advice:advise_without_store",
        "notes.advice:advise",
        "commits.advice:catch_up",
        "claims.advice:announce",
        "gates.announcing:advise",
        "teams.rule_advice:advise",
        "teams.advice:advise",
    ],
    "subagent_start": ["brief.advice:advise", "brief.advice:advise_without_store"],
    "prompt": [
        "resuming.advice:advise",
        "recall.advice:prepare",
        "playbook.advice:advise",
        "ledger.advice:advise",
        "claims.advice:announce",
        "gates.announcing:advise",
        "claims.advice:instruct",
        "checkpoints.advice:advise",
        "publishing.advice:advise",
        "brief.advice:advise",
        "brief.advice:advise_without_store",
        "lessons.advice:advise",
        "commits.advice:catch_up",
        "recall.advice:advise",
        "state.advice:advise",
        "brief.overlaps:advise",
        "teams.rule_advice:advise",
    ],
    "before_tool": [
        "brief.overlaps:advise",
        "lessons.advice:advise",
        "recall.file_advice:advise",
        "brief.visits:advise",
        "commits.advice:advise",
        "outputs.wrapping:advise",
        "ledger.advice:advise",
    ],
    "after_tool": [
        "ledger.advice:advise",
        "fixes.advice:advise",
        "state.advice:advise",
        "brief.overlaps:advise",
        "lessons.advice:advise",
        "recall.file_advice:advise",
        "brief.visits:advise",
        "commits.advice:advise",
        "outputs.advice:advise",
    ],
    "aging": ["outputs.aged:advise"],
    "session_end": ["brief.overlaps:advise", "ledger.advice:advise"],
    "turn_end": ["ledger.advice:advise", "claims.advice:announce", "gates.announcing:advise"],
}

# Asked before those at every moment, and even where nothing may be stored. It alone can stop a call.
GUARD = "gates.advice:advise"

# Of the ids that an adviser is about to tell, it names those to keep back.
WITHHOLD = "lessons.trial:withhold"

# The `Section`s of the brief, from the top.
BRIEF_SECTIONS = [
    "brief.sections:STANDING",
    "tasks.sections:NAMED",
    "brief.sessions:UNDER_WAY",
    "tasks.sections:READY_TASKS",
    "tasks.sections:OPEN_THREADS",
    "fixes.sections:KNOW_HOW",
    "brief.sessions:LAST_SESSIONS",
    "brief.sections:ON_TASK",
    "brief.sections:OTHERS",
]

# MCP tools, by name.
TOOLS = {
    "context": "brief.tool:TOOL",
    "feedback": "playbook.feedback_tool:TOOL",
    "remember": "playbook.remember_tool:TOOL",
    "revise": "playbook.revise_tool:TOOL",
    "search": "search.search_tool:TOOL",
    "show": "search.show_tool:TOOL",
    "task": "tasks.task_tool:TOOL",
    "thread": "tasks.thread_tool:TOOL",
}

# The dashboard's pages, by path.
PAGES = {
    "/": "reports.pages.overview:overview",
    "/errors": "reports.pages.overview:errors",
    "/events": "reports.pages.records:events",
    "/recalls": "reports.pages.records:recalls",
    "/savings": "reports.pages.outputs:savings",
    "/item/{id}": "reports.pages.records:item",
    "/search": "reports.pages.search:search",
    "/search/hits": "reports.pages.search:hits",
    "/playbook": "reports.pages.memories:playbook",
    "/playbook/new": "reports.pages.memories:new",
    "/playbook/preview": "reports.pages.memories:preview",
    "/history": "reports.pages.history:history",
    "/projects": "reports.pages.projects:projects",
    "/review": "reports.pages.memories:review",
    "/memory/{id}": "reports.pages.memories:memory",
    "/gates": "reports.pages.gates:gates",
    "/gates/log": "reports.pages.gates:log",
    "/gates/verdict": "reports.pages.gates:verdict",
    "/gate/{id}": "reports.pages.gates:gate",
    "/sessions": "reports.pages.sessions:sessions",
    "/session": "reports.pages.sessions:replay",
    "/session/edits": "reports.pages.sessions:edits",
    "/work": "reports.pages.work:tasks",
    "/work/threads": "reports.pages.work:threads",
    "/work/capabilities": "reports.pages.work:capabilities",
    "/work/brief": "reports.pages.work:brief",
}
# The pages' `Templates`.
TEMPLATES = "reports.pages.kit:TEMPLATES"
# Their `Button`s. A POST to /memory/ID/accept presses "memory/accept".
BUTTONS = "reports.pages.buttons:BUTTONS"
# Functions of the `Runtime` that load what is slow to load, before anyone waits for a page.
BEFORE_PAGES = ["reports.pages.search:warm_up"]

# What has an id, besides a session: the queries whose `starting_with` finds it.
IDS = {
    "memory": "memories.queries:MemoryQueries",
    "note": "notes.queries:NoteQueries",
    "commit": "commits.queries:CommitQueries",
    "output": "outputs.queries:OutputQueries",
    "checkpoint": "checkpoints.queries:CheckpointQueries",
    "task": "tasks.queries:TaskQueries",
    "thread": "tasks.queries:ThreadQueries",
    "event": "capture.event_queries:EventQueries",
}

# The kinds of spool record, besides an agent's events and logs. Each is stored by a function of (store, record), inside
# a transaction, and must be harmless to store twice.
SPOOLED = {
    "recall": "told.spooled:store_recall",
    "opened": "told.spooled:store_opening",
    "exposure": "lessons.spooled:store_exposure",
    "account": "outputs.storing:enter_account",
    "gate": "gates.spooled:store_firing",
    "files": "ledger.spooled:store_sightings",
}
# Kinds that take long, and go in last: functions of (store, config, record, stop) that say whether they finished.
SPOOLED_SLOWLY = {"saved": "outputs.storing:take_saved"}
# Functions of (store, home, wait, stop) that store what waits outside the spool, and return the records that lie there.
BEFORE_SPOOL = ["outputs.storing:gather"]
# Functions of (store, events), called as the spool's events go in.
AFTER_EVENTS = ["outputs.storing:claim"]

# Modules that are offered each session that has changed: see `runtime/learning_run.py`.
LEARNERS = [
    "claims.learn",
    "journal.learn",
    "fixes.learn",
    "fixes.procedures",
    "fixes.project_map",
    "lessons.grades",
    "lessons.credit",
    "ledger.learn",
    "tasks.learn",
    "gates.learn",  # last: it compiles the rules that the others wrote
]
# From a teammate's session only what happened is learned: what they said or judged is not the user's word.
LEARNERS_OF_TEAMMATES = ["journal.learn", "fixes.learn", "fixes.procedures", "fixes.project_map"]

# Functions of the `Runtime`, which calls them before an action first uses the store, and after a change.
BEFORE_READING = ["teams.syncing:receive_from_team", "syncing.jobs:receive"]
BEFORE_SNAPSHOTS = ["gates.actions:follow_rules"]
AFTER_SNAPSHOTS = ["brief.keeping:refresh_briefs", "teams.syncing:send_to_team", "syncing.jobs:send"]
# Before `forget` chooses by a pattern or a project, so that it also chooses among what was on its way here.
BEFORE_FORGETTING = ["syncing.forgetting:take_in_first"]
# After `forget`. Each returns a sentence for every copy that it could not remove.
AFTER_FORGETTING = ["teams.forgetting:forget_with_team", "syncing.forgetting:forget_in_folder"]

# What `doctor` tests once the store works: functions of (settings, store) that return a `Check`, or None.
CHECKS = {
    "team": "teams.health:check_sharing",
    "sync": "syncing.health:check_sync",
    "notes": "notes.health:check_notes",
    "language model": "reflection.health:check_model",
}

# What the worker does between hooks, round after round: each is a `Job`.
JOBS = [
    "worker.jobs:LOAD_MODEL",
    "worker.jobs:CLEAR_UP",
    "teams.jobs:SYNC",
    "syncing.jobs:SYNC",
    "worker.jobs:DRAIN",
    "worker.jobs:LEARN",
    "reflection.jobs:REFLECT",
    "notes.jobs:FOLLOW",
    "commits.jobs:READ",
    "ledger.jobs:CHECK_CODE",
    "retention.jobs:EXPIRE",
    "recall.jobs:WARM",
    "worker.jobs:PUBLISH",
    "recall.jobs:INDEX_VECTORS",
    "recall.jobs:EMBED",
]
# Where the worker is off: functions of the `Runtime` that hooks call at a session's start and a turn's end.
WITHOUT_WORKER = ["teams.jobs:sync_briefly", "syncing.jobs:sync_briefly"]

# What tool hooks read in place of the store. Those that can stop a call are also refreshed on their own.
BLOCKING_SNAPSHOTS = ["gates.snapshot:SNAPSHOT"]
MUTED = "recall.muted:SNAPSHOT"
SNAPSHOTS = [
    *BLOCKING_SNAPSHOTS,
    MUTED,
    "lessons.snapshot:SNAPSHOT",
    "lessons.trial:SNAPSHOT",
    "recall.tied_files:SNAPSHOT",
    "commits.advice:SNAPSHOT",
    "fixes.snapshot:SNAPSHOT",
]

# Modules whose `TABLES` describe a feature's tables, in the order of an export: each after those that it needs.
TABLES = [
    "store.tables",
    "capture.tables",
    "index.tables",
    "told.tables",
    "outputs.tables",
    "notes.tables",
    "memories.tables",
    "tidying.tables",
    "gates.tables",
    "teams.tables",
    "lessons.tables",
    "checkpoints.tables",
    "reflection.tables",
    "ledger.tables",
    "tasks.tables",
    "retention.tables",
    "commits.tables",
    "syncing.tables",
]

# What capture and the writing of a memory have to ask of a feature above them.
SPLIT_PROJECT = "projects.parting:take_out"  # a clone has gone its own way
UNLEARN_SESSION = "claims.unlearning:unlearn"  # it is about to move to another project
TRUST_RULE = "gates.queries:trust_rule"  # the user has said a teammate's words

# What recall asks of the ledger: when a turn's edits were taken out again, if they were.
TAKEN_BACK = "ledger.taken_back:taken_back_at"

# The steps that mend an earlier release's rows, by the names under which a store notes its progress.
UPGRADE = {
    "masking": "upgrade.masking:step",
    "parts": "upgrade.parts:step",
    "prompts": "upgrade.prompts:step",
    "regrouping": "upgrade.regrouping:step",
    "errors": "upgrade.errors:step",
    "turns": "upgrade.turns:step",
    "relearning": "upgrade.relearning:step",
}

# Each may refuse a merge of projects that a person asks for.
BEFORE_MERGING_PROJECTS = ["teams.merging:refuse_private"]
