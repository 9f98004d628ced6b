"""Acts out a history: its edits and commits make the repository, and its sessions become agents' logs."""

import json
import os
import shlex
import subprocess
import time
import uuid
from datetime import UTC, datetime

from benchmarks.helping import steps

DAY = 86400
STEP_SECONDS = 20


class Log:
    def __init__(self, folder, start):
        self.folder, self.now, self.id, self.rows = folder, start, str(uuid.uuid4()), []

    def add(self, **row):
        self.now += 1
        self.rows.append({"timestamp": datetime.fromtimestamp(self.now, UTC).isoformat(), **row})

    def save(self, logs):
        if self.rows:
            logs.mkdir(parents=True, exist_ok=True)
            path = logs / f"{self.id}.jsonl"
            path.write_text("".join(json.dumps(row) + "\n" for row in self.rows), "utf-8")
            os.utime(path, (self.now, self.now))


class ClaudeLog(Log):
    def message(self, role, content, **more):
        parent = self.rows[-1]["uuid"] if self.rows else None
        place = {"sessionId": self.id, "cwd": str(self.folder), "gitBranch": "main", "entrypoint": "cli"}
        message = {"role": role, "content": content}
        self.add(type=role, uuid=str(uuid.uuid4()), parentUuid=parent, message=message, **place, **more)

    def prompt(self, text):
        self.message("user", text, promptId=str(uuid.uuid4()))

    def reply(self, text, closes_turn):
        self.message("assistant", [{"type": "text", "text": text}])
        self.rows[-1]["message"]["stop_reason"] = "end_turn" if closes_turn else "tool_use"

    def call(self, name, arguments, output, failed=False):
        key = f"toolu_{uuid.uuid4().hex}"
        self.message("assistant", [{"type": "tool_use", "id": key, "name": name, "input": arguments}])
        self.message("user", [{"type": "tool_result", "tool_use_id": key, "content": output, "is_error": failed}])

    def shell(self, command, output, failed):
        self.call("Bash", {"command": command}, f"Exit code 1\n{output}" if failed else output, failed)

    def edit(self, name, old, new):
        path = str(self.folder / name)
        if old is None:
            self.call("Write", {"file_path": path, "content": new}, f"File created successfully at: {path}")
        else:
            arguments = {"file_path": path, "old_string": old, "new_string": new}
            self.call("Edit", arguments, f"The file {path} has been updated successfully.")


class CodexLog(Log):
    def __init__(self, folder, start):
        super().__init__(folder, start)
        meta = {"id": self.id, "cwd": str(folder), "originator": "codex-tui", "source": "cli"}
        self.add(type="session_meta", payload=meta | {"git": {"branch": "main"}})

    def event(self, kind, **fields):
        self.add(type="event_msg", payload={"type": kind, **fields})

    def item(self, kind, **fields):
        self.add(type="response_item", payload={"type": kind, **fields})

    def prompt(self, text):
        self.turn = str(uuid.uuid4())
        self.event("task_started", turn_id=self.turn)
        self.item("message", role="user", content=[{"type": "input_text", "text": text}])
        self.event("user_message", message=text)

    def reply(self, text, closes_turn):
        self.event("agent_message", message=text)
        self.item("message", role="assistant", content=[{"type": "output_text", "text": text}])
        if closes_turn:
            self.event("task_complete", turn_id=self.turn, last_agent_message=text)

    def shell(self, command, output, failed):
        key, result = f"call_{uuid.uuid4().hex}", f"Chunk ID: 1\nProcess exited with code {failed:d}\nOutput:\n{output}"
        self.item("function_call", call_id=key, name="exec_command", arguments=json.dumps({"cmd": command}))
        self.item("function_call_output", call_id=key, output=result)

    def edit(self, name, old, new):
        key = f"call_{uuid.uuid4().hex}"
        head = [f"*** Add File: {name}"] if old is None else [f"*** Update File: {name}", "@@"]
        if old and new.startswith(old):
            head, old, new = head + [f" {line}" for line in old.splitlines()], "", new.removeprefix(old)
        lines = [f"-{line}" for line in (old or "").splitlines()] + [f"+{line}" for line in new.splitlines()]
        patch = "\n".join(["*** Begin Patch", *head, *lines, "*** End Patch"])
        result = f"Exit code: 0\nOutput:\nSuccess. Updated the following files:\n{'A' if old is None else 'M'} {name}\n"
        self.item("custom_tool_call", call_id=key, name="apply_patch", input=patch)
        self.item("custom_tool_call_output", call_id=key, output=result)


def git(folder, *arguments, at=0):
    variables = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        who = {"NAME": "dev", "EMAIL": "dev@example.org", "DATE": f"@{int(at)} +0000"}
        variables |= {f"GIT_{role}_{key}": value for key, value in who.items()}
    return subprocess.check_output(
        ["git", "-c", "maintenance.auto=false", *arguments], cwd=folder, env=variables
    ).decode()


def act_out(source, folder, logs):
    """Shell calls are only written down. Edits that no commit follows stay in the working tree."""
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main", "--template=")
    git(folder, "remote", "add", "origin", f"https://git.example.org/team/{folder.name}.git")
    story, sessions, now = steps.parse(source.read_text("utf-8")), [], time.time()
    for step, following in zip(story, [*story[1:], steps.Step("==", "")], strict=True):
        if step.mark == "==":
            days, agent = step.text.split()
            kind = {"claude": ClaudeLog, "codex": CodexLog, "git": ClaudeLog}[agent]
            log, edited = kind(folder, now - int(days) * DAY), {}
            if agent != "git":
                sessions.append((agent, log))
        elif step.mark == ">":
            log.prompt(step.text)
        elif step.mark == "<":
            log.reply(step.text, closes_turn=following.mark in (">", "=="))
        elif step.mark == "$":
            log.shell(step.text, step.part("|") + step.part("!"), failed="!" in step.parts)
        elif step.mark == "~":
            log.edit(step.text, *steps.edit(step, folder))
            os.utime(folder / step.text, (log.now, log.now))
            edited[step.text] = None
        else:
            git(folder, "add", *edited)
            output = git(folder, "commit", "-m", step.text, at=log.now)
            log.shell(f"git add {shlex.join(edited)} && git commit -m {shlex.quote(step.text)}", output, failed=False)
        log.now += STEP_SECONDS
    for agent, log in sessions:
        log.save(logs / agent)
    return len(sessions)
