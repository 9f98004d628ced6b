"""Speed of the default embedding model over 200 bug reports, in CPU time on one thread.

    python -m benchmarks.embeddings [MODEL_FOLDER]...

Each further model is timed too, and its vectors are compared with the default's.
"""

import json
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

from benchmarks import bench
from hardwon.core import config
from hardwon.providers.embeddings import open_embedder


def timed(step, argument):
    start = time.thread_time()
    return step(argument), time.thread_time() - start


def measure(settings, texts):
    embedder, seconds = timed(open_embedder, settings)
    bench.show(f"Loading {embedder.model}", f"{seconds * 1000:.0f} ms")
    for words in (12, 1000):
        queries = [" ".join((text.split() * words)[:words]) for text in texts[:50]]
        median = statistics.median(timed(embedder.embed_query, query)[1] for query in queries)
        bench.show(f"A query of {words} words", f"{median * 1000:.1f} ms")
    vectors, seconds = timed(embedder.embed, texts)
    bench.show("Texts a second", f"{len(texts) / seconds:.0f}")
    return vectors


def main():
    lines = (bench.DATA / "hadoop_duplicate_bugs.jsonl").read_text("utf-8").split("\n")
    texts, others = [json.loads(line)["text"] for line in lines[:200]], [Path(one).resolve() for one in sys.argv[1:]]
    with bench.scratch(model=True):
        settings = config.load()
        default = measure(settings, texts)
        for folder in others:
            cosines = (default * measure(replace(settings, embeddings_model=str(folder)), texts)).sum(axis=1)
            bench.show("Cosine with the default's vectors", f"mean {cosines.mean():.3f}, lowest {cosines.min():.3f}")


if __name__ == "__main__":
    main()
