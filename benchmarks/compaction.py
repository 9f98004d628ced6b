"""What Hardwon does to real shell outputs unasked: which it replaces, the bytes saved and the failure lines kept.

    python -m benchmarks.compaction [FOLDER...]

Without folders it reads the real logs and every project history. A folder holds logs as `AGENT/**/FILE`.
The definitions of a check and of a failure line are this file's own, and share no code with the product.
"""

import re
import sys
import tarfile
import time
from collections import Counter
from pathlib import Path

from benchmarks import bench
from benchmarks.importing import timed
from hardwon import agents
from hardwon.agents.logfile import LogFile
from hardwon.core.model import Event
from hardwon.outputs import unasked
from hardwon.text.plain import clean

LARGE = 4096
CHECK = re.compile(
    r"\b(?:pytest|jest|vitest|tsc|eslint|biome|golangci-lint|mypy|ruff|xcodebuild|go (?:test|build|vet)"
    r"|cargo (?:\+\w+ )?(?:insta )?(?:test|nextest|build|clippy|check)"
    r"|(?:pip3?|npm|pnpm|yarn|bun|brew) (?:install|ci|add)"
    r"|(?:npm|pnpm|yarn|bun|mise|make)(?: -\S+| @\S+)*(?: run)? (?:test|build|lint|check|compile|typecheck))\b"
)
# A line with one of these words, or a compiler's `file:line:column:`, unless it is a pass or quoted source.
FAILURE = re.compile(r"\b(?:FAIL|FAILED|fail(?:ed|ing)?|error|ERROR|panic|fatal)\b|Error\b|[✗✖×] |^\S+:\d+:\d+: ")
NO_FAILURE = re.compile(r"✔|✓|\bPASS\b|=== RUN|\b0 (?:fail|error)|^[\d\s>]*[|│]|^\(pass\)|\.\.\. ok$")


def shell_calls(folders):
    seen = set()
    for agent, reader in agents.log_formats().items():
        for path in sorted(path for folder in folders for path in (folder / agent).rglob("*.json*")):
            log = LogFile(path)
            if "synthetic" not in path.parts and reader.recognises(log):
                events = {item.key: item.call for item in reader.read(log) if isinstance(item, Event) and item.call}
                yield from (call for key, call in events.items() if key not in seen and call.action == "shell")
                seen.update(events)


def failure_lines(text):
    lines = (line.strip() for line in text.split("\n"))
    return list(dict.fromkeys(line for line in lines if FAILURE.search(line) and not NO_FAILURE.search(line)))


def head_and_tail(text, size):
    data = text.encode()
    return text if size >= len(data) else (data[: size // 2] + b"\n" + data[-(size // 2) :]).decode("utf-8", "ignore")


def tally(counts, output, short, facts):
    ends = head_and_tail(output, len(short.encode()))
    counts.update(outputs=1, before=len(output.encode()), after=len(short.encode()), facts=len(facts))
    counts.update(kept=sum(fact in short for fact in facts), ends=sum(fact in ends for fact in facts))


def saved(counts):
    return 1 - counts["after"] / max(counts["before"], 1)


def show(measure, counts, **target):
    facts = max(counts["facts"], 1)
    bench.show(
        f"{measure} ({counts['outputs']})",
        f"{saved(counts):.1%} of bytes saved, {counts['kept'] / facts:.1%} of {counts['facts']} failure lines kept",
        f"head and tail at the same size keeps {counts['ends'] / facts:.1%}",
        **target,
    )


def real_outputs(folders):
    replaced, checks, everything, strangers = Counter(), Counter(), Counter(), []
    for call in shell_calls(folders):
        output = clean(call.output)
        made = unasked.shortened("e" + "0" * 15, call, output)
        short, facts = made.digest or output, failure_lines(output)
        is_check = CHECK.search(re.sub(r"(?s)<<.*|'[^']*'|\"[^\"]*\"", "", call.subject))
        tally(everything, output, short, [])
        if made.digest:
            tally(replaced, output, short, facts)
        if is_check and len(output.encode()) > LARGE:
            tally(checks, output, short, facts)
        if (made.digest or made.reference) and not is_check:
            strangers.append(call.subject)
    met = saved(replaced) >= 0.75 and replaced["kept"] >= 0.99 * replaced["facts"]
    show("Replaced outputs", replaced, target="75% saved, 99% kept", met=met)
    show("Outputs over 4 KB of a line with a check in it, replaced or not", checks)
    bench.show(f"All shell output ({everything['outputs']})", f"{saved(everything):.1%} of bytes saved")
    bench.show("Replaced or aged, and no test, build, lint or install", str(len(strangers)), "", "0", not strangers)
    for command, times in Counter(strangers).most_common():
        print(f"    {times} × {command[:150]!r}")


def gigabyte():
    script = """
import sys
for block in range(1100):
    words = "from the edge node to the web tier, with a warm start and no retries"
    print("\\n".join([f"12:00:{n % 60} INFO request {block * 7919 + n:x} {words}" for n in range(10_000)]))
    if block == 550:
        print("ledger.c:41:7: error: the one failure")
"""
    start = time.perf_counter()
    timed(bench.BIN / "hardwon", "run", "--", "true")
    bench.show("`hardwon run -- true`", f"{(time.perf_counter() - start) * 1000:.0f} ms")
    seconds, megabytes, printed, _ = timed(bench.BIN / "hardwon", "run", "--", sys.executable, "-c", script)
    found = b"the one failure" in printed
    result = f"{seconds:.0f} s, {megabytes:.0f} MB, a digest of {len(printed)} bytes; failure kept: {found}"
    bench.show(f"`hardwon run` on {printed.decode().partition(']')[0].rpartition(', ')[2]}", result)


def main(folders=()):
    if folders:
        real_outputs([Path(folder) for folder in folders])
        return
    with bench.scratch():
        gigabyte()  # first, since a child's peak memory counts its parent's
    with bench.scratch() as folder:
        with tarfile.open(bench.DATA / "histories.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        real_outputs([bench.real_logs(folder), *(folder / "histories").iterdir()])


if __name__ == "__main__":
    main(sys.argv[1:])
