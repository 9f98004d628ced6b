"""Settings that are shared with another machine, or that someone else has a say in."""

import json
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from hardwon.agents.installer import USUAL_HOMES, InstallTarget, installers, is_hook_command
from hardwon.doctor.actions import _Examination
from hardwon.setup import launcher
from tests.support.logs import write

ALL_OFF, GEMINI_OFF = {"disableAllHooks": True}, {"hooksConfig": {"enabled": False}}


def machine(folder, home=USUAL_HOMES[0]):
    return InstallTarget({**os.environ, "HOME": str(folder)}, folder / home)


def set_up(site, agent):
    changes = installers()[agent].install(site)
    for change in changes:
        write(change.path, change.after)
    return changes


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini", "cursor"])
@pytest.mark.parametrize("homes", [USUAL_HOMES, USUAL_HOMES[::-1], ("my memory", "my memory")], ids=str)
def test_one_command_serves_two_machines(tmp_path, agent, homes):
    laptop, desktop = machine(tmp_path / "ana", homes[0]), machine(tmp_path / "Ana O'Neil", homes[1])
    write(desktop.launcher, '#!/bin/sh\necho "$1 $(cat)"\n').chmod(0o700)
    command = laptop.hook_command(agent)
    done = subprocess.run(["sh", "-c", command], input="{}", env=desktop.environ, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{agent} {{}}\n", "")
    assert command == desktop.hook_command(agent)
    assert is_hook_command(command, agent)


@pytest.mark.parametrize("agent", ["opencode", "pi", "aider"])
def test_plugins_and_briefs_name_no_users_home(tmp_path, agent):
    written = b"".join(change.after for change in set_up(machine(tmp_path / "ana"), agent))
    assert b"hardwon" in written
    assert os.fsencode(tmp_path) not in written


@pytest.mark.parametrize("agent", installers())
def test_paths_in_full_are_still_sound_and_still_ours(home, project, agent):
    site, installer = machine(home), installers()[agent]
    written = set_up(site.in_full, agent)
    launcher.write(launcher.install(site))
    examination = _Examination(site)
    examination._agent(agent, installer, None, None)
    assert [check.detail for check in examination._checks if check.status == "broken"] == []
    assert {change.path for change in written if change.after} == {change.path for change in installer.uninstall(site)}
    assert bool(set_up(site, agent)) == (agent != "codex")  # whose user would have to trust the hooks again
    assert set_up(site, agent) == []


@pytest.fixture
def obstacles(home, project, tmp_path):
    def obstacles(agent, files):
        site = replace(machine(home), system_root=tmp_path / "system", folder=project / "api")
        set_up(site, agent)
        for name, content in files.items():
            top, _, rest = name.partition("/")
            path = {"~": home, ".": project, "": site.system_root}[top] / rest
            write(path, content.replace("PROJECT", str(project)) if isinstance(content, str) else json.dumps(content))
        found = [f"{one.detail} {one.mend}" for one in installers()[agent].checks(site) if one.status == "broken"]
        shutil.rmtree(site.system_root, ignore_errors=True)
        return found

    return obstacles


TRUSTING = {"~/.codex/config.toml": '[projects."PROJECT"]\ntrust_level = "trusted"'}


@pytest.mark.parametrize(
    ("agent", "files"),
    [
        ("claude-code", {"./.claude/settings.json": ALL_OFF}),
        (
            "claude-code",
            {"./.claude/settings.json": {"disableAllHooks": False}, "./.claude/settings.local.json": ALL_OFF},
        ),
        ("claude-code", {"/etc/claude-code/managed-settings.json": {"allowManagedHooksOnly": True}}),
        ("claude-code", {"/etc/claude-code/managed-settings.d/1.json": {"strictPluginOnlyCustomization": ["hooks"]}}),
        ("codex", TRUSTING | {"./.codex/config.toml": "features.hooks = false"}),
        ("codex", {"/etc/codex/requirements.toml": "allow_managed_hooks_only = true"}),
        ("gemini", {"./.gemini/settings.json": {"hooksConfig": {"disabled": ["hardwon"]}}}),
        ("gemini", {"/etc/gemini-cli/settings.json": GEMINI_OFF}),
        ("pi", {"~/.pi/agent/settings.json": {"extensions": ["-extensions/hardwon.js"]}}),
        ("gptme", {"./gptme.toml": 'plugins.enabled = ["other"]'}),
    ],
)
def test_the_file_that_switches_hooks_off_is_named(obstacles, agent, files):
    (found,) = obstacles(agent, files)
    assert list(files)[-1].partition("/")[2] in found


@pytest.mark.parametrize(
    ("agent", "files"),
    [
        (
            "claude-code",
            {"./.claude/settings.json": ALL_OFF, "./.claude/settings.local.json": {"disableAllHooks": False}},
        ),
        ("claude-code", {"./.claude/settings.json": {"allowManagedHooksOnly": True}}),
        ("claude-code", {"./.claude/settings.json": "{ not JSON"}),
        ("codex", {"./.codex/config.toml": "features.hooks = false"}),
        (
            "gemini",
            {"~/.gemini/settings.json": GEMINI_OFF, "./.gemini/settings.json": {"hooksConfig": {"enabled": True}}},
        ),
        ("pi", {"~/.pi/agent/settings.json": {"extensions": ["!*.js", "+extensions/hardwon.js"]}}),
    ],
)
def test_a_setting_that_the_agent_would_not_follow_is_no_obstacle(obstacles, agent, files):
    assert obstacles(agent, files) == []
