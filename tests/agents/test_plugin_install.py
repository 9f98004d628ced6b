"""Set-up, uninstall and doctor for the agents that load a plugin."""

import os
import subprocess
import sys
import tomllib

import pytest

from hardwon.agents.gptme.settings import PLUGIN
from hardwon.agents.installer import InstallTarget, installers
from hardwon.core.errors import ConfigError
from tests.support.commands import hardwon, hardwon_json

PLUGINS = {
    "opencode": ".config/opencode/plugins/hardwon.js",
    "pi": ".pi/agent/extensions/hardwon.js",
    "gptme": f"hardwon/plugins/gptme/{PLUGIN}/hooks/events.py",
}
TITLES = {"opencode": "OpenCode", "pi": "Pi", "gptme": "gptme"}
CONFIGS = {
    "plain": '# mine\n[env]\nMODEL   = "né"  # why\n',
    "no last line end": '[env]\nMODEL = "x"',
    "as gptme writes it": "[mcp]\nenabled = false\nauto_start = false\nservers = []\n\n[plugins]\npaths = []\n",
    "lists in use": (
        '[plugins]\npaths = [\n  "~/mine",  # first\n]\n\n[mcp]\nenabled = true\n\n'
        '[[mcp.servers]]\nname = "db"\ncommand = "db"\n\n[mcp.servers.env]\nA = "1"\n\n# about env\n[env]\nB = "2"\n'
    ),
    "inline": 'mcp = { enabled = true, servers = [{ name = "db", command = "db" }] }\nplugins = { paths = ["a"] }\n',
    "dotted": 'mcp.enabled = true\nplugins.paths = ["a"]\nother = 1\n\n[env]\nA = "1"\n',
    "split": '[mcp]\nenabled = true # on\n\n[env]\nA = "1"\n\n[[mcp.servers]]\nname = "db"\ncommand = "db"\n',
    "servers alone": '[[mcp.servers]]\nname = "db"\ncommand = "db"\nenabled = false\n\n# the end\n',
    "dotted, and off": 'mcp.auto_start = true\nplugins.enabled = []\nother = 1\n\n[env]\nA = "1"\n',
    "inline, and bare": "mcp = { enabled = true }\nplugins = {}\n",
    "a remark on the switch": "[mcp]\nenabled = false  # none yet\n\n# about env\n[env]\n",
}
each_agent = pytest.mark.parametrize("agent", PLUGINS)


@pytest.fixture
def site(home):
    return InstallTarget(os.environ, home / "hardwon")


@pytest.fixture
def config(home):
    (home / ".config/gptme").mkdir(parents=True)
    return home / ".config/gptme/config.toml"


def carry_out(changes):
    for change in changes:
        change.path.parent.mkdir(parents=True, exist_ok=True)
        change.path.unlink() if change.after is None else change.path.write_bytes(change.after)


def statuses(title, code=0):
    checks = hardwon_json("doctor", code=code)["checks"]
    return {check["name"]: check["status"] for check in checks if check["name"].startswith(title)}


def meaning(text):
    """Empty tables and lists, and a switch that is off, are the same as none."""
    tables = tomllib.loads(text).items()
    pruned = {name: {k: v for k, v in t.items() if v} if isinstance(t, dict) else t for name, t in tables}
    return {name: table for name, table in pruned.items() if table}


@each_agent
def test_setup_doctor_and_uninstall_leave_nothing(home, agent):
    hardwon("setup", "--yes", "--agent", agent)
    assert statuses(TITLES[agent]) == {f"{TITLES[agent]}: hook": "ok"}
    plugin = home / PLUGINS[agent]
    plugin.write_text(plugin.read_text() + "an older version")
    assert statuses(TITLES[agent], code=1)[f"{TITLES[agent]}: settings"] == "broken"
    hardwon("setup", "--yes", "--agent", agent)
    assert "an older version" not in plugin.read_text()
    hardwon("uninstall", "--yes")
    assert not plugin.exists()
    assert [path.name for path in home.iterdir()] == ["hardwon"]


@each_agent
def test_someone_elses_file_of_that_name_is_left_alone(home, site, agent):
    (plugin := home / PLUGINS[agent]).parent.mkdir(parents=True)
    plugin.write_text("// mine")
    with pytest.raises(ConfigError, match="is not Hardwon's"):
        installers()[agent].install(site)
    assert installers()[agent].uninstall(site) == []


def test_any_home_path_stays_text_in_the_plugin(home):
    site = InstallTarget(os.environ, home / """Zoë's 🛠 "@server@" \\n""")
    plugin = next(change for change in installers()["gptme"].install(site) if change.path.name == "events.py")
    code = plugin.after + b"\nprint(LAUNCHER)"
    printed = subprocess.run([sys.executable, "-I", "-S", "-"], input=code, capture_output=True, check=True)
    assert printed.stdout.decode() == f"{site.launcher}\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("text", CONFIGS.values(), ids=CONFIGS)
def test_gptmes_config_keeps_its_meaning_comments_and_line_ends(site, config, text, newline):
    config.write_bytes(text.replace("\n", newline).encode())
    installer, before = installers()["gptme"], tomllib.loads(text)
    carry_out(installer.install(site))
    installed = config.read_bytes().decode()
    after = tomllib.loads(installed)
    assert after["plugins"]["paths"][:-1] == before.get("plugins", {}).get("paths", [])
    assert after["plugins"]["paths"][-1].endswith(PLUGIN)
    assert after["mcp"]["servers"][:-1] == before.get("mcp", {}).get("servers", [])
    assert (after["mcp"]["servers"][-1]["name"], after["mcp"]["enabled"]) == ("hardwon", True)
    assert installed.count("\n") == installed.count(newline)
    assert installer.install(site) == []

    carry_out(installer.uninstall(site))  # as after an edit by the user, when the backup is of no use
    removed = config.read_bytes().decode()
    assert meaning(removed) == meaning(text)
    for version in (installed, removed):
        assert all(line.partition("#")[2] in version for line in text.splitlines())
    assert "hardwon" not in removed.lower()


def test_uninstall_gives_gptmes_config_back_to_the_byte(config):
    config.write_bytes(original := CONFIGS["as gptme writes it"].replace("\n", "\r\n").encode())
    hardwon("setup", "--yes", "--agent", "gptme")
    assert config.read_bytes() != original
    hardwon("uninstall", "--yes")
    assert config.read_bytes() == original


def test_a_moved_home_takes_over_the_entries(home, site, config):
    carry_out(installers()["gptme"].install(InstallTarget(os.environ, home / "before")))
    carry_out(installers()["gptme"].install(site))
    assert "/before/" not in config.read_text()
    assert config.read_text().count(f"/{site.home.name}/") == 2


@pytest.mark.parametrize(
    ("name", "text", "mend"),
    [
        ("config.toml", '[plugins]\nenabled = ["mine"]\n', "to plugins.enabled"),
        ("config.toml", '[[mcp.servers]]\nname = "db"\ncommand = "db"\n', "set enabled = true"),
        ("config.toml", "\ufeff[env]\n", "without one"),
        ("config.local.toml", '[plugins]\npaths = ["mine"]\n', "to plugins.paths"),
    ],
)
def test_what_is_the_users_to_allow_is_named_and_not_done(site, config, name, text, mend):
    config.with_name(name).write_text(text)
    carry_out(installers()["gptme"].install(site))
    (check,) = installers()["gptme"].checks(site)
    assert mend in check.mend


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[env]\nA = \n", "line 2"),
        ("plugins = 3\n", "plugins should be a table"),
        ("[mcp]\nservers = 1\n", "a list"),
        ('[mcp]\nenabled = true\nnote = """\n[not a table]\n"""\n', "cannot be edited safely"),
    ],
)
def test_a_config_that_cannot_be_understood_is_named(site, config, text, cause):
    config.write_text(text)
    with pytest.raises(ConfigError, match=cause):
        installers()["gptme"].install(site)
