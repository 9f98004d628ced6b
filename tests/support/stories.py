"""Short Claude Code sessions, told as a log or through the hook."""

import json
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from tests.support.commands import hook

DAY = 86_400


class Story:
    """Builds a session log one turn at a time."""

    def __init__(self, folder, *, days_ago=1.0, branch="main", session=None):
        self.folder, self.branch, self.id = str(folder), branch, session or str(uuid.uuid4())
        self.at, self.rows = time.time() - days_ago * DAY, []

    def asks(self, text):
        return self._add("user", text)

    def says(self, text):
        return self._add("assistant", [{"type": "text", "text": text}])

    def calls(self, tool, arguments, output="", failed=False):
        key = "toolu_" + uuid.uuid4().hex
        self._add("assistant", [{"type": "tool_use", "id": key, "name": tool, "input": arguments}])
        return self._add("user", [{"type": "tool_result", "tool_use_id": key, "content": output, "is_error": failed}])

    def runs(self, command, output="", failed=False):
        return self.calls("Bash", {"command": command}, f"Exit code 1\n{output}" if failed else output, failed)

    def edits(self, file, old="a", new="b"):
        return self.calls("Edit", {"file_path": f"{self.folder}/{file}", "old_string": old, "new_string": new})

    def save(self, folder="logs"):
        path = Path.home() / folder / f"{self.id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row) + "\n" for row in self.rows), "utf-8")
        return path

    def into(self, memory):
        memory.import_logs([self.save()])
        return self

    def _add(self, role, content):
        self.at += 1
        self.rows.append(
            {
                "type": role,
                "uuid": str(uuid.uuid4()),
                "sessionId": self.id,
                "cwd": self.folder,
                "gitBranch": self.branch,
                "timestamp": datetime.fromtimestamp(self.at, UTC).isoformat(),
                "message": {"role": role, "content": content},
            }
        )
        return self


class Live:
    """A session that goes through `hardwon-hook`. Each step returns what the model would be told."""

    def __init__(self, folder, session=None):
        self.folder, self.id = str(folder), session or str(uuid.uuid4())
        self.answer = {}

    def payload(self, name, **fields):
        return {"session_id": self.id, "cwd": self.folder, "hook_event_name": name, **fields}

    def send(self, name, **fields):
        self.answer = hook("claude-code", self.payload(name, **fields))
        return self.answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def starts(self, source="startup"):
        return self.send("SessionStart", source=source)

    def asks(self, text):
        return self.send("UserPromptSubmit", prompt=text, prompt_id=str(uuid.uuid4()))

    def before(self, tool, **arguments):
        return self.send("PreToolUse", tool_name=tool, tool_input=arguments)

    def runs(self, command, output="", error=""):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_" + uuid.uuid4().hex}
        if error:
            return self.send("PostToolUseFailure", error=f"Exit code 1\n{error}", **call)
        return self.send("PostToolUse", **call, tool_response={"stdout": output, "stderr": ""})

    def is_about_to_edit(self, file):
        arguments = {"file_path": f"{self.folder}/{file}", "old_string": "a", "new_string": "b"}
        return self.send("PreToolUse", tool_name="Edit", tool_input=arguments, tool_use_id=uuid.uuid4().hex)

    def edits(self, file):
        arguments = {"file_path": f"{self.folder}/{file}", "old_string": "a", "new_string": "b"}
        return self.send("PostToolUse", tool_name="Edit", tool_input=arguments, tool_use_id=uuid.uuid4().hex)

    def says(self, text):
        return self.send("Stop", last_assistant_message=text)

    def ends(self):
        return self.send("SessionEnd", reason="other")


def everything_on_disk(folder):
    return b"".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())
