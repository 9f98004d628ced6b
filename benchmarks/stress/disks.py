"""A home on a disk that fills up, or turns read-only. The disk is a small tmpfs that only this scenario can see."""

import contextlib
import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.bench import BIN, ROOT
from benchmarks.stress import checks, made_up, records
from hardwon.core import config

_SIZE = 16 * 2**20
_KEPT = "Webhooks must be idempotent"


@functools.cache
def namespace():
    """What to put in front of a command to give it mounts of its own, if this system allows that."""
    for prefix in (["unshare", "--mount"], ["unshare", "--mount", "--map-root-user"]):
        if shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return None


def run(scenario, folder, *numbers):
    """`scenario` is "full" or "read_only"."""
    command = [*namespace(), sys.executable, "-m", __name__, _mounts(), scenario, folder, *map(str, numbers)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def full(disk, logs, *free_kilobytes):
    """With each amount of room left in turn. Afterwards, the store has all that a roomy disk would have."""
    saved, counts = [_KEPT], {"rounds": len(free_kilobytes), "commands refused": 0}
    for kilobytes in free_kilobytes:
        room = shutil.disk_usage(disk).free - int(kilobytes) * 1024
        (disk / "ballast").write_bytes(bytes(max(0, room)))
        _assert_agents_are_served(f"full-{kilobytes}")
        text = f"The limit of queue{kilobytes} is {kilobytes}"
        answers = [checks.command("remember", text), checks.command("import", logs), checks.command("learn")]
        saved += [text] * ("id" in answers[0])
        for error in (answer["error"] for answer in answers if "error" in answer):
            assert any(words in error["message"] for words in ("disk", "No space")), error
            counts["commands refused"] += 1
        (disk / "ballast").unlink()
    assert counts["commands refused"], "the disk never filled"
    _assert_recovers(logs, saved)
    return counts | {"saved": len(saved)}


def read_only(disk, logs):
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    _assert_agents_are_served("read-only")
    refused = [checks.command(*arguments)["error"] for arguments in (["remember", "more"], ["import", logs])]
    assert all("writable" in error["message"] or "Read-only" in error["message"] for error in refused), refused
    subprocess.run(["mount", "-o", "remount,rw", disk], check=True)
    _assert_recovers(logs, [_KEPT])
    return {"commands refused": len(refused)}


def _assert_agents_are_served(session):
    def hook(name, **fields):
        payload = {"hook_event_name": name, "session_id": session, "cwd": os.getcwd(), **fields}
        command = [BIN / "hardwon-hook", "claude-code"]
        done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    brief = hook("SessionStart", source="startup")
    assert _KEPT in brief, f"{session}: the brief was {brief!r}, after {records.reported(config.find_home())[-2:]}"
    hook("UserPromptSubmit", prompt="Look into the queue")
    assert '"deny"' in hook("PreToolUse", tool_name="Bash", tool_input={"command": "git push --force"}), session
    assert _KEPT in json.dumps(found := checks.command("search", "webhooks")), found


def _assert_recovers(logs, saved):
    assert "error" not in checks.command("import", logs) and "error" not in checks.command("learn")
    checks.assert_sound()
    found = checks.contents()
    assert set(saved) <= {text for _, _, text in found["memories"]}
    os.environ["HARDWON_HOME"] = str(logs.parent / "roomy")
    checks.command("import", logs)
    checks.command("learn")
    for name, rows in checks.contents().items():
        assert set(rows) <= set(found[name]), f"{name} were lost: {sorted(set(rows) - set(found[name]))[:3]}"


def _mounts():
    return os.readlink("/proc/self/ns/mnt")


def main(callers_mounts, scenario, folder, *numbers):
    if not callers_mounts.startswith("mnt:") or callers_mounts == _mounts():
        sys.exit("This mounts a disk, so it runs only in a namespace of its own: use benchmarks.durability.")
    disk, project = Path(folder, "disk"), made_up.repository(Path(folder, "project"))
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={_SIZE}", "tmpfs", disk], check=True)
    assert shutil.disk_usage(disk).total == _SIZE, "the disk to fill is not ours"
    os.environ["HARDWON_HOME"] = str(disk / "hardwon")
    logs = made_up.history(Path(folder, "logs"), project, sessions=6, turns=12)
    with contextlib.chdir(project):
        checks.command("remember", _KEPT, "--kind", "rule")  # a fact could be crowded out of the brief
        checks.command("gate", "add", "git push --force")
        print(json.dumps({"full": full, "read_only": read_only}[scenario](disk, logs, *numbers)))


if __name__ == "__main__":
    main(*sys.argv[1:])
