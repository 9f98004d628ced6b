from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hardwon
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.home import Home
from hardwon.index.queries import BLOCK_SIZE
from hardwon.text.terms import terms
from tests.support.stories import Story, everything_on_disk

FINDS = {
    "Install dependencies with pnpm": ["how do I install dependencies?", "installing a dependency", "PNPM"],
    "Refresh logic lives in src/auth_token.py": ["token", "auth_token.py", "authToken", "src/auth_token.py"],
    "getUserProfile is cached": ["user profile", "get_user_profile"],
    "数据库迁移必须先备份": ["迁移", "如何备份数据库"],
    "認証トークンは毎日更新する": ["トークン"],
    "Never pass --no-verify to git": ["--no-verify", '"no-verify', "git AND NOT (verify*"],
    "Le café est réservé": ["cafe reserve"],
    "Пароли хранятся в хранилище": ["пароли"],
    "The upgrade broke sorting": ["what breaks"],
}


def texts(hits):
    return [hit.text for hit in hits]


def test_questions_identifiers_paths_and_other_scripts(memory, project):
    for text in FINDS:
        memory.remember(text)
    found = {query: texts(memory.search(query))[:1] for queries in FINDS.values() for query in queries}
    assert found == {query: [text] for text, queries in FINDS.items() for query in queries}
    assert memory.search("zeppelin") == memory.search("the of ?!") == []


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.text(st.characters()))
def test_any_text_splits_into_terms(text):
    assert terms(f"{text} zeppelin").endswith(terms("zeppelin"))


def test_deep_in_a_long_text_and_in_a_tools_output(memory, project):
    filler = " ".join(f"Sentence {number} is routine." for number in range(600))
    story = Story(project).says(f"{filler} The culprit was a stale lockfile. {filler}")
    story.runs("make", "\n".join([*filler.split(". "), "warning: quota nearly exhausted", "done"])).into(memory)
    [reply], [call] = memory.search("stale lockfile"), memory.search("quota exhausted")
    assert "stale lockfile" in reply.text and len(reply.text) < 1400
    assert call.text == "$ make\nwarning: quota nearly exhausted"


def test_filters(memory, project):
    old = Story(project, days_ago=40).asks("refund rounding").says("refund is fixed").into(memory)
    Story(project).asks("refund emails").runs("make refund", "no rule", failed=True).into(memory)
    memory.remember("A refund needs approval", kind="decision"), memory.remember("A refund takes a week")
    assert texts(memory.search("refund", kind="decision")) == ["A refund needs approval"]
    assert {hit.kind for hit in memory.search("refund", kind=["prompt", "failure"])} == {"prompt", "tool"}
    assert {hit.session for hit in memory.search("refund", session=old.id[:8])} == {old.id}
    assert {hit.session for hit in memory.search("refund", until="30d")} == {old.id}
    assert old.id not in {hit.session for hit in memory.search("refund", since="last week")}
    assert (len(memory.search("refund", agent="claude-code")), memory.search("refund", agent="codex")) == (3, [])
    assert len(memory.search("refund", limit=2)) == 2
    for bad in ({"kind": "poem"}, {"agent": "clippy"}, {"since": "whenever"}, {"limit": 0}):
        with pytest.raises(InvalidInput):
            memory.search("refund", **bad)
    with pytest.raises(NotFound):
        memory.search("refund", session="nope")


def test_time_words_count(memory, project):
    stories = {
        days: Story(project, days_ago=days).asks(f"flaky deploy number {days}").into(memory) for days in (1, 100, 200)
    }
    month = datetime.fromtimestamp(stories[100].at).strftime("%B")
    first = memory.search(f"flaky deploy in {month}")[0]
    assert (first.session, "time" in first.paths) == (stories[100].id, True)
    assert [hit.session for hit in memory.search("in the past 3 days")] == [stories[1].id]


def test_a_month_means_the_last_one_in_a_history_that_has_ended(memory, project):
    stories = [Story(project, days_ago=days).asks(f"flaky deploy number {days}").into(memory) for days in (900, 800)]
    month = datetime.fromtimestamp(stories[0].at).strftime("%B")
    assert memory.search(f"flaky deploy in {month}")[0].session == stories[0].id


def test_retired_memories_never_come_back_even_to_a_warm_index(memory, project):
    ids = [memory.remember(f"The cache {verb}").id for verb in ("expires hourly", "lives in Redis", "is optional")]
    assert len(memory.search("cache")) == 3
    with hardwon.open() as other:
        new = other.correct(ids[0], "The cache expires daily")
        other.archive(ids[1]), other.forget(ids[2])
    assert [hit.id for hit in memory.search("cache")] == [new.id]
    assert memory.show(ids[0]).superseded_by == new.id
    assert [one.id for one in memory.list(status="archived")] == [ids[1]]


def test_near_duplicates_collapse(memory, project):
    for days in range(1, 40):
        Story(project, days_ago=days).asks(
            "Please update the changelog!" if days % 2 else "update the changelog"
        ).save()
    Story(project).asks("the changelog has a typo in its heading").save()
    memory.import_logs(["~/logs"])
    assert len(memory.search("update changelog", limit=5)) == 2


def test_the_graph_finds_what_shares_no_word_with_the_query(memory, project):
    Story(project).asks("checkout is slow, see ledger_sync.py").into(memory)
    linked = Story(project).edits("billing/ledger_sync.py").into(memory)
    Story(project).asks("something else about about.md").into(memory)
    asked, edit = memory.search("slow checkout")
    assert (edit.session, edit.paths) == (linked.id, ("graph",))
    [related] = memory.related(asked.id)
    assert (related.id, related.via) == (edit.id, ("file:ledger_sync.py",))


def test_timeline_and_history(memory, project):
    story = Story(project).asks("round the totals to cents").says("Shall I?").asks("yes")
    story.edits("src/cart.py", "x", "y\nz").edits("src/cart.py").edits("other/cart.py").says(
        "Totals are rounded."
    ).into(memory)
    note = memory.remember("cart.py must stay free of floats")
    events = memory.timeline(memory.show(story.id).events[2].id, before=1, after=1)
    assert [event.text for event in events] == ["Shall I?", "yes", "src/cart.py"]
    history = memory.history(project / "src" / "cart.py")
    [change] = history.changes
    assert (change.edits, change.lines_added, change.lines_removed) == (2, 3, 2)
    assert (change.request, change.outcome) == ("round the totals to cents", "Totals are rounded.")
    assert [one.id for one in history.memories] == [note.id]
    assert {change.path for change in memory.history("cart.py").changes} == {"src/cart.py", "other/cart.py"}


def test_the_index_cache_is_used_and_can_be_lost(memory, project, home):
    first = memory.remember("The first zeppelin")
    memory.store.execute("UPDATE counters SET value = :value WHERE name = 'passages'", value=2 * BLOCK_SIZE)
    second = memory.remember("A second zeppelin flies")
    for _ in range(2):
        with hardwon.open() as fresh:
            assert {hit.id for hit in fresh.search("zeppelin")} == {first.id, second.id}
        cached = list(Home(home / "hardwon").index.iterdir())
        assert cached
        for path in cached:
            path.write_bytes(path.read_bytes()[:500])


def test_without_a_model_it_says_so(memory, project):
    memory.remember("Something")
    assert "by words, not by meaning" in memory.search("something").degraded
    assert memory.stats().embeddings.degraded == memory.learn().degraded is not None


def test_meaning_finds_what_words_do_not(model, memory, project):
    wanted = memory.remember("Customers get their money back within five days")
    memory.remember("The linter runs before each commit")
    hits = memory.search("how quick are refunds?")
    assert [(hit.id, hit.paths) for hit in hits] == [(wanted.id, ("vector",))]
    assert hits.degraded is None


def test_backfill_resumes_and_a_new_model_embeds_again(model, memory, project):
    Story(project).asks("money back for customers").says("Done.").runs("ls").into(memory)
    assert memory.stats().embeddings.embedded == 0
    total = memory.learn().embedded
    assert total == memory.stats().embeddings.total == memory.stats().embeddings.embedded >= 2
    assert memory.learn().embedded == 0
    for table in ("passages", "vectors"):
        memory.store.execute(f"UPDATE {table} SET model = 'another' WHERE model <> ''")
    with hardwon.open() as fresh:
        assert fresh.search("refund", kind="prompt") == []
        assert fresh.learn().embedded > 0
        assert fresh.search("refund", kind="prompt")[0].paths == ("vector",)


RETRIES = (
    "The payment gateway client retries failed requests with exponential backoff, jitter and a circuit breaker, logs "
    "each attempt to the audit table, alerts the on-call engineer and gives up after 3 attempts in staging"
)


@pytest.mark.parametrize(
    ("one", "other", "hits"),
    [
        ("Use tabs in Makefiles", "Don't use tabs in Makefiles", 2),
        ("Use yarn instead of npm", "Use npm instead of yarn", 2),
        (RETRIES, RETRIES.replace("3", "5"), 2),
        (RETRIES, RETRIES.replace("staging", "production"), 2),
        (RETRIES, RETRIES.replace("alerts", "never alerts"), 2),
        (RETRIES, RETRIES.replace("alerts", "also alerts") + ".", 1),
        ("We use tabs in Makefiles", "In Makefiles, use tabs!", 1),
    ],
)
def test_memories_collapse_only_if_they_say_the_same(memory, project, one, other, hits):
    memory.remember(one)
    memory.remember(other)
    assert len(memory.search(one)) == hits


def test_runs_of_one_command_that_printed_different_things_are_all_found(memory, project):
    for output in ("quokka timed out", "quokka is missing a column", "quokka timed out"):
        Story(project).runs("make check", output).into(memory)
    printed = sorted(hit.text.splitlines()[1] for hit in memory.search("quokka"))
    assert printed == ["quokka is missing a column", "quokka timed out"]


def test_searching_for_what_was_forgotten_does_not_write_it_down_again(memory, project, home):
    memory.forget(memory.remember("the zanzibar cluster is slow").id)
    assert memory.search("zanzibar") == []
    assert b"zanzibar" not in everything_on_disk(home / "hardwon")


def test_an_english_model_adds_no_hits_to_a_chinese_query(model, memory, project):
    cache = memory.remember("缓存过期时间设置为五分钟")
    memory.remember("用户登录失败时要记录日志")
    memory.learn()
    assert [hit.id for hit in memory.search("缓存")] == [cache.id]
    assert memory.search("天气") == []
