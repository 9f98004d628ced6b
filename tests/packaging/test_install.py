"""Installs a copy of the checkout as a user would, deletes the copy, and uses what was installed."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import outside
from tests.support.commands import git

MOST_MEGABYTES = 221


@pytest.fixture
def user(home, monkeypatch):
    """A home with a space in its name, on a machine that has Python and no Hardwon."""
    folder = home / "Zoë Doe"
    (folder / ".claude").mkdir(parents=True)
    for name, value in outside.NETWORK_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("PYTHON", os.path.realpath(sys.executable))
    monkeypatch.setenv("PIP_COMPILE", "false")  # most of the libraries' modules are never imported
    monkeypatch.setenv("HARDWON_EMBEDDINGS", "local")
    monkeypatch.setenv("HARDWON_EMBEDDINGS_MODEL", outside.setting("HARDWON_TEST_MODEL", "the embedding model"))
    monkeypatch.delenv("HARDWON_HOME")
    return folder


@pytest.fixture
def checkout(tmp_path):
    return outside.copy_checkout(tmp_path / "my checkout")


def run(*command, code=0):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def assert_working(command, embeddings="ok"):
    done = subprocess.run([command, "doctor", "--json"], capture_output=True, timeout=300)
    checks = {check["name"]: check["status"] for check in json.loads(done.stdout)["checks"]}
    assert (done.returncode, checks["Claude Code: hook"]) == (0, "ok"), done.stdout
    assert checks["embeddings"] == embeddings, done.stdout
    run(command, "remember", "Customers get their money back within five days of a return")
    assert "five days" in run(command, "search", "customers money")


def test_install_sets_up_upgrades_and_outlives_the_checkout(user, checkout):
    commands = user / ".local/bin"
    commands.mkdir(parents=True)
    (commands / "hardwon-hook").write_text("someone else's")
    output = run(checkout / "install", "--yes")
    assert "is not on your PATH" in output
    assert "left alone" in output
    assert "did not install" not in output, "the pins must resolve"
    assert (commands / "hardwon-hook").read_text() == "someone else's"
    settings = (user / ".claude/settings.json").read_bytes()

    with (checkout / "src/hardwon/__init__.py").open("a") as source:
        source.write("\nUPGRADED = True\n")
    run(checkout / "install", "--yes")
    shutil.rmtree(checkout)

    run((commands / "hardwon").resolve().with_name("python"), "-c", "import psycopg; from hardwon import UPGRADED")
    assert (user / ".claude/settings.json").read_bytes() == settings
    assert_working(commands / "hardwon")
    assert int(run("du", "-sm", user / ".local/share/hardwon-venv").split()[0]) <= MOST_MEGABYTES


@pytest.mark.full
def test_where_onnx_runtime_has_no_wheel_the_rest_is_installed(user, checkout):
    for name in ("pyproject.toml", "constraints.txt"):
        text = (checkout / name).read_text(encoding="utf-8")
        (checkout / name).write_text(re.sub(r"onnxruntime[>=][^; ]+", "onnxruntime==0.0.0", text), encoding="utf-8")
    output = " ".join(run(checkout / "install", "--yes").split())
    assert "ONNX Runtime did not install" in output and "has no release for this system" in output
    assert_working(user / ".local/bin/hardwon", embeddings="warning")


@pytest.mark.parametrize("script", ["install", "check"])
def test_an_unsuitable_python_is_named(user, checkout, monkeypatch, script):
    monkeypatch.setenv("PYTHON", "/bin/false")
    assert "'/bin/false', which is not Python 3.11 or newer" in run(checkout / script, code=1)


def test_an_unknown_option_installs_nothing(user, checkout):
    assert "no option '--yse'" in run(checkout / "install", "--yse", code=2)
    assert not (user / ".local").exists()


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("tool", ["pip", "pipx", "uv"])
def test_other_installers(user, checkout, tmp_path, tool, source):
    tools = tmp_path / "tools/bin"
    run(os.environ["PYTHON"], "-m", "venv", tools.parent)
    if source == "wheel":
        run(tools / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", checkout)
        [package] = (tmp_path / "dist").iterdir()
    else:
        checkout = checkout.rename(tmp_path / "repository")
        for arguments in (["init"], ["add", "."], ["commit", "-m", "all"]):
            git(checkout, *arguments)
        package = f"git+{checkout.as_uri()}"
    if tool != "pip":
        run(tools / "pip", "install", tool)
    verb = ["tool", "install", "--python", os.environ["PYTHON"]] if tool == "uv" else ["install"]
    run(tools / tool, *verb, package)
    shutil.rmtree(checkout)

    command = (tools if tool == "pip" else user / ".local/bin") / "hardwon"
    run(command, "setup", "--yes")
    assert_working(command)
