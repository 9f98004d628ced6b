"""`hardwon-hook AGENT`: passes the payload on stdin to the worker, or handles it here when there is none.

This runs on every tool call, on its own under `python -I -S`, so until it has to fall back it imports nothing but
`_socket`. Whatever happens, it exits 0 and writes nothing to stderr.

A request is its length, then NUL-separated fields: this file's path, the agent, the time, NAME=value for each
forwarded variable, an empty field, and the payload. The worker answers `+` at once, then the hook's output and a NUL.
"""

import sys
import time

if sys.platform == "win32":
    import os as system

    def environment() -> dict[bytes, bytes]:
        return {system.fsencode(name): system.fsencode(value) for name, value in system.environ.items()}
else:
    import posix as system

    def environment() -> dict[bytes, bytes]:
        return system.environ


ACCEPT_SECONDS = 0.5  # if the worker has not taken the request by then, the hook handles it
ANSWER_SECONDS = 2.5
BYTES_A_SECOND = 2e6  # a very large payload gets longer, because it must be redacted before it is safe on disk
COMMAND = "a command"  # in place of an agent
_PLUGINS = ("opencode", "pi", "cline", "gptme")  # they tell the user when the answer is no JSON
_CANNOT_RUN = b"Hardwon cannot run, so your gates do not hold. Install it again, and run `hardwon doctor`."
FORWARDED = (
    b"HARDWON_",
    b"CLAUDE_PROJECT_DIR",
    b"CLAUDE_CODE_ENTRYPOINT",
    b"GEMINI_PROJECT_DIR",
    b"CLAUDE_CODE_EXECPATH",
    b"CODEX_THREAD_ID",
    b"GEMINI_CLI=",
    b"OPENCODE=",
    b"CURSOR_AGENT=",
    b"COPILOT_AGENT_SESSION_ID=",
    b"COPILOT_HOME=",
    b"QWEN_CODE=",
    *b"CLAUDE_CODE_SESSION_ID= QWEN_CODE_SESSION_ID= PI_SESSION_ID= CLINE_CONNECTOR_CLI_LAUNCH=".split(),
    *b"TERM=dumb NO_COLOR=1 GIT_TERMINAL_PROMPT=0 GIT_SEQUENCE_EDITOR=true VISUAL=true GIT_PAGER=cat".split(),
    b"KIMI_CODE_HOME=",
    b"CLINE_DIR=",
    b"CLINE_DATA_DIR=",
    b"CLINE_SESSION_DATA_DIR=",
)


def socket_folder(home: str) -> str:
    """A socket's path may be only about 100 bytes long, so a long home gets a private folder elsewhere."""
    if sys.platform == "win32" or len(home.encode("utf-8", "replace")) < 85:
        return home + "/run"
    import zlib

    return f"/tmp/hardwon-{system.getuid()}-{zlib.crc32(home.encode('utf-8', 'replace')):08x}"


def ask_worker(home: str, agent: str, payload: bytes, now: float) -> bytes | None:
    """The hook's output, or None if this process must handle the payload. Raises OSError if no worker answers."""
    folder = socket_folder(home)
    variables = [pair for pair in map(b"=".join, environment().items()) if pair.startswith(FORWARDED)]
    start = f"{__file__}\0{agent}\0{now!r}".encode("utf-8", "surrogateescape")
    request = b"\0".join([start, *variables, b"", payload])
    if sys.platform == "win32":
        from hardwon.worker.loopback import connect

        connection = connect(folder + "/worker", ACCEPT_SECONDS)
    else:
        import _socket

        if system.stat(folder).st_uid != system.getuid():
            return None
        connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        connection.settimeout(ACCEPT_SECONDS)
        connection.connect((folder + "/worker").encode("utf-8", "surrogateescape"))
    try:
        connection.sendall(len(request).to_bytes(8, "big") + request)
        if connection.recv(1) != b"+":
            return None
        connection.settimeout(ANSWER_SECONDS + len(payload) / BYTES_A_SECOND)
        answer = b""
        while not answer.endswith(b"\0"):
            if not (chunk := connection.recv(65536)):
                return None
            answer += chunk
        return answer[:-1]
    finally:
        connection.close()


def answer(agent: str, payload: bytes) -> bytes:
    environ = environment()
    if b"HARDWON_MODEL_CALL" in environ:  # an agent that Hardwon is asking as a model may run hooks all the same
        return b""
    trouble: OSError | None = None
    now = time.time()  # one time for both tries, so that an event without an id is still stored once
    home = environ.get(b"HARDWON_HOME", b"").decode("utf-8", "surrogateescape").rstrip("/")
    if not (home[1:3] == ":\\" if sys.platform == "win32" else home.startswith("/")):  # run without the launcher
        _reach_package()
        from hardwon.core.config import find_home

        home = str(find_home())
    # In a pause, a session's start still tells the user, and an agent's `hardwon` command is still noted.
    is_paused = system.access(home + "/paused", system.F_OK)
    if is_paused and b'"SessionStart"' not in payload and b"hardwon" not in payload.lower():
        return b""
    if environ.get(b"HARDWON_WORKER") != b"off":
        try:
            if (output := ask_worker(home, agent, payload, now)) is not None:
                return output
        except OSError as error:
            trouble = error
    _reach_package()
    import gc

    gc.set_threshold(100_000)  # what an import makes is kept, and the process ends with the hook
    from hardwon.hook.fallback import handle_here

    return handle_here(agent, payload, now, trouble, len(payload) / BYTES_A_SECOND)


def adopt_home(program: str) -> None:
    """For a launcher that is a copy of one of our programs, in the home's `bin` beside the other."""
    import os

    folder = os.path.dirname(os.path.abspath(program))
    if not os.environ.get("HARDWON_HOME") and os.path.exists(os.path.join(folder, "hardwon-mcp.exe")):
        os.environ["HARDWON_HOME"] = os.path.dirname(folder)


def _reach_package() -> None:
    if sys.flags.no_site and "hardwon" not in sys.modules:
        import os
        import site

        site.main()
        sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))


def main() -> None:
    try:
        # cmd passes on `C:/Users/"Zoe Doe"/...` as it is, and pip's launcher takes its name to end at the first space.
        _, cut, arguments = " ".join(sys.argv[1:]).rpartition("/hardwon-hook.exe ")
        if cut:
            sys.argv[1:] = arguments.split()
        if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
            print("usage: hardwon-hook AGENT < payload.json\nAgents run this command; `hardwon setup` tells them to.")
            return
        agent, payload = sys.argv[1], sys.stdin.buffer.read()
        output = b""
        try:
            if not sys.flags.no_site:  # the launcher script has named the home already
                adopt_home(sys.argv[0])
            output = answer(agent, payload)
        except Exception:
            if agent in _PLUGINS:
                output = _CANNOT_RUN
            elif agent in ("claude-code", "codex", "gemini", "qwen", "droid") and b'"SessionStart"' in payload:
                output = b'{"systemMessage": "%s"}' % _CANNOT_RUN
        finally:  # Cursor, which also runs Claude Code's hooks, can take silence for a refusal
            sys.stdout.buffer.write(output or (b"{}" if agent == "cursor" or b'"cursor_version"' in payload else b""))
            sys.stdout.flush()
    except BaseException:  # a broken install, a closed pipe, an interrupt: the agent carries on
        pass
    system._exit(0)  # the interpreter's own shutdown takes longer than the hook


if __name__ == "__main__":
    main()
