"""Where each agent keeps instructions and memories of its own, and which of them it loads by itself."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from hardwon.agents import claude_code, codex, gemini, pi
from hardwon.agents.fields import embedded, mapping, user_home
from hardwon.agents.paths import side_file

Names = tuple[str, ...]


class Habits(NamedTuple):
    """Names are of files, or of folders of rules, from any folder of a project."""

    always: Names = ()
    first_of: tuple[Names, ...] = ()  # only the first group of which any file exists
    imports: bool = False  # `@path` in a file loads that file too


_AGENTS_ELSE_CLAUDE = (("AGENTS.md",), ("CLAUDE.md",))
HABITS = {
    "claude-code": Habits(
        (".claude/rules",), (("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("AGENTS.md",)), imports=True
    ),
    "codex": Habits(("AGENTS.override.md", "AGENTS.md")),
    "gemini": Habits(("GEMINI.md",), imports=True),
    "opencode": Habits(first_of=_AGENTS_ELSE_CLAUDE),
    "cursor": Habits((".cursor/rules", ".cursorrules", "AGENTS.md", "CLAUDE.md")),
    "pi": Habits(first_of=_AGENTS_ELSE_CLAUDE),
    "gptme": Habits(("AGENTS.md", "CLAUDE.md", "GEMINI.md")),
    "copilot": Habits((".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")),
    "qwen": Habits(("QWEN.md", "AGENTS.md")),
    "cline": Habits((".clinerules", "AGENTS.md")),
    "kimi": Habits(("AGENTS.md",)),
    "droid": Habits(("AGENTS.md", "CLAUDE.md")),
}
PROJECT_NAMES = tuple(
    dict.fromkeys(name for habits in HABITS.values() for group in (habits.always, *habits.first_of) for name in group)
)
MEMORY_INDEXES = ("MEMORY.md", "memory_summary.md")  # of a memory folder, an agent loads no more than these


def user_files(environ: Mapping[str, str]) -> dict[str, list[Path]]:
    """What each agent loads in every project."""
    claude = claude_code.config_folder(environ)
    opencode = Path(environ.get("XDG_CONFIG_HOME") or user_home(environ) / ".config", "opencode", "AGENTS.md")
    return {
        "claude-code": [claude / "CLAUDE.md", claude / "rules"],
        "codex": [codex.config_folder(environ) / name for name in HABITS["codex"].always],
        "gemini": [gemini.config_folder(environ) / "GEMINI.md"],
        "opencode": [opencode if opencode.exists() else claude / "CLAUDE.md"],
        "pi": [pi.config_folder(environ) / "AGENTS.md"],
    }


def mixed_memories(environ: Mapping[str, str]) -> list[Path]:
    """Codex keeps what it has learned in all projects together."""
    return [codex.config_folder(environ) / "memories" / name for name in MEMORY_INDEXES]


def memory_folders(environ: Mapping[str, str], repository: str) -> Iterator[tuple[str, Path]]:
    """Each agent's folder of what it has learned about one project."""
    slug = re.sub(r"[^A-Za-z0-9]", "-", repository)
    yield "claude-code", claude_code.config_folder(environ) / "projects" / slug / "memory"
    home = gemini.config_folder(environ)
    if isinstance(name := mapping(embedded(side_file(home / "projects.json")).get("projects")).get(repository), str):
        yield "gemini", home / "tmp" / name / "memory"
