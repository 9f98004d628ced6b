"""A hook on its own keeps what its imports compile."""

import json
import os
import subprocess
import sys

import pytest

from hardwon.core.config import find_home
from hardwon.core.home import Home
from hardwon.hook import client
from tests.support.stories import Live, everything_on_disk


@pytest.mark.sqlite
def test_it_masks_and_blocks_alike_with_a_new_a_kept_and_a_damaged_copy(memory, project):
    memory.remember("Never force-push", kind="rule", project=project)
    kept, secret = Home(find_home()).compiled, "ghp_" + "Zq8Lw3Xv7Rt1" * 3
    call = {"tool_name": "Bash", "tool_input": {"command": f"git push -f https://{secret}@example.com/zanzibar"}}

    def run():
        payload = json.dumps(Live(project).payload("PreToolUse", **call)).encode()
        command = [sys.executable, "-I", "-S", client.__file__, "claude-code"]
        answer = json.loads(subprocess.run(command, input=payload, capture_output=True, check=True).stdout)
        assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
        return os.stat(kept).st_ino

    assert run() == run()
    whole = kept.read_bytes()
    assert b"__init__" in whole and b"[a-z]" in whole and b"zanzibar" not in whole
    kept.write_bytes(whole[:-500] + bytes(500))
    run()
    assert not kept.read_bytes().endswith(bytes(500))
    assert b"zanzibar" in (stored := everything_on_disk(find_home())) and secret.encode() not in stored
