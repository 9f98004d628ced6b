"""CPU time that it takes to embed a first history.

The Claude Code and Codex logs are imported and learned from, and the worker's job is then run until nothing waits.
Counted are the job and the process that it starts, with its loading of the model.
"""

import hardwon
from benchmarks import bench
from hardwon.index.queries import PassageQueries
from hardwon.recall import jobs
from hardwon.runtime.job import JobContext

SESSIONS, TARGET = 160, 60


def main():
    with bench.scratch(model=True) as folder, hardwon.open() as memory:
        logs = bench.real_logs(folder)
        sessions = memory.import_logs([logs / "claude-code", logs / "codex"]).sessions
        memory.study()
        worker = JobContext(memory)
        worker.model, start = memory.embedder().model, bench.cpu_seconds()
        jobs.EMBED.run(worker)
        seconds, (done, wanted) = bench.cpu_seconds() - start, PassageQueries(memory.store).coverage(worker.model, None)
    assert done == wanted
    scaled = seconds * SESSIONS / sessions
    result = f"{seconds:.0f} s of CPU for {done:,} passages of {sessions} sessions: {scaled:.0f} s for {SESSIONS}"
    bench.show("Embedding a first history", result, target=f"{TARGET} s", met=scaled <= TARGET)


if __name__ == "__main__":
    main()
