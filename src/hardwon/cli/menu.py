"""The commands by purpose, as `hardwon --help` lists them. A command's module is loaded only when it is run.

To add a command, put it in its module's COMMANDS and give it a line here. The example's first word is its name.
"""

from typing import NamedTuple


class Entry(NamedTuple):
    module: str
    example: str
    purpose: str

    @property
    def name(self) -> str:
        return self.example.split()[0]


MENU = {
    "Every day": [
        Entry("status", "status", "See how things stand, and what is next"),
        Entry("recall", 'search "why did we drop redis?"', "Search memories, notes and sessions"),
        Entry("memories", 'remember "Prices are whole cents"', "Tell every agent something"),
        Entry("recall", "show m3f2a", "Open anything that has an id"),
        Entry("recall", "context", "See what the next session will be told"),
        Entry("dashboard", "dashboard", "See and correct it all in a browser"),
        Entry("beliefs", "review", "Accept or reject what was inferred"),
    ],
    "Set up and look after": [
        Entry("upkeep", "setup --agent codex", "Connect agents, import their history"),
        Entry("demo", "demo", "Watch what Hardwon does, in a story"),
        Entry("upkeep", "doctor", "Find what is broken, and its mend"),
        Entry("status", "pause", "Switch everything off"),
        Entry("status", "resume", "Switch it on again"),
        Entry("history", "exclude ~/clients/secret", "Keep Hardwon out of a project"),
        Entry("projects", "projects list", "List, merge, split or rename projects"),
        Entry("history", "learn", "Finish the background work now"),
        Entry("worker", "worker stop", "Control the background process"),
        Entry("mcp", "mcp", "Serve the memory to an agent"),
        Entry("completion", "completion zsh", "Print a shell's completion script"),
        Entry("upkeep", "uninstall", "Remove what setup added"),
    ],
    "Memories": [
        Entry("memories", "list --kind decision", "List the memories"),
        Entry("beliefs", "why m3f2a", "Show a memory's evidence"),
        Entry("memories", 'correct m3f2a "Use BIGINT cents"', "Reword a memory"),
        Entry("memories", "archive m3f2a", "Stop recalling a memory"),
        Entry("tidying", "tidy --apply", "Merge and archive what is in the way"),
        Entry("forgetting", "forget m3f2a", "Delete something for good"),
        Entry("beliefs", "beliefs", "List what was learned from your words"),
        Entry("notes", "notes add ~/wiki", "Search your own Markdown too"),
    ],
    "Mistakes": [
        Entry("gates", 'gate add "git push --force"', "Stop agents from doing something"),
        Entry("feedback", 'feedback down --note "lost data"', "Judge a tool call or a memory"),
        Entry("activity", 'fix "command not found: go"', "Say what cured an error before"),
        Entry("lessons", "lessons list", "Manage lessons and their triggers"),
    ],
    "What happened": [
        Entry("history", "sessions --agent codex", "List sessions"),
        Entry("activity", "journal -n 3", "Read what each session did"),
        Entry("recall", "history src/cart.py", "Show what agents did to a file"),
        Entry("ledger", "blame src/cart.py:42", "Find the request behind a line"),
        Entry("ledger", "ledger --state reverted", "See which changes survived"),
        Entry("recall", "timeline e91c07", "Show the events around a hit"),
        Entry("recall", "related e91c07", "Find what shares its files or errors"),
        Entry("recall", "last -n 3", "Show what an agent was just told"),
    ],
    "Unfinished work": [
        Entry("tasks", 'task add "Backfill refunds"', "Keep tasks across sessions and agents"),
        Entry("threads", 'thread add "Why is checkout slow?"', "Keep a question with its hypotheses"),
        Entry("tasks", "handoff > HANDOFF.md", "Print the unfinished work"),
    ],
    "Long output and long sessions": [
        Entry("outputs", "run -- pytest -x", "Run a command and print its digest"),
        Entry("outputs", "compact < test.log", "Store an output and print its digest"),
        Entry("outputs", "index server.log", "Make a big file searchable"),
        Entry("outputs", "checkpoint list", "Make or list checkpoints"),
    ],
    "Reports": [
        Entry("history", "stats --all-projects", "Count what is stored"),
        Entry("history", "report recall --since 7d", "See how well Hardwon is doing"),
        Entry("experience", "capabilities --by agent", "Show which kinds of work succeed"),
        Entry("experience", "packets --state looping", "See how a session went, call by call"),
        Entry("experience", "state", "Preview the living state"),
    ],
    "In and out": [
        Entry("history", "import ~/old/.claude/projects", "Read agents' logs, or an export"),
        Entry("exchange", "export backup.jsonl", "Back up, move or sync everything"),
        Entry("exchange", "team share", "Share rules, or a project, with a team"),
    ],
    "With a model": [
        Entry("reflection", "quickstart", "Print instructions for an agent"),
        Entry("reflection", "onboard status", "Let your agent fill the playbook"),
        Entry("reflection", "reflect --dry-run", "Have a model read past sessions"),
    ],
}
