"""Many agents writing at once, while something goes wrong again and again."""

import contextlib
import itertools
import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import hardwon
from benchmarks.bench import BIN
from benchmarks.stress import checks
from hardwon.core import config, interpreter
from hardwon.core.files import private_folder
from hardwon.core.home import Home
from hardwon.hook import client
from hardwon.worker import control as worker

_PATIENCE = 120


class Writers:
    """Each write carries a marker. One whose process exits with 0 is acknowledged."""

    def __init__(self, project, count, seed):
        self.project, self.count, self.seed = project, count, seed
        self.acknowledged, self.cut_short, self.refused = [], [], []
        self.running = {}
        self._progress = threading.Semaphore(0)
        self._over = threading.Event()

    @contextlib.contextmanager
    def writing(self):
        with ThreadPoolExecutor(self.count) as pool:
            tasks = [pool.submit(self._write, number) for number in range(self.count)]
            try:
                yield
            finally:
                self._over.set()
                for task in tasks:
                    task.result()

    def wait_for(self, writes):
        """Mishaps keep pace with the writes, so a slow machine tests as much as a quick one."""
        while self._progress.acquire(blocking=False):
            pass
        for _ in range(writes):
            assert self._progress.acquire(timeout=_PATIENCE), "the writers are stuck"

    def _write(self, number):
        chance = random.Random(f"{self.seed} {number}")
        for step in itertools.count():
            if self._over.is_set():
                return
            marker = f"marker{number}x{step}"
            command, payload = self._request(chance, f"writer-{number}", marker)
            pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
            self.running[number] = process = subprocess.Popen(command, cwd=self.project, **pipes)
            try:
                output, errors = process.communicate(json.dumps(payload).encode(), timeout=_PATIENCE)
            finally:
                process.kill()
            if process.returncode == -signal.SIGKILL:
                self.cut_short.append(marker)
            elif process.returncode and not payload:
                self.refused.append(json.loads(output)["error"])
            else:
                assert not payload or (process.returncode, errors) == (0, b""), errors
                self.acknowledged.append(marker)
                self._progress.release()

    def _request(self, chance, session, marker):
        kind = chance.choices(["prompt", "call", "reply", "remember"], [3, 12, 1, 1])[0]
        if kind == "remember":
            return [BIN / "hardwon", "remember", f"The ticket is {marker}", "--json"], None
        fields = {
            "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": f"Look into {marker}"},
            "reply": {"hook_event_name": "Stop", "last_assistant_message": f"Done with {marker}"},
            "call": {
                "hook_event_name": "PostToolUse",
                "tool_name": "Bash",
                "tool_use_id": marker,
                "tool_input": {"command": f"make {marker}"},
                "tool_response": {"stdout": "built\n" * chance.choice([1, 50, 5000]), "stderr": ""},
            },
        }[kind]
        hook = [sys.executable, "-I", "-S", client.__file__, "claude-code"]
        return hook, {"session_id": session, "cwd": str(self.project), **fields}

    def settle(self):
        """Checks the store, and returns the counts."""
        with hardwon.open() as memory:
            memory.learn()
            assert not memory.spool.waiting()
            texts = memory.store.column("SELECT text FROM events")
            texts += memory.store.column("SELECT text FROM memories WHERE author <> 'learned'")
        stored = Counter(marker for text in texts for marker in re.findall(r"marker\d+x\d+", text))
        assert not (lost := [marker for marker in self.acknowledged if not stored[marker]]), f"lost: {lost}"
        assert not (twice := [marker for marker, count in stored.items() if count > 1]), f"stored twice: {twice}"
        assert {error["code"] for error in self.refused} <= {"store_unavailable"}, self.refused
        checks.assert_sound()
        return {
            "acknowledged": len(self.acknowledged),
            "cut short": len(self.cut_short),
            "stored though cut short": sum(stored[marker] for marker in self.cut_short),
            "refused": len(self.refused),
        }


class _Worker:
    """The worker as our own child, so that a kill can reach no other process."""

    def __enter__(self):
        self._before, os.environ["HARDWON_WORKER"] = os.environ["HARDWON_WORKER"], "on"
        self._home, self._process = config.find_home(), None
        self.keep_running()
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        Home(self._home).worker_starting.clear()
        worker.stop(self._home, patience=15)  # a hook may have started one after all
        os.environ["HARDWON_WORKER"] = self._before

    def keep_running(self):
        private_folder(self._home / "run")
        Home(self._home).worker_starting.set()  # while this is fresh, hooks start no worker of their own
        if not self._process or self._process.poll() is not None:
            self._process = subprocess.Popen(interpreter.running("hardwon.hook.worker"), stdin=subprocess.DEVNULL)

    def kill_if_serving(self):
        if worker.running_pid(self._home) != self._process.pid:
            return False
        self._process.kill()
        return self._process.wait() == -signal.SIGKILL


def random_kills(project, kills, writers=16, seed=0):
    chance, crowd, killed = random.Random(seed), Writers(project, writers, seed), 0
    with _Worker() as resident, crowd.writing():
        while killed + len(crowd.cut_short) < kills or not killed:
            resident.keep_running()
            crowd.wait_for(chance.randint(1, 3))
            time.sleep(chance.random() / 20)
            if chance.random() < 0.3 and resident.kill_if_serving():
                killed += 1
            else:
                chance.choice(list(crowd.running.values())).kill()  # Popen signals only a child that it still has
    return {"workers killed": killed, **crowd.settle()}


def server_restarts(project, cluster, restarts, writers=16, seed=0):
    """The server crashes and stops in turn. HARDWON_DATABASE_URL must name it."""
    chance, crowd = random.Random(seed), Writers(project, writers, seed)
    with _Worker() as resident, crowd.writing():
        for number in range(restarts):
            resident.keep_running()
            crowd.wait_for(chance.randint(5, 15))
            with _mid_write(cluster):
                cluster.stop() if number % 2 else cluster.crash()
            crowd.wait_for(chance.randint(2, 6))  # hooks go on being acknowledged
            cluster.start()
    return {"restarts": restarts, **crowd.settle()}


@contextlib.contextmanager
def _mid_write(cluster):
    """Holds the sessions table until some transaction is caught on its way to writing there."""
    import psycopg

    hardwon.open().store.close()  # the table has to exist
    with contextlib.closing(psycopg.connect(cluster.url)) as connection:
        connection.execute("LOCK sessions IN EXCLUSIVE MODE")
        deadline = time.monotonic() + _PATIENCE
        waiting = "SELECT 1 FROM pg_locks WHERE relation = 'sessions'::regclass AND NOT granted"
        while not connection.execute(waiting).fetchall():
            assert time.monotonic() < deadline, "nothing wrote"
            time.sleep(0.02)
        yield
