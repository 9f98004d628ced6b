"""A team on one PostgreSQL server: each client has its own store, person, worker and installed hook.

    python -m benchmarks.team [--items 50000] [--clients 20] [--seconds 120]

A founder shares five projects of generated text, and each client joins one. Every client then takes a turn (a prompt,
ten tool calls and a reply) each 30 seconds. Clients and server share this machine's cores, so clients embed nothing.
"""

import argparse
import contextlib
import json
import os
import random
import statistics
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import psycopg

import hardwon
from benchmarks import bench
from benchmarks.generated import Talk, fill
from benchmarks.hook_latency import installed_command
from hardwon.core.home import Home
from hardwon.worker import control as worker
from tests.support.commands import make_repository
from tests.support.postgres import Cluster

PROJECTS = 5
CALLS = 10
TURN_SECONDS = 30
SERVER = {"fsync": "on", "max_connections": 200}


class Client:
    def __init__(self, number, folder, project, command):
        self.home, self.project, self.session = folder / f"client-{number}", project, str(uuid.uuid4())
        self.command = ["/bin/sh", "-c", command]
        self.variables = {
            **os.environ,
            "HARDWON_HOME": str(self.home),
            "HARDWON_PERSON": f"person-{number}",
            "HARDWON_MACHINE": f"machine-{number}",
            "HARDWON_WORKER": "on",
            "HARDWON_EMBEDDINGS": "off",
        }
        self.talk, self.chance = Talk(number + 1), random.Random(number)
        self.times = {"UserPromptSubmit": [], "PreToolUse": [], "PostToolUse": [], "Stop": []}

    def run(self, *arguments, **variables):
        command = [bench.BIN / "hardwon", *arguments]
        subprocess.run(command, cwd=self.project, env=self.variables | variables, check=True, capture_output=True)

    def join(self, url):
        """Returns the seconds that it took."""
        start = time.perf_counter()
        self.run("team", "join", url, HARDWON_WORKER="off")
        return time.perf_counter() - start

    def send(self, name, **fields):
        payload = {"session_id": self.session, "cwd": str(self.project), "hook_event_name": name, **fields}
        start = time.perf_counter()
        subprocess.run(self.command, input=json.dumps(payload).encode(), env=self.variables, stdout=subprocess.PIPE)
        self.times.get(name, []).append((time.perf_counter() - start) * 1000)

    def work(self, seconds):
        end = time.monotonic() + seconds
        time.sleep(self.chance.uniform(0, TURN_SECONDS))
        while (start := time.monotonic()) < end:
            turn = str(uuid.uuid4())
            self.send("UserPromptSubmit", prompt=self.talk.say(15), prompt_id=turn)
            for number in range(CALLS):
                time.sleep(self.chance.uniform(0.5, 1.5) * TURN_SECONDS / (CALLS + 5))
                command = {"command": f"grep -rn {self.talk.say(2)}"}
                call = {"tool_name": "Bash", "tool_input": command, "tool_use_id": f"{turn}-{number}"}
                self.send("PreToolUse", **call)
                self.send("PostToolUse", **call, tool_response={"stdout": self.talk.say(100), "stderr": ""})
            self.send("Stop", last_assistant_message=self.talk.say(45), prompt_id=turn)
            time.sleep(max(0, min(start + TURN_SECONDS, end) - time.monotonic()))


class Watcher(threading.Thread):
    """Samples the server's connections."""

    def __init__(self, url):
        super().__init__()
        self.connection, self.done = psycopg.connect(url, autocommit=True), threading.Event()
        self.most, self._busy_before = 0, self._busy()

    def run(self):
        while not self.done.wait(0.5):
            select = "SELECT COUNT(*) FROM pg_stat_activity WHERE application_name = 'hardwon'"
            self.most = max(self.most, self.connection.execute(select).fetchone()[0])
        self.busy_seconds = self._busy() - self._busy_before
        self.connection.close()

    def _busy(self):
        select = "SELECT active_time / 1000 FROM pg_stat_database WHERE datname = current_database()"
        return self.connection.execute(select).fetchone()[0]


def found_team(memory, url, projects, items):
    talk, share = Talk(0), items // PROJECTS
    for number, project in enumerate(projects):
        fill(memory, project, talk, share * number, share * (number + 1))
    start = time.perf_counter()
    for project in projects:
        memory.join_team(url, project=project)
    bench.show(f"Sharing {items:,} items", f"{time.perf_counter() - start:.1f} s")


def spread(times):
    return f"median {statistics.median(times):.0f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.0f} ms"


def measure(memory, url, clients, seconds):
    before = memory.stats(all_projects=True)
    watcher = Watcher(url)
    watcher.start()
    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(lambda client: client.work(seconds), clients))
    time.sleep(10)  # for the workers to empty their spools, and send
    watcher.done.set()
    watcher.join()
    memory.sync_team()
    after = memory.stats(all_projects=True)
    for name in ("UserPromptSubmit", "PreToolUse", "PostToolUse"):
        times = [one for client in clients for one in client.times[name]]
        bench.show(f"{name} hook, {len(clients)} clients", f"{spread(times)}, of {len(times):,}")
    turns = sum(len(client.times["Stop"]) for client in clients)
    got, sent = (after.prompts - before.prompts, after.tool_calls - before.tool_calls), (turns, turns * CALLS)
    bench.show("Prompts and calls that reached the founder", str(got), target=f"{sent}, as sent", met=got == sent)
    logs = [path.read_text() for client in clients if (path := Home(client.home).log).exists()]
    bench.show("Failures that clients logged", str(sum(log.count("\n") for log in logs)))
    bench.show("Connections", f"at most {watcher.most}")
    bench.show("Server's time in statements", f"{watcher.busy_seconds / turns * 1000:.0f} ms a turn")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=50_000)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=120)
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        url = stack.enter_context(Cluster(**SERVER)).url
        folder = stack.enter_context(bench.scratch(model=True))
        projects = [make_repository(folder / f"p{n}", f"https://git.example/team/p{n}.git") for n in range(PROJECTS)]
        memory = stack.enter_context(hardwon.open())
        command = installed_command(folder)
        found_team(memory, url, projects, options.items)
        clients = [Client(number, folder, projects[number % PROJECTS], command) for number in range(options.clients)]
        joins = [client.join(url) for client in clients]
        bench.show(f"Joining a project of {options.items // PROJECTS:,} items", f"{statistics.median(joins):.1f} s")
        for client in clients:
            stack.callback(worker.stop, client.home)
            client.run("worker", "start")
        measure(memory, url, clients, options.seconds)


if __name__ == "__main__":
    main()
