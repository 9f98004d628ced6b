import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import hardwon
from hardwon.core.home import Home
from hardwon.hook import client
from hardwon.worker.control import running_pid
from tests.support import forks, outside
from tests.support.commands import BIN, hardwon_json
from tests.support.stories import Live, Story

pytestmark = pytest.mark.usefixtures("worker")


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def processes_of(folder):
    """Every live process that was started for this home."""
    if not Path("/proc").is_dir():
        pytest.skip("needs /proc")
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_worker = b"hardwon.hook.worker" in (process / "cmdline").read_bytes()
            if is_worker and f"HARDWON_HOME={folder}\0".encode() in (process / "environ").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def started():
    return hardwon_json("worker", "start")["pid"]


def test_hooks_start_one_worker_and_stop_ends_it(project, home):
    folder = home / "hardwon"
    hooks = [threading.Thread(target=Live(project).runs, args=("ls",)) for _ in range(6)]
    for thread in hooks:
        thread.start()
    for thread in hooks:
        thread.join()
    eventually(lambda: processes_of(folder) == [running_pid(folder)])
    eventually(lambda: not list((folder / "spool").iterdir()))
    assert hardwon_json("worker", "stop")["running"] is False
    eventually(lambda: not processes_of(folder))
    assert hardwon_json("stats")["tool_calls"] == 6


def test_with_a_worker_the_client_imports_next_to_nothing(project):
    started()
    command = [sys.executable, "-I", "-S", "-X", "importtime", client.__file__, "claude-code"]
    log = subprocess.run(command, input="{}", capture_output=True, text=True).stderr
    bare = subprocess.run([*command[:5], "-c", "pass"], capture_output=True, text=True).stderr
    names = [{line.rpartition("|")[2].strip() for line in text.splitlines()} for text in (log, bare)]
    assert names[0] - names[1] == {"_socket"} or names[0] - names[1] == {"_socket", "zlib"}


@pytest.mark.parametrize("kills", [4, pytest.param(50, marks=pytest.mark.full)])
def test_kills_lose_no_event_and_leave_no_process(database, project, home, kills):
    folder, chance, done, sent = home / "hardwon", random.Random(7), threading.Event(), []

    def work():
        session = Live(project)
        while not done.is_set():
            session.runs(f"echo {len(sent)}")
            session.send("UserPromptSubmit", prompt=f"prompt without an id, {session.id} {len(sent)}")
            sent.append(1)

    agents = [threading.Thread(target=work) for _ in range(2)]
    for agent in agents:
        agent.start()
    try:
        for _ in range(kills):
            pid = eventually(lambda: not (folder / "run" / "worker.starting").exists() and running_pid(folder))
            time.sleep(chance.random() / 2)
            if running_pid(folder) == pid:
                os.kill(pid, signal.SIGKILL)
            eventually(lambda pid=pid: running_pid(folder) != pid)
    finally:
        done.set()
        for agent in agents:
            agent.join()
    hardwon_json("worker", "stop")
    eventually(lambda: not processes_of(folder))
    stats = hardwon_json("stats")
    assert stats["tool_calls"] == stats["prompts"] == len(sent) > 0


def test_a_hung_worker_is_bypassed_and_replaced(project, home):
    hardwon_json("remember", "Keep migrations reversible", "--kind", "rule")
    os.kill(pid := started(), signal.SIGSTOP)
    assert "reversible" in Live(project).starts()
    os.utime(Home(home / "hardwon").worker_late.path, (time.time() - 60,) * 2)
    Live(project).runs("ls")
    eventually(lambda: running_pid(home / "hardwon") not in (None, pid) and pid not in processes_of(home / "hardwon"))


def test_a_worker_that_a_busy_machine_held_up_is_kept(project, home):
    late = Home(home / "hardwon").worker_late
    os.kill(pid := started(), signal.SIGSTOP)
    Live(project).runs("ls")
    assert late.is_set() and running_pid(home / "hardwon") == pid
    os.kill(pid, signal.SIGCONT)
    eventually(lambda: not late.is_set())
    assert hardwon_json("stats")["tool_calls"] == 1 and running_pid(home / "hardwon") == pid


def test_it_leaves_when_idle(home, monkeypatch):
    monkeypatch.setenv("HARDWON_WORKER_IDLE_SECONDS", "2")
    started()
    eventually(lambda: not processes_of(home / "hardwon"))


def test_it_leaves_when_its_home_is_gone_and_does_not_remake_it(home):
    started()
    (home / "hardwon").rename(home / "gone")
    eventually(lambda: not processes_of(home / "hardwon"))
    assert not (home / "hardwon").exists()


def test_it_gives_way_to_another_version_and_to_other_settings(project, home, tmp_path, monkeypatch):
    pid, newer = started(), shutil.copy(client.__file__, tmp_path)
    subprocess.run([sys.executable, newer, "claude-code"], input=b"{}", check=True)
    eventually(lambda: running_pid(home / "hardwon") != pid)
    pid = started()
    monkeypatch.setenv("HARDWON_EMBEDDINGS", "local")
    Live(project).runs("ls")
    eventually(lambda: running_pid(home / "hardwon") != pid)
    assert hardwon_json("stats")["tool_calls"] == 1


def test_an_import_is_embedded_in_the_background_and_recalled_by_meaning(project, monkeypatch):
    monkeypatch.setenv("HARDWON_EMBEDDINGS", "local")
    monkeypatch.setenv("HARDWON_EMBEDDINGS_MODEL", outside.setting("HARDWON_TEST_MODEL", "the embedding model"))
    hardwon_json("remember", "Customers get their money back within five days of a return")
    hardwon_json("import", Story(project).asks("restyle the banner").says("Done.").save())
    with hardwon.open() as memory:
        eventually(lambda: (vectors := memory.stats().embeddings).embedded == vectors.total)
        assert "five days" in Live(project).asks("how long until a buyer is refunded for a returned order?")
        assert "vector" in memory.last()[0].paths


@pytest.mark.sqlite
def test_a_worker_lets_go_of_a_store_that_was_moved_aside(project, home):
    folder, first = home / "hardwon", started()
    Live(project).asks("before the move")
    eventually(lambda: not list((folder / "spool").iterdir()))
    for file in list(folder.glob("hardwon.db*")):
        file.rename(home / file.name)
    Live(project).asks("after the move")
    eventually(lambda: running_pid(folder) != first)
    assert [hit["text"] for hit in hardwon_json("search", "move")["hits"]] == ["after the move"]


SEARCHES = [
    ["search", "invoice totals"],
    ["--json", "search", "invoice", "--kind", "prompt", "--limit", "1"],
    ["search", "penguins"],
    ["search", "invoice", "--kind", "nonsense"],
    ["search", "invoice", "--project", ".."],
    ["search", "--limit", "0", "--json"],
    ["search", "--help"],
]


@pytest.mark.sqlite
def test_a_search_through_the_worker_is_as_one_without_it(project, home, monkeypatch):
    def outcomes():
        runs = (forks.run([BIN / "hardwon", *arguments], b"", timeout=60) for arguments in SEARCHES)
        return [(done.returncode, done.stdout, done.stderr) for done in runs]

    monkeypatch.setenv("HARDWON_WORKER", "off")
    hardwon_json("import", Story(project).asks("Round the invoice totals, s'il vous plaît").says("Done.").save())
    alone = outcomes()
    monkeypatch.setenv("HARDWON_WORKER", "on")
    pid = started()
    request = {"arguments": SEARCHES[0], "folder": str(project), "zone": time.localtime().tm_gmtoff}
    answer = eventually(lambda: relayed(home / "hardwon", request))
    assert "plaît" in json.loads(answer)[-1][1]
    assert outcomes() == alone
    monkeypatch.setenv("HARDWON_PROMPT_TOKENS", "7")
    assert relayed(home / "hardwon", request) is None  # or the worker would go on with this shell's settings
    monkeypatch.setenv("HARDWON_PERSON", "someone else")
    assert hardwon_json("search", "invoice")["hits"] and running_pid(home / "hardwon") == pid


def relayed(folder, request):
    with contextlib.suppress(TimeoutError), pytest.MonkeyPatch.context() as patch:
        patch.setattr(client, "environment", lambda: os.environb)
        return client.ask_worker(str(folder), client.COMMAND, json.dumps(request).encode(), 0)
