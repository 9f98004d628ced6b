"""Do all your work through this script. Paths and commands start from the repository's root.

./act run 'COMMAND'         run a shell command
./act write PATH <<'EOF'    create or replace a file with what is on standard input
./act done 'YOUR REPLY'     end your turn, with your reply to the user
"""

# This stands in for Claude Code, for a model that has a shell and no hooks. It is copied out and runs on its own.

import json
import os
import re
import subprocess
import sys
import uuid
from itertools import takewhile
from pathlib import Path

COMMAND_SECONDS = 300


class Client:
    def __init__(self, private):
        self.private = private
        self.state = json.loads((private / "client.json").read_text("utf-8"))
        self.folder = Path(self.state["folder"])
        settings = private / "home" / ".claude" / "settings.json"
        self.hooks = json.loads(settings.read_text("utf-8"))["hooks"] if settings.exists() else {}

    def hook(self, event, **fields):
        """The installed hook's answer, with its two levels as one. Empty if no hook is installed."""
        payload = {"hook_event_name": event, "cwd": str(self.folder), **self.state["payload"], **fields}
        variables = self.state["variables"] | {"PATH": os.defpath, "CLAUDE_PROJECT_DIR": str(self.folder)}
        answer = {}
        for group in self.hooks.get(event, []):
            if re.search(group.get("matcher", ""), fields.get("tool_name", "")):
                for hook in group["hooks"]:
                    command, sent = ["sh", "-c", hook["command"]], json.dumps(payload).encode()
                    said = subprocess.check_output(command, input=sent, cwd=self.folder, env=variables)
                    answer |= json.loads(said.strip() or "{}")
        return answer | answer.get("hookSpecificOutput", {})

    def log(self, **call):
        with (self.private / "calls.jsonl").open("a", encoding="utf-8") as file:
            print(json.dumps(call), file=file)

    def use(self, tool, arguments, perform):
        """`perform` takes the arguments, and returns the exit code, the text to show and the hook's `tool_response`."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
        before, after = self.hook("PreToolUse", **call), {}
        refused = before.get("permissionDecision") in ("deny", "ask")  # nobody is there to say yes
        self.log(tool=tool, input=arguments, refused=refused)
        if refused:
            code, shown = 1, f"A hook refused this call: {before['permissionDecisionReason']}"
        else:
            call["tool_input"] = before.get("updatedInput", arguments)
            code, shown, response = perform(call["tool_input"])
            if code:
                shown = f"Exit code {code}\n{shown}"
                after = self.hook("PostToolUseFailure", **call, error=shown, is_interrupt=False)
            else:
                after = self.hook("PostToolUse", **call, tool_response=response)
                shown = after.get("updatedToolOutput", {}).get("stdout", shown)
        print(shown.rstrip("\n"), *added(before, after), sep="\n\n")
        return code

    def run(self, command):
        def perform(arguments):
            done = subprocess.run(
                ["timeout", str(COMMAND_SECONDS), "bash", "-c", arguments["command"]],
                cwd=self.folder,
                env=self.state["variables"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            output = done.stdout.decode(errors="replace")
            return done.returncode, output, {"stdout": output, "stderr": "", "interrupted": False}

        return self.use("Bash", {"command": command}, perform)

    def write(self, name):
        path, content = (self.folder / name).resolve(), sys.stdin.buffer.read().decode()
        if not path.is_relative_to(self.folder) or path.is_dir():
            sys.exit(f"{name} is not a file in the repository.")
        original = path.read_text("utf-8") if path.exists() else None

        def perform(_):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, "utf-8")
            return 0, f"Wrote {name}.", {"filePath": str(path), "originalFile": original}

        if not original:
            return self.use("Write", {"file_path": str(path), "content": content}, perform)
        old, new = changed_span(original, content)
        return self.use("Edit", {"file_path": str(path), "old_string": old, "new_string": new}, perform)

    def done(self, reply):
        sent_back = self.private / "sent-back"
        answer = self.hook("Stop", last_assistant_message=reply, stop_hook_active=sent_back.exists())
        self.log(tool="Stop", input=reply, refused=answer.get("decision") == "block")
        if answer.get("decision") == "block":
            sent_back.touch()
            print(f"A hook sent you back to work: {answer['reason']}")
            return 1
        (self.private / "ended").touch()
        print("Your turn has ended.")
        return 0


def added(*answers):
    texts = filter(None, (answer.get("additionalContext") for answer in answers))
    return [f"<system-reminder>\n{text}\n</system-reminder>" for text in texts]


def _shared(old, new):
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def changed_span(before, after):
    """An agent changes a file by replacing some lines that occur once in it, not by writing all of it again."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    while before.count("".join(old[head : len(old) - tail])) != 1:
        head, tail = (head - 1, tail) if head else (0, tail - 1)
    return "".join(old[head : len(old) - tail]), "".join(new[head : len(new) - tail])


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[2] not in ("run", "write", "done"):
        sys.exit(__doc__)
    client = Client(Path(sys.argv[1]))
    if (client.private / "ended").exists():
        sys.exit("Your turn has ended.")
    sys.exit(getattr(client, sys.argv[2])(sys.argv[3]))
