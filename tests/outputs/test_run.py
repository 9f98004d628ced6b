import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from hardwon.core.config import find_home
from hardwon.outputs import spill
from tests.outputs.reports import failing_run
from tests.rig import isolation
from tests.support.commands import BIN, hardwon, hardwon_json

FAILING = ["sh", "-c", "cat run.log; exit 3"]


@pytest.fixture(autouse=True)
def log(project):
    (project / "run.log").write_text(failing_run())
    yield
    for folder in spill.existing(find_home()):
        shutil.rmtree(folder)


def test_a_failing_run_keeps_its_exit_code_and_all_of_its_output(database):
    done = hardwon("run", "--", *FAILING, code=3)
    assert "exit code 3" in done.stdout
    assert "E       assert 12 == 13" in done.stdout
    assert len(done.stdout) < len(failing_run()) / 5
    [hit] = hardwon_json("search", "test_total")["hits"]
    assert hardwon("show", hit["id"], "--raw").stdout == failing_run()


def test_stdin_both_streams_the_environment_and_the_commands_own_options_pass():
    script = 'read x; echo "$x $1 ${OPENBLAS_NUM_THREADS-unset}"; echo two >&2; printf three'
    assert (
        hardwon("run", "--", "sh", "-c", script, "sh", "--json", stdin="one\n").stdout == "one --json unset\ntwo\nthree"
    )
    assert hardwon("run", "--", "echo a | tr a b").stdout == "b\n"
    assert hardwon("run", "--", "A=1", "sh", "-c", "echo $A").stdout == "1\n"


def test_a_question_gets_only_the_passages_that_answer():
    printed = hardwon("run", "--ask", "request 451", "--", "cat", "run.log").stdout
    assert "served request 451 from" in printed
    assert "FAILED" not in printed


def test_a_diff_or_a_source_file_stays_exact(project):
    shutil.copy(project / "run.log", project / "cart.py")
    assert hardwon("run", "--", "cat", "cart.py").stdout == failing_run()


def test_exit_codes_are_a_shells():
    assert "no-such-program: command not found" in hardwon("run", "--", "no-such-program", code=127).stdout
    hardwon("run", "--", "./run.log", code=126)
    hardwon("run", "--", "sh", "-c", "kill -TERM $$", code=143)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_reaches_the_command_and_its_output_still_comes(project, number):
    script = f"import os, signal, sys, time; signal.signal({number}, lambda *_: sys.exit('caught'))"
    script += "; os.mkdir('ready'); [time.sleep(0.1) for _ in range(300)]"
    command = [BIN / "hardwon", "run", "--", sys.executable, "-c", script]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not (project / "ready").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        assert (process.stdout.read(), process.wait()) == (b"caught\n", 1)


def test_a_process_left_in_the_background_does_not_hold_the_run():
    pid = int(hardwon("run", "--", "sh", "-c", "sleep 120 & echo $!").stdout)
    os.kill(pid, signal.SIGTERM)  # raises if the run had waited for it


def test_it_runs_and_shows_with_a_corrupt_store():
    find_home().mkdir()
    (find_home() / "hardwon.db").write_bytes(b"garbage" * 999)
    id = hardwon("run", "--", *FAILING, code=3).stdout.split()[2].rstrip(":")
    assert hardwon("show", id, "--raw").stdout == failing_run()


def test_with_broken_settings_it_runs_and_stores_nothing():
    find_home().mkdir()
    (find_home() / "config.toml").write_text("exclude = [")
    done = hardwon("run", "--", *FAILING, code=3)
    assert done.stdout == failing_run()
    assert "not valid TOML" in done.stderr
    assert os.listdir(find_home()) == ["config.toml"]


def test_output_made_while_the_home_is_unwritable_reaches_the_store_afterwards():
    find_home().write_text("a file in the folder's place")
    id = hardwon("run", "--", *FAILING, code=3).stdout.split()[2].rstrip(":")
    assert "FAILED" in hardwon("show", id, "--grep", "test_total").stdout
    find_home().unlink()
    assert hardwon_json("search", "test_total")["hits"][0]["id"] == id
    report = hardwon_json("report", "compaction")
    assert (report["compactions"], report["refetches"]) == (1, 1)
    hardwon("forget", id)
    hardwon("show", id, code=1)


def test_an_output_in_the_store_is_shown_where_the_home_is_mounted_read_only():
    id = hardwon_json("compact", stdin=failing_run())["id"]
    hardwon("stats")
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && ! touch "$0/x" && hardwon show "$1" --raw'
    command = [*isolation.offline(), "unshare", "--mount", "sh", "-c", script, find_home(), id]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == failing_run()
