"""A team on one PostgreSQL server, of 4, 20 and 100 clients, and then 4 and 20 whose whole store is there.

    python -m benchmarks.team [--seconds 20] [--together 4] [--most 100] [--direct] [--only shared|whole]

Each project starts with 400 generated items, and has four clients. A client takes a turn (a prompt, two calls and a
reply) every 20 seconds, and the first four every five. The first 20 have their own worker and installed hook. The rest
are light: each has its own store and connection, and does the worker's exchange and learning, but writes its turns with
no hook. The team goes through PgBouncer. All share this machine's cores, so clients embed nothing.
"""

import argparse
import contextlib
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import psycopg

from benchmarks import bench
from benchmarks.generated import Talk, fill
from benchmarks.hook_latency import installed_command
from hardwon.api import Hardwon
from hardwon.capture import places
from hardwon.capture.ingest import Ingest
from hardwon.core import config
from hardwon.core.home import Home
from hardwon.core.model import Event, SessionRef
from hardwon.teams.syncing import try_team
from hardwon.worker import control as worker
from tests.support import stores
from tests.support.commands import make_repository
from tests.support.postgres import Cluster, pooled

ITEMS, CALLS, TURN_SECONDS, EXCHANGE_SECONDS = 400, 2, 20, 3
FULL_CLIENTS, LIGHT_PROCESSES = 20, 4
SERVER = {"fsync": "on", "shared_buffers": "128MB"}


class Client:
    def __init__(self, number, folder, project, command, variables):
        self.home, self.project, self.session = folder / f"client-{number}", project, str(uuid.uuid4())
        self.command = ["/bin/sh", "-c", command]
        self.variables = {
            **os.environ,
            "HARDWON_HOME": str(self.home),
            "HARDWON_PERSON": f"person-{number}",
            "HARDWON_MACHINE": f"machine-{number}",
            "HARDWON_WORKER": "on",
            "HARDWON_EMBEDDINGS": "off",
            **variables,
        }
        self.chance, self.pace = random.Random(number), TURN_SECONDS // (4 if number < 4 else 1)

    def open(self):
        return Hardwon(config.load(environ=self.variables))

    def start(self):
        command = [bench.BIN / "hardwon", "worker", "start"]
        subprocess.run(command, env=self.variables, check=True, capture_output=True)
        self.send("SessionStart", source="startup")

    def cpu_seconds(self):
        with open(f"/proc/{worker.running_pid(self.home)}/stat") as file:
            return sum(map(int, file.read().rpartition(")")[2].split()[11:13])) / os.sysconf("SC_CLK_TCK")

    def send(self, name, **fields):
        """Returns the milliseconds that it took."""
        payload = {"session_id": self.session, "cwd": str(self.project), "hook_event_name": name, **fields}
        start = time.perf_counter()
        subprocess.run(self.command, input=json.dumps(payload).encode(), env=self.variables, stdout=subprocess.PIPE)
        return (time.perf_counter() - start) * 1000

    def work(self, talk, seconds):
        """Returns the times of its prompt hooks."""
        first, times = time.monotonic() + self.chance.uniform(0, self.pace - CALLS), []
        for number in range(seconds // self.pace):
            time.sleep(max(0, first + number * self.pace - time.monotonic()))
            turn = str(uuid.uuid4())
            times.append(self.send("UserPromptSubmit", prompt=talk.say(15), prompt_id=turn))
            for call in range(CALLS):
                time.sleep(self.chance.uniform(0.5, 1.5))
                command = {"command": f"make {talk.say(2)}"}
                fields = {"tool_name": "Bash", "tool_input": command, "tool_use_id": f"{turn}-{call}"}
                self.send("PreToolUse", **fields)
                self.send("PostToolUse", **fields, tool_response={"stdout": talk.say(100), "stderr": ""})
            self.send("Stop", last_assistant_message=talk.say(45), prompt_id=turn)
        return times


def work_lightly(clients, url, seconds, ready, results):
    """In a process of its own. Gives each exchange's milliseconds, or None for one that was put off."""
    talk, memories = Talk(os.getpid()), [client.open() for client in clients]
    for client, memory in zip(clients, memories, strict=True):
        memory.join_team(url, project=client.project)

    def work(client, memory):
        session, times = SessionRef("claude-code", client.session, str(client.project)), []
        first, steps = time.monotonic() + client.chance.uniform(0, EXCHANGE_SECONDS), seconds // EXCHANGE_SECONDS
        turns = client.chance.sample(range(steps), seconds // client.pace)
        for step in range(steps):
            time.sleep(max(0, first + step * EXCHANGE_SECONDS - time.monotonic()))
            if step in turns:
                ingest = Ingest(memory.store, live=True)
                ingest.add_session(session, places.locate(client.project), time.time())
                for kind in ("prompt", "reply"):
                    ingest.add_event(Event(session, kind, str(uuid.uuid4()), time.time(), talk.say(30)))
                ingest.commit()
            start = time.perf_counter()
            times.append(None if try_team(memory) else (time.perf_counter() - start) * 1000)
            memory.study()
        for _ in range(10):  # as a worker would, it tries again
            if not try_team(memory):
                break
        return times

    ready.wait()
    with ThreadPoolExecutor(len(clients)) as pool:
        results.put([one for times in pool.map(work, clients, memories) for one in times])


class Watcher(threading.Thread):
    """Samples the server's connections, and how many of them wait for another's lock."""

    def __init__(self, url):
        super().__init__()
        self.connection, self.done = psycopg.connect(url, autocommit=True), threading.Event()
        self.samples, self._busy_before = [], self._busy()

    def run(self):
        select = """SELECT COUNT(*) - 1, COUNT(*) FILTER (WHERE wait_event_type = 'Lock') FROM pg_stat_activity
                    WHERE backend_type = 'client backend'"""
        while not self.done.wait(0.2):
            self.samples.append(self.connection.execute(select).fetchone())
        self.busy_seconds = self._busy() - self._busy_before
        self.connection.close()

    def _busy(self):
        select = "SELECT active_time / 1000 FROM pg_stat_database WHERE datname = current_database()"
        return self.connection.execute(select).fetchone()[0]


class Team:
    def __init__(self, stack, options, most, *, is_whole):
        self.stack, self.seconds, self.is_whole, self.talk = stack, options.seconds, is_whole, Talk(0)
        self.cluster = stack.enter_context(Cluster(**SERVER, max_connections=200 if options.direct else 100))
        self.url = self.cluster.url if options.direct or is_whole else stack.enter_context(pooled(self.cluster))
        folder = stack.enter_context(bench.scratch(model=True))
        command, self.turns, self.medians = installed_command(folder), 0, {}
        variables = {"HARDWON_DATABASE_URL": self.url} if is_whole else {}
        self.founder = stack.enter_context(Hardwon(config.load(environ=os.environ | variables)))
        names = [f"p{number}" for number in range(-(-most // options.together) + 1)]
        projects = [make_repository(folder / name, f"https://git.example/team/{name}.git") for name in names]
        for number, project in enumerate(projects):
            fill(self.founder, project, self.talk, ITEMS * number, ITEMS * (number + 1))
        for project in () if is_whole else projects:
            self.founder.join_team(self.url, project=project)
        self.before = self.founder.stats(all_projects=True).prompts
        chosen = [projects[number // options.together] for number in range(most)] + projects[-1:]
        *self.clients, self.bystander = (Client(n, folder, one, command, variables) for n, one in enumerate(chosen))
        stores.migrate(folder / "template")
        for client in () if is_whole else (*self.clients, self.bystander):
            stores.copy_sqlite(folder / "template", client.home)
        self.started = []
        self.start([self.bystander])

    def start(self, clients):
        new = [client for client in clients if client not in self.started]
        for client in () if self.is_whole else new:
            with client.open() as memory:
                memory.join_team(self.url, project=client.project)
        for client in new:
            self.stack.callback(worker.stop, client.home)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(Client.start, new))
        self.started += new
        time.sleep(2)  # for the last worker to warm up

    def measure(self, size):
        full, light = self.clients[: min(size, FULL_CLIENTS)], self.clients[FULL_CLIENTS:size]
        self.start(full)
        context, shares = multiprocessing.get_context("spawn"), range(LIGHT_PROCESSES if light else 0)
        ready, results = context.Barrier(len(shares) + 1, timeout=600), context.Queue()
        for share in shares:
            arguments = light[share::LIGHT_PROCESSES], self.url, self.seconds, ready, results
            context.Process(target=work_lightly, args=arguments, daemon=True).start()
        ready.wait()
        (watcher := Watcher(self.cluster.url)).start()
        start, idle = time.monotonic(), self.bystander.cpu_seconds()
        with ThreadPoolExecutor(len(full)) as pool:
            times = [one for some in pool.map(lambda one: one.work(self.talk, self.seconds), full) for one in some]
        idle = (self.bystander.cpu_seconds() - idle) / (time.monotonic() - start)
        exchanges = [one for _ in shares for one in results.get(timeout=120)]
        watcher.done.set()
        watcher.join()
        self.turns += (turns := sum(self.seconds // client.pace for client in self.clients[:size]))
        self.medians[size], name = statistics.median(times), f"{size} clients{', whole store' * self.is_whole}"
        ratio = self.medians[size] / self.medians[4]
        judged = {"target": f"within twice that of 4 clients ({ratio:.2f}x)", "met": ratio <= 2} if size == 20 else {}
        bench.show(f"Prompt hook, {name}", f"{spread(times)}, of {len(times)}", **judged)
        if exchanges:
            late = f"{exchanges.count(None)} of {len(exchanges)} put off"
            bench.show("    A light client's exchange", f"{spread(list(filter(None, exchanges)))}, {late}")
        connections, waiting = zip(*watcher.samples, strict=True)
        bench.show("    The worker of a client in a quiet project", f"{idle:.1%} of a core")
        bench.show("    Server", f"{max(connections)} connections, {statistics.mean(waiting):.2f} waiting for a lock")
        bench.show("    Its time in statements", f"{watcher.busy_seconds / turns * 1000:.0f} ms a turn")

    def check(self):
        for _ in range(10):  # while the workers empty their spools, and send
            try_team(self.founder)
            if (got := self.founder.stats(all_projects=True).prompts - self.before) >= self.turns:
                break
            time.sleep(2)
        bench.show("Prompts that reached the founder", str(got), target=f"{self.turns}, as sent", met=got == self.turns)
        logs = [path.read_text() for client in self.clients if (path := Home(client.home).log).exists()]
        failures = [line for log in logs for line in log.splitlines()]
        bench.show("Hooks that gave up, and other failures", str(len(failures)), target="0", met=not failures)
        print(*(f"    {line}\n" for line in failures[:3]), sep="", end="")


def spread(times):
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20, help="for each size")
    parser.add_argument("--together", type=int, default=4, help="clients in one project")
    parser.add_argument("--direct", action="store_true", help="without PgBouncer")
    parser.add_argument("--only", choices=["shared", "whole"])
    parser.add_argument("--most", type=int, default=100, help="clients")
    options = parser.parse_args()
    for name, sizes in (("shared", (4, 20, options.most)), ("whole", (4, 20))):
        with contextlib.ExitStack() as stack:
            if options.only in (name, None):
                team = Team(stack, options, max(sizes), is_whole=name == "whole")
                for size in sorted(set(sizes)):
                    team.measure(size)
                team.check()


if __name__ == "__main__":
    main()
