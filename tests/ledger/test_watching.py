"""What the real hook command sees of files: hashes, and changes made through the shell."""

import hashlib
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import hardwon
from hardwon.core.files import locked
from tests.ledger.conftest import Working
from tests.support.commands import git
from tests.support.stories import everything_on_disk

CART = "def total(items):\n    net = sum(items)\n    return net\n"


@pytest.fixture(autouse=True)
def cart(project):
    for name, text in {"cart.py": CART, "notes.md": "First note\n"}.items():
        (project / name).write_text(text)
    git(project, "add", ".")
    git(project, "commit", "-m", "Add the cart")
    return project / "cart.py"


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def changes():
    with hardwon.open() as memory:
        return memory.ledger().changes


def summary():
    return sorted((c.path, c.source, c.kind, c.state, c.lines_added, c.lines_removed) for c in changes())


def test_a_write_over_a_file_has_both_hashes_and_only_its_own_lines(database, cart, working):
    working().writes("cart.py", new := CART.replace("sum", "fsum"))
    [change] = changes()
    assert (change.sha256_before, change.sha256_after) == (sha(CART), sha(new))
    assert (change.state, change.lines_added, change.lines_removed) == ("active", 1, 1)
    cart.write_text(CART)
    assert changes()[0].state == "reverted"


def test_the_shell_is_credited_with_its_own_changes_only(project, cart, working):
    cart.write_text(CART + "DIRTY = 'before the turn'\n")
    index = (project / ".git" / "index").stat().st_mtime_ns
    session = working()
    session.replaces("cart.py", "    return net\n", "    return net + fee\n")
    session.shell("sed -i s/sum/fsum/ cart.py && echo 'FEE = 3' > fee.py")
    time.sleep(0.1)
    (project / "notes.md").write_text("The person wrote this while the agent was answering\n")
    session.says("Done.")
    assert (project / ".git" / "index").stat().st_mtime_ns == index
    assert summary() == [
        ("cart.py", "edit", "edit", "active", 1, 1),
        ("cart.py", "shell", "edit", "active", 1, 1),
        ("fee.py", "shell", "write", "active", 1, 0),
    ]
    with hardwon.open() as memory:
        assert [run.line for run in memory.blame("cart.py").lines if not run.session] == [1, 4]


@pytest.mark.full
def test_what_the_person_does_between_turns_or_beside_a_look_is_theirs(project, cart, working):
    session = working()
    cart.write_text(CART + "MINE = 1\n")
    session.shell("ls")
    session.says("Done.")
    (project / "notes.md").write_text("Between turns\n")
    session.asks("Now build the package")
    session.shell("mkdir build")
    session.says("Built.")
    assert not changes()


def test_a_rename_and_a_deletion_are_seen_though_committed(project, working, worked):
    with hardwon.open() as memory:
        first = worked().replaces("cart.py", "    return net\n", "    return round(net)\n").into(memory)
        session = working()
        session.shell("git mv cart.py basket.py && rm notes.md && git commit -qam Tidy")
        session.says("Done.")
        assert memory.blame("basket.py:3").lines[0].session == first.id
    assert summary() == [
        ("basket.py", "shell", "rename", "active", 0, 0),
        ("cart.py", "edit", "edit", "active", 1, 1),
        ("notes.md", "shell", "delete", "active", 0, 1),
    ]


@pytest.mark.full
def test_a_switch_of_branch_is_nobodys_work(project, cart, working):
    git(project, "switch", "-c", "other")
    cart.write_text("A colleague's version\n")
    git(project, "commit", "-am", "Rewrite")
    session = working()
    session.shell("git switch main")
    session.says("Done.")
    assert not changes()


def test_an_interrupted_turn_is_closed_by_the_next_prompt_and_keeps_no_secret(home, project, working):
    token = "ghp_" + "a1B2c3" * 6
    (project / "seed").write_text(f"TOKEN={token}\n")
    session = working()
    session.shell("cp seed settings.sh")
    assert token.encode() not in everything_on_disk(home / "hardwon")
    session.asks("Stop, do the other thing")
    assert summary() == [("settings.sh", "shell", "write", "active", 1, 0)]
    assert token.encode() not in everything_on_disk(home / "hardwon")


@pytest.mark.full
def test_a_pipe_or_a_huge_file_is_not_hashed(project, working):
    os.mkfifo(project / "pipe")
    session = working()
    session.is_about_to_edit("pipe")
    session.writes("big.txt", "A line of the export\n" * 60_000)
    [change] = changes()
    assert (change.state, change.sha256_after) == ("unknown", None)


@pytest.mark.full
def test_two_sessions_in_one_worktree_do_not_share_a_change(cart, working):
    first, second = working(), working()
    second.replaces("cart.py", "    return net\n", "    return net + fee\n")
    first.shell("mkdir build")
    first.says("Done.")
    assert [change.session for change in changes()] == [second.id]


def test_an_open_turn_is_shown_so_far_and_counted_once(project, working):
    session = working()
    session.shell("echo 'FEE = 3' > fee.py && mv cart.py basket.py")
    renamed = ("basket.py", "shell", "rename", "active", 0, 0)
    assert summary() == [renamed, ("fee.py", "shell", "write", "active", 1, 0)]
    session.shell("echo 'TIP = 4' >> fee.py")
    time.sleep(0.05)
    (project / "notes.md").unlink()  # by the person
    session.ends()
    assert ("fee.py", "shell", "write", "active", 2, 0) in summary()
    assert sorted(change.path for change in changes()) == ["basket.py", "fee.py"]


def test_a_turn_that_no_prompt_opened_is_watched_from_its_first_command(project, cart):
    cart.write_text(CART + "MINE = 1\n")
    session = Working(project)
    session.does("Bash", {"command": "./generate"}, lambda: (project / "fee.py").write_text("FEE = 3\n"))
    session.says("Done.")
    assert summary() == [("fee.py", "shell", "write", "active", 1, 0)]


def test_no_program_that_the_repository_names_is_run(project, cart, working, tmp_path):
    (project / ".gitattributes").write_text("* filter=slow\n")
    for name in ("filter.slow.clean", "core.fsmonitor"):
        git(project, "config", name, f"touch {tmp_path}/ran; cat")
    git(project, "config", "filter.slow.required", "true")
    session = working()
    session.shell("sed -i s/sum/max/ cart.py")
    session.says("Done.")
    assert summary() == [("cart.py", "shell", "edit", "active", 1, 1)]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("what", ["session", "event"])
def test_forgetting_leaves_nothing_of_a_change(home, project, working, what):
    session = working()
    (project / "seed").write_text("ZEBRAFISH = 1\n")
    session.shell("mv seed fee.py")
    session.send("UserPromptSubmit", prompt="Go on")  # which closes the turn, and learns nothing yet
    if what == "session":
        session.writes("zebrafish.py", "A = 1\n")
    assert b"ZEBRAFISH" in everything_on_disk(home / "hardwon")
    with hardwon.open() as memory:
        memory.forget(session.id if what == "session" else memory.search("mv seed", kind="tool")[0].id)
    assert b"zebrafish" not in everything_on_disk(home / "hardwon").lower()
    assert not changes()


@pytest.mark.full
def test_a_ledger_that_is_behind_waits_for_the_learner_or_says_so(home, working):
    working().writes("fee.py", "FEE = 3\n")
    with hardwon.open() as memory, ThreadPoolExecutor() as pool:
        with locked(home / "hardwon" / "run" / "learning.lock"):
            assert "may be missing" in memory.ledger().degraded
            waiting = pool.submit(summary)
            time.sleep(0.5)
        assert waiting.result() == [("fee.py", "edit", "write", "active", 1, 0)]


def test_a_write_that_no_hook_saw_coming_is_compared_with_gits_copy(project, cart):
    cart.write_text(new := CART.replace("sum", "fsum"))
    arguments = {"file_path": str(cart), "content": new}
    Working(project).send("PostToolUse", tool_name="Write", tool_input=arguments, tool_use_id="a", tool_response={})
    assert summary() == [("cart.py", "edit", "write", "active", 1, 1)]
    git(project, "checkout", ".")
    assert changes()[0].state == "reverted"
