"""Plays days of work through the real clients, and prints all that Hardwon tells the agents and the person."""

import json
import os
import re
import shlex
import shutil
import sqlite3
import textwrap
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass

from hardwon.core.config import find_home
from hardwon.core.home import Home
from tests.rig import clients
from tests.support.commands import hardwon
from tests.support.stories import DAY

_TAP = """#!/bin/sh
call={calls}/$(date +%s%N)
tee "$call.asked" | {launcher} "$@" | tee "$call.answered"
"""
_TIME = re.compile(r"(?<![\w.])[12]\d{9}\.\d+")


@dataclass
class Told:
    """What Hardwon said in one session."""

    brief: str = ""
    recalled: str = ""  # for the prompt
    later: str = ""  # around its calls
    asked_for: str = ""  # what its own `hardwon` commands and tools gave it
    person: str = ""


class Diary:
    """It sets both agents up, on SQLite, and listens in on their hooks."""

    def __init__(self, project):
        self.project, self.home = project, Home(find_home())
        self.sessions, self.printed = [], {}  # the latter by the command's words
        self.command("setup", "--yes", "--agent=claude-code", "--agent=codex")
        clients.trust_codex_hooks()
        self._calls = project.parent / "hook-calls"
        self._calls.mkdir()

    @contextmanager
    def _listening(self):
        launcher = self.home.programs / "hardwon-hook"
        real = shutil.copy(launcher, self._calls)
        launcher.write_text(_TAP.format(calls=shlex.quote(str(self._calls)), launcher=shlex.quote(real)))
        yield
        shutil.copy(real, launcher)

    def day(self, name):
        print(f"\n{'=' * 30} {name} {'=' * 30}")
        hardwon("worker", "start")

    def night(self):
        """The clients' clocks cannot be put forward, so all that is stored is put a day back."""
        for command in (["import"], ["learn"], ["worker", "stop"]):
            hardwon(*command)
        with closing(sqlite3.connect(self.home.store)) as store, store:
            store.create_function("earlier", 1, _earlier)
            store.execute("DELETE FROM tallies")  # they are compressed, and are made again
            for (table,) in store.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                for _, column, *_ in store.execute(f"PRAGMA table_info({table})").fetchall():
                    moved = f'earlier("{column}")'
                    store.execute(f'UPDATE {table} SET "{column}" = {moved} WHERE "{column}" IS NOT {moved}')
        shutil.rmtree(self.home.index, ignore_errors=True)
        shutil.rmtree(self.home.ready_briefs, ignore_errors=True)
        for file in filter(os.path.isfile, self.home.sessions.rglob("*")):
            changed = file.stat().st_mtime - DAY
            file.write_text(_earlier(file.read_text()))
            os.utime(file, (changed, changed))

    def session(self, agent, prompt, steps):
        """With no prompt, `hardwon resume-in` starts it."""
        print(f"\n---------- {agent}" + ("" if prompt else ", started by `hardwon resume-in`"))
        with self._listening():
            if not prompt:
                run = clients.resumed(agent, self.project, steps)
            elif agent == "codex":
                run = clients.codex(self.project, prompt, steps, model="gpt-5.5")
            else:
                run = clients.claude_code(self.project, prompt, steps, allow="Bash,Read,Edit,Write,mcp__hardwon")
        told = Told()
        for file in sorted(self._calls.glob("*.asked")):
            call, answer = json.loads(file.read_text()), json.loads(file.with_suffix(".answered").read_text() or "{}")
            _enter(told, call, answer, run.sent(index=-1))
            file.unlink()
        self.sessions.append(told)

    def command(self, *arguments):
        done = hardwon(*arguments)
        _show(f"\nThe person runs: {shlex.join(['hardwon', *arguments])}", done.stderr + done.stdout)
        self.printed[" ".join(arguments)] = done.stdout


def _enter(told, call, answer, sent):
    moment, given = call["hook_event_name"], call.get("tool_input")
    if moment == "UserPromptSubmit":
        _show("The prompt:", call["prompt"])
    elif moment == "PreToolUse":
        print(f"The agent calls {call['tool_name']}: {json.dumps(given).replace(call['cwd'] + '/', '')}")
    elif moment == "Stop":
        _show("The agent replies:", call["last_assistant_message"])
    elif moment == "PostToolUse" and ("hardwon" in call["tool_name"] or "hardwon " in given.get("command", "")):
        result = _text_of(call["tool_response"])
        told.asked_for += result
        _show("HARDWON ANSWERS THE AGENT:", result)
    specific = answer.get("hookSpecificOutput", {})
    parts = [specific.get(key) for key in ("additionalContext", "permissionDecisionReason", "updatedToolOutput")]
    for words in map(_text_of, filter(None, [*parts, answer.get("reason")])):
        _show(f"HARDWON TO THE AGENT, at {moment}:", words)
        assert words.strip() in sent, "the client did not pass this on to its model"
        field = {"SessionStart": "brief", "UserPromptSubmit": "recalled"}.get(moment, "later")
        setattr(told, field, f"{getattr(told, field)}{words}\n")
    if notice := answer.get("systemMessage"):
        _show(f"HARDWON TO THE PERSON, at {moment}:", notice)
        told.person += notice + "\n"


def _text_of(result):
    if isinstance(result, list):
        return "\n".join(map(_text_of, result))
    if isinstance(result, dict):
        return _text_of(result.get("stdout") or result.get("content") or result.get("text") or "")
    return result


def _show(heading, text):
    print(heading, textwrap.indent(text.rstrip(), "    | ", lambda line: True), sep="\n")


def _earlier(value):
    if isinstance(value, str):
        return _TIME.sub(lambda found: repr(_earlier(float(found[0]))), value)
    return value - DAY if isinstance(value, float) and 1e9 < value < time.time() + DAY else value
