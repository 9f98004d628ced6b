"""A PostgreSQL server of a test's own, to stop, crash or freeze. Tests take the `cluster` fixture.

with Cluster(password="s3cret") as cluster:  # started on entry, removed on exit
    with cluster.frozen():
        ...  # connections hang, as on a dead network
    cluster.restart()
"""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support import outside

VARIABLE = "HARDWON_TEST_POSTGRES_PROGRAMS"


class Cluster:
    def __init__(self, password=None, **settings):
        self.programs = Path(outside.setting(VARIABLE, "the folder with PostgreSQL's initdb and postgres"))
        self.password = password
        self.settings = {"listen_addresses": "", "fsync": "off", "shared_buffers": "16MB", **settings}
        self._server = None
        self._frozen = []
        self.as_owner = {"cwd": "/", "env": {"LANG": "C.UTF-8"}, "stdin": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            import pwd  # which Windows lacks

            nobody = pwd.getpwnam("nobody")
            self.as_owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="hardwon-pg.", dir="/tmp"))  # a socket's path has to be short
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    @property
    def url(self):
        return self.url_with(self.password)

    def url_with(self, password):
        login = "postgres" if password is None else f"postgres:{quote(password, safe='')}"
        return f"postgresql://{login}@/postgres?host={self.folder}"

    def start(self):
        """Returns once the server takes queries."""
        assert not self._server, "already running"
        options = [f"--{name}={value}" for name, value in self.settings.items()]
        command = [self.programs / "postgres", "-D", self.folder / "data", "-k", self.folder, *options]
        with (self.folder / "log").open("ab") as log:
            self._server = subprocess.Popen(command, stdout=log, stderr=log, **self.as_owner)
        deadline = time.monotonic() + 60
        while not self._is_ready():
            if self._server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("PostgreSQL did not start:\n" + (self.folder / "log").read_text())
            time.sleep(0.02)

    def stop(self):
        """An orderly shutdown, which drops the clients."""
        self._end(signal.SIGINT)

    def crash(self):
        """No checkpoint, so the next start recovers from the WAL."""
        self._end(signal.SIGQUIT)

    def restart(self):
        self.stop()
        self.start()

    def freeze(self):
        """Connections, open and new, get no answer until `thaw`."""
        os.kill(self._server.pid, signal.SIGSTOP)  # first, so that it has no further children
        self._frozen = [self._server.pid, *_children(self._server.pid)]
        _send(self._frozen, signal.SIGSTOP)

    def thaw(self):
        _send(reversed(self._frozen), signal.SIGCONT)
        self._frozen = []

    @contextlib.contextmanager
    def frozen(self):
        self.freeze()
        try:
            yield
        finally:
            self.thaw()

    def _create(self):
        options = ["--username=postgres", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync", "--auth=trust"]
        if self.password is not None:
            (self.folder / "password").write_text(self.password)
            (self.folder / "password").chmod(0o644)  # the folder is private
            options += ["--auth=scram-sha-256", f"--pwfile={self.folder / 'password'}"]
        os.chown(self.folder, self.as_owner.get("user", -1), -1)
        command = [self.programs / "initdb", "--pgdata", self.folder / "data", *options]
        done = subprocess.run(command, capture_output=True, text=True, **self.as_owner)
        if done.returncode:
            raise RuntimeError("initdb failed:\n" + done.stderr)

    def _is_ready(self):
        try:
            lines = (self.folder / "data" / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return False
        return len(lines) >= 8 and lines[0] == str(self._server.pid) and lines[7].strip() == "ready"

    def _end(self, how):
        self.thaw()
        if self._server:
            self._server.send_signal(how)
            self._server.wait(60)
            self._server = None


def _children(parent):
    """Each of the server's processes leads a group of its own, so there is no group to signal."""
    table = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, text=True, check=True)
    return [int(pid) for pid, ppid in map(str.split, table.stdout.splitlines()) if int(ppid) == parent]


def _send(processes, number):
    for pid in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


@contextlib.contextmanager
def pooled(cluster, size=10):
    """The URL of a PgBouncer in transaction mode, which has `size` connections to the cluster."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/bin")
    if not program:
        pytest.skip("pgbouncer is not installed")
    (folder := cluster.folder / "pooler").mkdir()
    os.chown(folder, cluster.as_owner.get("user", -1), -1)
    (folder / "settings.ini").write_text(
        f"""[databases]
* = host={cluster.folder} user=postgres
[pgbouncer]
unix_socket_dir = {folder}
listen_port = 5432
auth_type = any
pool_mode = transaction
default_pool_size = {size}
max_client_conn = 500
server_round_robin = 1
logfile = {folder}/log
"""
    )
    (folder / "settings.ini").chmod(0o644)
    pooler = subprocess.Popen([program, "-q", folder / "settings.ini"], **cluster.as_owner)
    try:
        while not (folder / ".s.PGSQL.5432").exists():
            assert pooler.poll() is None, "PgBouncer did not start"
            time.sleep(0.02)
        yield f"postgresql://postgres@/postgres?host={folder}"
    finally:
        pooler.kill()
        pooler.wait()
        shutil.rmtree(folder)
