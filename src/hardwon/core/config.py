"""Settings: the environment first, then `config.toml` in the home folder, then the defaults."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from hardwon.core.decoding import text_of
from hardwon.core.errors import NOT_TOML, ConfigError, InvalidInput, toml_fault
from hardwon.core.files import write_atomically
from hardwon.core.home import Home

_CHOICES = {
    "compaction": ("on", "off"),
    "wrap_commands": ("on", "off"),
    "lesson_trial": ("on", "off"),
    "noting": ("on", "off"),
    "worker": ("on", "off"),
    "own_database": ("on", "off"),
    "embeddings": ("local", "ollama", "openai", "off"),
    "llm": ("off", "openai", "ollama", "anthropic", "claude-code", "codex", "gemini", "opencode", "command"),
}
_SWITCH_WORDS = {"true": "on", "1": "on", "yes": "on", "false": "off", "0": "off", "no": "off"}


@dataclass(frozen=True, slots=True)
class Config:
    """Each field but `home` is a key of the file and, except `sync_folder`, a variable: HARDWON_<FIELD>."""

    home: Path
    database_url: str = field(default="", repr=False)  # empty: SQLite in the home folder
    own_database: str = "off"  # that database is one person's, whatever names their machines go by
    team_url: str = field(default="", repr=False)  # the database through which chosen projects are shared
    sync_folder: str = ""  # through which your machines are kept the same
    database_wait_ms: int = 600  # how long a hook waits for PostgreSQL's first answer
    person: str = ""  # your name in a shared store; empty: your email address in git
    machine: str = ""  # empty: the host name
    worker: str = "on"
    worker_idle_seconds: int = 1800
    embeddings: str = "local"
    embeddings_model: str = ""  # a model's name or, for local ones, a folder; empty: the provider's default
    embeddings_url: str = ""
    embeddings_api_key: str = field(default="", repr=False)
    llm: str = "off"  # a language model that reflects on ended sessions
    llm_model: str = ""
    llm_url: str = ""
    llm_api_key: str = field(default="", repr=False)
    llm_command: str = field(default="", repr=False)  # for llm = "command"
    llm_request_bytes: int = 0  # the most that one request may hold; 0: what suits the provider
    llm_daily_tokens: int = 200_000
    llm_answer_tokens: int = 4096  # for one answer, its reasoning included
    llm_timeout_seconds: int = 600
    noting: str = "on"  # ask agents to note, in their replies, what the user says that should last
    brief_tokens: int = 1000
    prompt_tokens: int = 400  # ambient recall, for one prompt; 0 turns it off
    session_tokens: int = 1200  # ambient recall, for a whole session
    lesson_trial: str = "off"  # withhold advisory lessons at random, to measure them
    compaction: str = "on"  # digests in place of long outputs, on hosts that can replace a result
    wrap_commands: str = "off"  # rewrite test and build commands to go through `hardwon run`
    output_days: int = 180  # how long tools' outputs are kept. 0 is no limit, here and in the next two
    output_megabytes: int = 2048
    telemetry_days: int = 90  # the logs of recalls, gates and compactions
    exclude: tuple[str, ...] = ()  # folders, globs or remotes in which nothing is captured or injected
    git_commits: int = 1000  # how many of a repository's latest commits are read; 0 turns it off
    notes: tuple[str, ...] = ()  # Markdown folders to keep searchable

    @property
    def file(self) -> Path:
        return Home(self.home).settings


_DEFAULTS = {setting.name: setting.default for setting in fields(Config) if setting.name != "home"}


def find_home(environ: Mapping[str, str] = os.environ) -> Path:
    if named := environ.get("HARDWON_HOME"):
        return Path(os.path.abspath(os.path.expanduser(named)))
    from platformdirs import user_data_path

    return user_data_path("hardwon", appauthor=False)


def load(home: str | os.PathLike[str] | None = None, environ: Mapping[str, str] = os.environ) -> Config:
    folder = Path(os.path.abspath(os.path.expanduser(home))) if home else find_home(environ)
    file = Home(folder).settings
    values = {key.lower(): _checked(key.lower(), value, str(file)) for key, value in _parse(file).items()}
    joined = values.get("team_url")
    for name in _DEFAULTS:
        if name == "sync_folder":  # what comes from it is the user's word, and an agent can set a variable
            continue
        variable = "HARDWON_" + name.upper()
        # The variable with which a team was joined may live on in a shell's profile.
        if environ.get(variable) and not (name == "database_url" and environ[variable].strip() == joined):
            value: Any = environ[variable]
            values[name] = _checked(name, value.split(os.pathsep) if _DEFAULTS[name] == () else value, variable)
    if joined and values.get("database_url") == joined:
        del values["database_url"]
    return Config(folder, **values)


def save(config: Config, name: str, value: str | int | list[str]) -> None:
    """Set one key in the file, keeping the user's comments."""
    import tomlkit

    _checked(name, value, "the new value")
    _parse(config.file)
    document = tomlkit.parse(_read(config.file))
    document[next((key for key in document if key.lower() == name), name)] = value
    write_atomically(config.file, tomlkit.dumps(document).encode())


def _read(file: Path) -> str:
    try:
        return re.sub("\r(?!\n)", "\n", text_of(file.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, InvalidInput) as error:
        raise ConfigError(f"Cannot read {file}: {error}") from error


def _parse(file: Path) -> dict[str, Any]:
    if not (document := _read(file)):
        return {}
    import tomllib  # most homes have no settings, and their hooks need not load it

    try:
        return tomllib.loads(document)
    except NOT_TOML as error:
        raise ConfigError(f"{file} is not valid TOML: {toml_fault(document, error)}") from error


def _checked(name: str, value: Any, source: str) -> Any:
    if name not in _DEFAULTS:
        raise ConfigError(f"{source}: there is no setting {name!r}. The settings are: {', '.join(_DEFAULTS)}.")
    default = _DEFAULTS[name]
    if name in _CHOICES:
        word = str(value).strip().lower()
        word = _SWITCH_WORDS.get(word, word)
        if word in _CHOICES[name]:
            return word
        expected = "one of " + ", ".join(_CHOICES[name]) + f", not {value!r}"
    elif isinstance(default, int):
        if str(value).strip().isdecimal():
            return int(value)
        expected = f"a whole number, not {value!r}"
    elif isinstance(default, tuple):
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return tuple(item.strip() for item in items if item.strip())
        expected = "a list of strings"
    else:
        if isinstance(value, str):
            return value.strip()
        expected = "a string"
    raise ConfigError(f"{source}: {name} must be {expected}.")
