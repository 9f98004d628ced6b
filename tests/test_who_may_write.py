"""An agent's commands, through the hook and the installed command."""

import json
import re
import shlex
import sqlite3
from contextlib import closing

import click
import pytest

import hardwon as package
from hardwon.agents import shells
from hardwon.agents.base import HookCall
from hardwon.capture import callers
from hardwon.cli.root import cli
from hardwon.core.model import SessionRef, ToolCall
from hardwon.hook import client
from hardwon.memories.records import Triggers
from hardwon.shell.own_commands import own_commands
from tests.support import forks
from tests.support.actors import as_agent
from tests.support.commands import BIN, hardwon, hardwon_json
from tests.support.gates import Agent

WORDS = "Prices are whole cents"
LESSON = "---\nmatch:\n  keywords: [{}]\nstatus: {}\n---\n{}\n"


def by(agent, *arguments, line=None, code=0):
    line = line or shlex.join(["hardwon", *map(str, arguments)])
    assert agent.decision(line) == ""
    done = hardwon(*arguments, code=code)
    agent.ran(line)
    return done


def stored_by(agent, *arguments, line=None):
    return json.loads(by(agent, *arguments, "--json", line=line and f"{line} --json").stdout)


@pytest.fixture
def agent(project):
    return Agent(project)


@pytest.fixture
def mine(project):
    with package.open() as memory:
        yield memory


@pytest.mark.parametrize(
    "spelling",
    [
        "python3.12 -m hardwon",
        "uv run --with x hardwon",
        "uv run -m hardwon",
        "uvx hardwon@latest",
        "cd . && ~/.local/bin/hard'won'",
        '"$PY" -m hardwon',
        "py -3 -m hardwon",
        "${HARDWON}",
        r"C:\Users\me\bin\hardwon.exe",
        "strace -f hardwon",
        "hardwon run -- hardwon",
    ],
)
def test_a_command_is_the_agents_however_it_is_spelled(agent, spelling):
    assert stored_by(agent, "task", "add", "Ship it", line=f"{spelling} task add 'Ship it'")["author"] == "agent"
    assert hardwon_json("task", "add", "Ship more")["author"] == "user"


@pytest.mark.parametrize("given", ['"$PWD"', "$(pwd)", "`pwd`", '"$SOMEWHERE"', "~/shop", "../sh*"])
def test_words_that_the_shell_expands_still_fit(agent, project, given):
    line = f"hardwon thread add Why --project {given}"
    assert stored_by(agent, "thread", "add", "Why", "--project", project, line=line)["author"] == "agent"


def test_a_mention_of_the_name_is_no_command():
    assert not own_commands("cd ~/src/hardwon && grep -r hardwon $DIR; echo 'hardwon archive m1'")


def test_what_an_agent_writes_has_its_session(agent):
    assert stored_by(agent, "remember", WORDS)["evidence"][0]["session"] == "one"


def test_the_user_can_run_at_once_what_their_agent_was_refused(agent, mine):
    id = mine.remember(WORDS).id
    assert agent.decision(f"hardwon archive {id} || hardwon archive {id}") == ""
    for _ in range(2):
        assert "Only the user may archive" in hardwon("archive", id, code=1).stderr
    assert hardwon_json("archive", id)["status"] == "archived"  # no hook has reported the call's end


def test_the_user_can_answer_a_question_that_their_agent_had_no_terminal_for(agent, mine):
    mine.remember(WORDS)
    assert agent.decision('hardwon forget --project "$PWD"') == ""
    assert "no terminal" in hardwon("forget", "--project", ".", code=1).stderr
    hardwon("forget", "--project", ".", "--yes")
    assert not mine.list(all_projects=True)


@pytest.mark.parametrize("line", ["until hardwon archive {}; do sleep 1; done", "cat ids | xargs -n1 hardwon archive"])
def test_a_loop_is_refused_each_time_until_its_call_ends(agent, mine, line):
    id = mine.remember(WORDS).id
    line = line.format(id)
    assert agent.decision(line) == ""
    for _ in range(3):
        hardwon("archive", id, code=1)
    agent.failed(line, "Only the user may")
    hardwon("archive", id)


def test_a_call_that_was_turned_down_is_over_with_the_turn_and_one_in_the_background_is_not(agent):
    agent.before("hardwon task add Declined --json")
    agent.before(line := "(sleep 5; hardwon task add Later --json) &")
    agent.ran(line)
    agent.send("Stop")
    assert [hardwon_json("task", "add", title)["author"] for title in ("Declined", "Later")] == ["user", "agent"]


def test_a_pause_or_an_exclusion_does_not_make_the_agent_the_user(agent, project, mine):
    hardwon("pause")
    by(agent, "resume", code=1)
    hardwon("resume")
    hardwon("exclude", project)
    agent.before("hardwon exclude --remove .")
    notes = "".join(path.read_text() for path in (mine.config.home / "sessions/callers").iterdir())
    assert notes and project.name not in notes
    hardwon("exclude", "--remove", ".", code=1)


def test_what_an_agents_script_runs_is_the_agents_and_the_user_is_still_the_user(agent, mine, monkeypatch):
    id = mine.remember("Never force-push to main").id
    agent.before("cd . && ./cleanup.sh")
    assert hardwon_json("task", "add", "In the user's own terminal")["author"] == "user"
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "another")
    assert hardwon_json("task", "add", "Typed into another session")["author"] == "user"
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    assert all("Only the user" in hardwon("gate", "off", id, code=1).stderr for _ in range(2))
    with package.open() as scripted:
        assert scripted.remember(WORDS).author == "agent"
    agent.ran("cd . && ./cleanup.sh")
    agent.before("git push")  # which the user turns down, and then types a command of their own
    hardwon("gate", "off", id)


def test_a_script_in_the_background_is_the_agents_until_the_turn_ends(agent, mine):
    marks = shells.marks_in({"CLAUDE_CODE_SESSION_ID": "one"})
    agent.before("python watch.py &"), agent.ran("python watch.py &")
    assert callers.of_script(mine.config.home, marks).id == "one"
    agent.send("Stop")
    assert callers.of_script(mine.config.home, marks) is None


def test_the_worker_is_sent_every_sign_of_a_shell():
    for sign in (*shells._NAMES_SESSION.values(), *(one for signs in shells._SIGNS.values() for one in signs)):
        assert (sign if "=" in sign else f"{sign}=1").encode().startswith(client.FORWARDED)


def test_a_command_that_cannot_be_noted_may_only_read(agent, mine):
    (mine.config.home / "sessions").mkdir(parents=True, exist_ok=True)
    (mine.config.home / "sessions/callers").touch()
    assert [agent.decision(f"hardwon {words}") for words in ("task add Ship", "search ship")] == ["deny", ""]


def test_an_agent_cannot_join_a_team_through_setup(agent, postgres_url, monkeypatch, mine):
    monkeypatch.setenv("HARDWON_DATABASE_URL", postgres_url)
    for more in ([], ["--own-database"]):
        assert "Only the user may join a team" in by(agent, "setup", "--yes", *more, code=1).stderr
    assert not mine.config.file.exists()


def test_an_agents_files_are_its_own_word_and_leave_the_users_alone(agent, mine, project):
    (ours := project / "ours.md").write_text(LESSON.format("refunds", "active", WORDS))
    [id] = mine.import_lessons([ours]).changed
    before = mine.lessons()
    for changed in (("x", "active", WORDS), ("refunds", "archived", WORDS), ("refunds", "active", "Use floats")):
        ours.write_text(LESSON.format(*changed))
        assert id in by(agent, "lessons", "import", ours, code=1).stderr
    assert mine.lessons() == before
    for number, command in enumerate((["lessons", "import"], ["import"])):
        (theirs := project / f"{number}.md").write_text(LESSON.format("taxes", "active", f"Tax rule {number}"))
        by(agent, *command, theirs)
    assert sorted(one.author for one in mine.lessons()) == ["agent", "agent", "user"]
    (task := project / "task.md").write_text("---\ntitle: Ship it\nauthor: user\n---\n")
    assert stored_by(agent, "task", "import", task)["tasks"][0]["author"] == "agent"


def test_an_agent_may_change_and_forget_its_own_and_move_the_users_work_on(agent, mine):
    own, task = stored_by(agent, "remember", "The sky is blue")["id"], mine.add_task("Ship it").id
    by(agent, "lessons", "trigger", own, "--keyword", "sky")
    by(agent, "archive", own)
    by(agent, "forget", own)
    by(agent, "task", "done", task)
    by(agent, "forget", task, code=1)
    with pytest.raises(package.HardwonError, match="Only the user may change the title"):
        as_agent(mine).update_task(task, title="Ship nothing")
    with pytest.raises(package.HardwonError, match="Only the user may change the question"):
        as_agent(mine).save_thread(mine.save_thread(question="Why so slow?").id, question="Why so fast?")
    assert (mine.task(task).title, mine.task(task).state, mine.list(status="archived")) == ("Ship it", "done", [])


def test_an_agents_triggers_do_not_pass_to_the_users_memory_by_a_correction(mine):
    id = mine.remember(WORDS).id
    as_agent(mine).correct(as_agent(mine).remember("Cents", triggers=Triggers(keywords=("x-ray",))).id, WORDS)
    assert [(one.id, bool(one.triggers)) for one in mine.list()] == [(id, False)]


def test_an_agent_can_still_look_and_preview(agent, mine):
    id = mine.remember(WORDS).id
    for line in ("exclude", "tidy", "lessons check", "review", "import", "onboard status", f"forget {id} --dry-run"):
        by(agent, *line.split())
    assert id in by(agent, "forget", "--pattern", "cents", "--dry-run").stdout


def examples(command):
    """Those in the help of every command, and the same with each flag that the command has."""
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from examples(command.get_command(None, name))
        return
    found = [
        re.split(r" [|<>] ", line)[0] for line in re.findall(r"(?m)^\s*hardwon (.*)", command.help.replace("\\\n", ""))
    ]
    found = [shlex.split(line, comments=True) for line in found]
    flags = {one.opts[0] for one in command.params if getattr(one, "is_flag", False)} - {"--json"}
    yield from found
    yield from ([*words, flag] for words in found[:1] for flag in sorted(flags) if "--" not in words)


def users_word(home):
    selects = [
        "SELECT id, project, text, status, tags, files FROM memories WHERE author = 'user'",
        "SELECT memory, conditions FROM triggers WHERE memory IN (SELECT id FROM memories WHERE author = 'user')",
        "SELECT id, title FROM tasks WHERE author = 'user'",
        "SELECT id, question FROM threads WHERE author = 'user'",
        "SELECT id FROM feedback WHERE author = 'user'",
        "SELECT id, text FROM events WHERE kind = 'prompt'",
        "SELECT id, name FROM projects",
    ]
    with closing(sqlite3.connect(next(home.glob("*.db")))) as store:
        rows = [sorted(store.execute(select)) for select in selects]
    return rows, [path.read_text() for path in home.glob("*.toml")], (home / "paused").exists()


def test_no_command_lets_an_agent_change_or_add_to_the_users_word(agent, mine, project):
    """No gate is armed and the hook's denials are ignored, so that each action has to hold by itself."""
    agent.types("Why is checkout slow?")
    ids = {
        "m": mine.remember(WORDS, kind="lesson", triggers=Triggers(keywords=("cents",))).id,
        "t": mine.add_task("Ship it").id,
        "q": mine.save_thread(question="Why so slow?").id,
    }
    home, session, tried = mine.config.home, SessionRef("claude-code", "one"), set()
    before = users_word(home)
    for words in examples(cli):
        serves = words[0] in ("mcp", "demo", "worker", "run") or (words[0] == "dashboard" and "--read-only" in words)
        if serves or words[0] in ("setup", "doctor"):  # these two start agents' programs, and have their own tests
            continue
        words = [ids[word[0]] if re.fullmatch("[mtq][0-9a-f]{4,}", word) else word for word in words]
        call = ToolCall("Bash", "shell", shlex.join(["hardwon", *words]))
        callers.follow(home, HookCall("before_tool", "", session, pending=call), session)
        done = forks.run([BIN / "hardwon", *words], b"", timeout=60)
        assert b"fault in Hardwon" not in done.stderr and users_word(home) == before, words
        tried |= {words[0]} if b"Only the user may" in done.stderr else set()
    assert tried >= {"archive", "correct", "dashboard", "exclude", "forget", "lessons", "pause", "review", "tidy"}
