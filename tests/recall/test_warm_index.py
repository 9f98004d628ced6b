"""What makes a large index quick must not change what is found."""

import time

import numpy as np
import pytest

from hardwon.index import bm25, ranking
from hardwon.index import index as module
from hardwon.index.blocks import text_block, vector_block
from hardwon.index.index import Index, LocalVectors
from hardwon.index.queries import BLOCK_SIZE, PassageQueries
from hardwon.index.text_view import TextView
from hardwon.recall.prompting import searcher
from hardwon.recall.search import Filters
from hardwon.runtime.runtime import Runtime
from hardwon.text.terms import term_set
from tests.support.stories import Story


def test_a_prompt_waits_for_the_index_only_when_something_for_it_is_new(memory, project, monkeypatch):
    monkeypatch.setattr(module, "_QUICK_TO_LOAD", 0)
    Story(project).asks("Round the invoices").into(memory)
    index = Index(memory.store, memory.config.home)
    index.warm("")
    warmed = index.current()[0]
    Story(project, session="running").asks("Restyle the banner").into(memory)
    number, running = memory.store.tuples("SELECT MIN(project), MAX(session) FROM passages")[0]
    assert index.for_prompt("", number, [running])[0] is warmed
    assert index.for_prompt("", number, [])[0].last > warmed.last
    index.warm("")
    last = index.current()[0].last
    memory.remember("Prices are whole cents", project=project)
    assert index.for_prompt("", number, [running])[0].last > last
    index.release()
    assert index.for_prompt("", number, [running])[0].last > last


def test_a_prompt_is_told_nothing_that_has_moved_to_another_project_since(memory, project, monkeypatch):
    monkeypatch.setattr(module, "_QUICK_TO_LOAD", 0)
    Story(project).asks("Round the invoices").into(memory)
    number, session = memory.store.tuples("SELECT project, session FROM passages")[0]
    search = searcher(Runtime(memory.config))
    search.index.warm("")
    filters = Filters(number, is_for_prompt=True)
    assert search.find("round invoices", filters, 5, time.time()).found
    with memory.store.transaction():
        PassageQueries(memory.store).move_session(session, number + 1)
    assert not search.find("round invoices", filters, 5, time.time()).found
    search.store.close()


@pytest.mark.parametrize("share", [0.3, 1])
def test_signs_choose_the_vectors_that_differ_least_within_the_mask(monkeypatch, share):
    monkeypatch.setattr(module, "_EXACT_SCAN_LIMIT", 100)
    random = np.random.default_rng(0)
    values, query = random.integers(-127, 127, (2 * BLOCK_SIZE, 64), np.int8), random.standard_normal(64, np.float32)
    rows = [(seq, values[seq].tobytes()) for seq in range(len(values))]
    vectors = LocalVectors([vector_block(rows[:BLOCK_SIZE:2]), vector_block(rows[BLOCK_SIZE::2])])
    distance = ((values > 0) != (query > 0)).sum(axis=1)
    mask = distance >= np.quantile(distance, 1 - share)  # so that a sample of all of them misleads
    inside = mask & (np.arange(len(mask)) % 2 == 0)
    wanted = np.flatnonzero(inside & (distance <= np.sort(distance[inside])[99]))[:400]
    assert sorted(vectors.nearest(query, mask, 400)) == wanted.tolist()


def test_the_highest_hash_is_a_term_like_any_other():
    view = TextView([text_block([(3, 1, 1, 2, 0.0, b"\xff\xff\xff\xff\x00\x00\x00\x00", b"")])])
    assert [seqs.tolist() for seqs, _ in view.postings([2**32 - 1, 0, 7], view.role > 0)] == [[3], [3], []]


@pytest.mark.parametrize("share", [0.01, 0.6, 1.0])
def test_a_sample_of_the_scores_loses_none_of_the_best(share):
    random = np.random.default_rng(3)
    scores, mask = random.integers(0, 40, 20_000).astype(np.float32), random.random(20_000) < share
    wanted = sorted(np.flatnonzero(mask & (scores > 0)).tolist(), key=lambda seq: (-scores[seq], -seq))
    assert ranking._top(scores, 200, mask).tolist() == wanted[:200]


def test_a_common_word_is_scored_anew_when_the_index_is_warmed(memory, project, monkeypatch):
    monkeypatch.setattr(bm25, "_COMMON", 0)
    Story(project).asks("Round the invoices").into(memory)
    index, [term] = Index(memory.store, memory.config.home), term_set("invoices")
    view = index.current()[0]
    bm25.word_scores(view, view.scope(None), [term])
    Story(project, session="later").asks("Print the invoices").into(memory)
    index.warm("")
    assert index.current()[0].scope(None).words[term].conversations == 2
