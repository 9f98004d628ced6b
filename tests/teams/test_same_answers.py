import pytest

import hardwon
from tests.support import outside

pytestmark = pytest.mark.full


def test_the_real_logs_give_the_same_memories_and_hits_on_both_databases(real_logs, postgres_url, home, monkeypatch):
    monkeypatch.setenv("HARDWON_EMBEDDINGS", "local")
    monkeypatch.setenv("HARDWON_EMBEDDINGS_MODEL", outside.setting("HARDWON_TEST_MODEL", "the model's folder"))
    answers = []
    for name, url in (("sqlite", ""), ("postgres", postgres_url)):
        monkeypatch.setenv("HARDWON_DATABASE_URL", url)
        with hardwon.open(home / name) as memory:
            memory.import_logs([real_logs / "claude-code", real_logs / "codex"])
            memory.learn()
            memories = {(one.id, one.status, one.text) for one in memory.list(all_projects=True, limit=10_000)}
            titles = sorted(one.title for one in memory.sessions(all_projects=True, limit=1000) if one.title)[::4]
            hits = {(title, hit.id) for title in titles for hit in memory.search(title, all_projects=True, limit=10)}
            answers.append((memories, hits))
    (memories, hits), (same_memories, same_hits) = answers

    assert len(memories) > 50 and memories == same_memories
    assert len(hits) > 300 and len(hits & same_hits) >= 0.8 * len(hits)
