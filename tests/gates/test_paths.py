"""What a gate's path covers. Triggers read a glob in the same way."""

import json
import os
import subprocess
import sys

import pytest

import hardwon as api
from hardwon.core.config import find_home
from hardwon.core.errors import InvalidInput
from hardwon.core.home import Home
from hardwon.core.model import ToolCall
from hardwon.gates.gate import Form
from hardwon.gates.pattern import CallPattern
from hardwon.hook import client
from hardwon.memories.records import Triggers
from hardwon.memories.triggers import Matcher, checked
from tests.support.gates import ROOT, Agent, stops


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("key[0-9].pem", ["key1.pem", "conf/key7.pem"], ["keys.pem"]),
        ("*.{pem,key}", ["site.pem", "certs/site.key"], ["site.pub"]),
        ("{src,lib/{a,b}}/gen/", ["src/gen/x", "lib/b/gen/x"], ["lib/gen/x", "old/src/gen/x"]),
        ("*.[ch]", ["a.c", "src/a.h"], ["a.o"]),
        ("app/[id]/", ["app/[id]/page.tsx"], ["app/id/page.tsx"]),
        ("app/\\[id\\]/", ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
        ("./app/[[]id]/a.ts", ["app/[id]/a.ts"], ["app/i/a.ts"]),  # as a learned gate is stored
        ("app/[post-id]/[[...rest]]/v[12].{ts,js}", ["app/[post-id]/[[...rest]]/v2.js"], ["app/p/r/v2.js"]),
        ("{{cookiecutter.name}}/", ["{{cookiecutter.name}}/a"], ["cookiecutter.name/a"]),
        ("src/**.py", ["src/a.py", "src/deep/er/a.py"], ["lib/a.py"]),
        ("dist/*", ["dist/a", "dist/deep/a"], ["dist"]),
        ("#notes#", ["a/#notes#"], ["notes"]),
        ("!important", ["!important"], ["important"]),
    ],
)
def test_a_glob_means_the_same_to_gates_and_triggers(glob, inside, outside):
    form, matcher = Form((CallPattern(path=glob, access=("edit",)),)), Matcher({"m": checked(Triggers(files=(glob,)))})
    files = [*inside, *outside]
    assert [file for file in files if stops(form, ToolCall("Edit", "edit", file, files=(f"{ROOT}/{file}",)))] == inside
    assert [file for file in files if matcher.in_call("Edit", "edit", "", [file])] == inside


def test_ranges_and_braces_hold_on_the_disk_and_in_the_users_home(project, home):
    for name in ("certs/key1.pem", "docs/key1.txt", "token1"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).touch()
    with api.open() as memory:
        memory.add_gate(paths=["{certs,tls}/key[0-9].pem", "token1", "~/.{ssh,aws}"], access=["read", "delete"])
        with pytest.raises(InvalidInput, match="over 1,000 names"):
            memory.add_gate(paths=["{1..5000}.png"])
    stopped = ["cat certs/key1.pem", "rm -r certs", "cat token[0-9]", "cat ~/.aws/credentials", f"cat {home}/.ssh/id"]
    spared = ["cat certs/keys.pem", "rm -r docs", "cat .aws/credentials"]
    assert [line for line in (*stopped, *spared) if Agent(project).decision(line) == "deny"] == stopped


def test_a_tool_hook_imports_no_glob_library_and_reads_the_last_releases_snapshot(project):
    with api.open() as memory:
        memory.add_gate(paths=["*.{pem,key}"])
        memory.remember("Run the generator after this", kind="lesson", triggers=Triggers(files=("*.{proto,idl}",)))

    def before_writing(name):
        call = {"tool_name": "Write", "tool_input": {"file_path": str(project / name), "content": ""}}
        payload = json.dumps({"hook_event_name": "PreToolUse", "session_id": name, "cwd": os.fspath(project), **call})
        command = [sys.executable, "-X", "importtime", client.__file__, "claude-code"]
        return subprocess.check_output(command, input=payload, stderr=subprocess.STDOUT, text=True)

    said = before_writing("a.key") + before_writing("a.proto")
    assert '"deny"' in said and "Run the generator" in said and "hardwon.text.patterns" in said.split()
    assert not {"pathspec", "bracex", "pydantic_core"} & set(said.split())

    snapshot = Home(find_home()).snapshots / "gates.json"
    snapshot.write_text(json.dumps(json.loads(snapshot.read_bytes()) | {"paths": {}}))
    assert '"deny"' in before_writing("b.key")
