import os
import pty
import subprocess

import pytest

from tests.support.commands import BIN, hardwon, hardwon_json
from tests.support.stories import Story


def next_step():
    return hardwon_json()["next"]["command"]


@pytest.mark.sqlite
def test_bare_hardwon_leads_from_nothing_to_a_working_memory(home, project):
    assert next_step() == "hardwon setup"
    assert not (home / "hardwon").exists()
    hardwon("setup", "--agent", "claude-code", "--yes")
    assert next_step() == "hardwon demo"
    hardwon("import", Story(project).asks("Never use npm in this repo, always use pnpm").save())
    assert "learning from new sessions. It goes on with your next session, or `hardwon learn`" in hardwon().stdout
    hardwon("learn")
    assert "shop: 1 session, 1 memory, 1 gate, 1 to review" in hardwon().stdout
    assert "by meaning" not in hardwon().stdout  # they are off
    assert next_step() == "hardwon review"
    hardwon("review", "--accept", hardwon_json("review")["memories"][0]["id"])
    assert next_step() == "hardwon context"
    (home / "hardwon" / "hardwon.db").write_bytes(b"not a database" * 100)
    assert next_step() == "hardwon doctor"


def test_bash_completes_commands_options_and_choices():
    def completed(line):
        script = f"""eval "$(hardwon completion bash)"; COMP_WORDS=({line}); COMP_CWORD={len(line.split()) - 1}
            _hardwon_completion hardwon; echo "${{COMPREPLY[@]}}" """
        return subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True).stdout.split()

    assert completed("hardwon rem") == ["remember"]
    assert completed("hardwon gate ch") == ["check"]
    assert completed("hardwon list --kind dec") == ["decision"]


@pytest.mark.parametrize(("shell", "word"), [("zsh", "1"), ("fish", "rem")])
def test_other_shells_get_a_script_and_an_answer(shell, word, monkeypatch):
    assert f"_HARDWON_COMPLETE={shell}_complete" in hardwon("completion", shell).stdout
    for name, value in {
        "_HARDWON_COMPLETE": f"{shell}_complete",
        "COMP_WORDS": "hardwon rem",
        "COMP_CWORD": word,
    }.items():
        monkeypatch.setenv(name, value)
    assert "Tell every agent, from now on" in hardwon().stdout


@pytest.mark.parametrize("arguments", [[], ["--help"], ["list"], ["list", "--json"], ["completion", "bash"]], ids=str)
def test_a_closed_pipe_is_no_fault(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([BIN / "hardwon", *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_no_color(no_color, coloured):
    ours, theirs = pty.openpty()
    subprocess.run([BIN / "hardwon", "doctor"], stdout=theirs, env={**os.environ, "NO_COLOR": no_color}, check=True)
    shown = os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    assert b"private" in shown and (b"\x1b[" in shown) == coloured


def test_the_short_id_that_is_shown_names_a_session_everywhere(project):
    ids = [f"019f8c04-{middle}-75a1-80a3-75c564780b42" for middle in ("f40a", "f999")]  # within a minute, in Codex
    for id, word in zip(ids, ("refunds", "taxes"), strict=True):
        hardwon("import", Story(project, session=id).asks(f"add {word} to the cart").edits("cart.py").save())
    assert {line.split()[0] for line in hardwon("sessions").stdout.splitlines()[::2]} == {id[:13] for id in ids}
    for command in (["show"], ["search", "cart", "--session"], ["handoff", "--session"], ["checkpoint", "--session"]):
        shown = hardwon(*command, ids[0][:13]).stdout
        assert "refunds" in shown and "taxes" not in shown


def test_a_mistyped_project_is_never_taken_for_the_current_one(project):
    hardwon("remember", "Prices are whole cents")
    for typo in ("shpo", "./shpo", "example.com/team/shpo"):
        for words in (["forget", "--yes"], ["remember", "Use tabs"], ["list"]):
            assert "no such project" in hardwon(*words, "--project", typo, code=1).stderr
    for words in (["--yes"], ["--pattern", "cents", "--yes"]):
        assert "no such project" in hardwon("forget", *words, "--project", project / "shpo", code=1).stderr
    assert [one["text"] for one in hardwon_json("list", "--project", "shop")["memories"]] == ["Prices are whole cents"]


def test_words_without_quotes_get_a_hint():
    assert "in quotes" in hardwon("remember", "Never", "use", "tabs", code=2).stderr
