import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon.capture.event_queries import EventQueries
from hardwon.core import config
from hardwon.reflection.health import check_model
from tests.support.commands import hardwon, hardwon_json, make_repository
from tests.support.llm import KEY, reply
from tests.support.loopback import DROP, HANG, Reply
from tests.support.stories import DAY, Live, everything_on_disk


@pytest.fixture
def skip_ahead(monkeypatch):
    def skip_ahead(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return skip_ahead


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_it_is_off_until_asked_for(memory, shop, model, configure):
    configure(llm=config.Config(memory.config.home).llm)
    assert memory.learn().reflected is None and model.requests == []
    assert "quickstart" in hardwon("reflect", code=1).stderr


def test_only_claims_that_hold_are_stored_and_a_session_is_sent_once(memory, shop, new_shop, model, claimed):
    other = new_shop(2)
    memory.onboard_mark_done(other.id)
    model.claims = [shop.wish(), shop.lesson(), shop.order(), shop.lesson(evidence=[])]
    preview = memory.reflect(dry_run=True)
    assert model.requests == []
    done = memory.learn().reflected
    assert (done.sessions, [one.position for one in done.rejected], done.spent) == (1, [2, 3, 4], 1000)
    assert {(one.kind, one.status) for one in claimed()} == {("preference", "active")}
    assert model.material() == preview.questions[0].material and "ssh folder" not in model.material()
    shop.story.into(memory)
    assert memory.learn().reflected.sessions == 0 and len(model.requests) == 1
    shop.story.asks("Now the invoices").into(memory)
    memory.learn()
    assert "Now the invoices" in model.material() and "Add the refund" not in model.material()


def test_hooks_running_sessions_and_excluded_projects_send_nothing(memory, project, new_shop, model, tmp_path):
    secret = make_repository(tmp_path / "secret")
    new_shop(folder=secret)
    memory.exclude(secret)
    live = Live(project)
    live.asks("Add the refund endpoint")
    assert memory.learn().reflected.waiting == 0
    live.ends()
    Live(project).starts()
    assert model.requests == []
    assert memory.learn().reflected.sessions == 1 and "migrate" not in model.material()


@pytest.mark.parametrize("change", ["exclude", "llm"])
def test_a_change_of_mind_stops_a_run(memory, project, new_shop, model, change):
    new_shop(1, elsewhere=True), new_shop(2)
    answer = model.answer
    value = {"exclude": [str(project)], "llm": "off"}[change]
    model.answer = lambda request: config.save(memory.config, change, value) or answer(request)
    assert memory.learn().reflected.sessions == len(model.requests) == 1


@pytest.mark.parametrize(
    ("failure", "cause", "billed"),
    [
        (HANG, "did not answer within 1 s", "most"),
        (DROP, "Cannot reach", "most"),
        (Reply(429, {"error": {"message": "slow down"}}), "429", 0),
        (Reply(500, {"error": {"message": f"{KEY} broke it"}}), "500", 0),
        (Reply(200, b"<html>"), "not answer in JSON", "most"),
        (reply("", '{"memories": [{"text": "CI uses node 22"}, {"te'), "not the JSON", 1000),
    ],
)
def test_a_failure_writes_nothing_shows_and_is_retried_later(
    memory, shop, model, configure, claimed, skip_ahead, failure, cause, billed
):
    configure(llm_timeout_seconds=1)
    model.script, model.claims = [failure], [shop.wish()]
    most = memory.reflect(dry_run=True).questions[0].most_tokens
    done = memory.learn().reflected
    assert cause in done.paused and (done.waiting, done.spent) == (1, most if billed == "most" else billed)
    assert cause in memory.learn().reflected.paused and (len(model.requests), claimed()) == (1, [])
    check = check_model(memory.config, memory.store)
    assert check.status == "warning" and cause in check.mend and KEY not in check.mend
    skip_ahead(6 * 3600 + 1 if cause == "429" else 61)
    assert memory.learn().reflected.sessions == len(claimed()) == 1
    assert check_model(memory.config, memory.store).status == "ok"


def test_waits_grow_obey_the_service_and_end_on_request(memory, shop, model, configure, skip_ahead):
    model.script = [Reply(500), Reply(500), Reply(429, headers={"Retry-After": 5000}), Reply(500)]
    calls = []
    for seconds in (0, 61, 61, 200, 2000):
        skip_ahead(seconds)
        memory.learn()
        calls.append(len(model.requests))
    assert calls == [1, 2, 2, 3, 3]
    assert "500" in memory.reflect(retry=True).paused
    configure(llm_model="larger")
    assert memory.learn().reflected.sessions == 1


def test_a_request_that_always_fails_does_not_hold_up_the_others(memory, new_shop, model, skip_ahead):
    new_shop(1).story.asks("Something unanswerable").into(memory), new_shop(2, elsewhere=True)
    answer = model.answer
    model.answer = lambda request: Reply(400) if "unanswerable" in json.dumps(request.body) else answer(request)
    memory.learn()
    skip_ahead(61)
    assert memory.learn().reflected.sessions == 1
    new_shop(3, elsewhere=True)
    skip_ahead(61)
    assert memory.learn().reflected.sessions == 1
    assert "no good answer yet: 1" in check_model(memory.config, memory.store).detail


def test_the_budget_is_never_overrun_and_forgetting_refunds_nothing(memory, new_shop, model, configure, skip_ahead):
    shops = [new_shop(days, elsewhere=True) for days in (1, 2, 3, 4)]
    configure(llm_daily_tokens=17_000)
    model.options = {"tokens": (1000, 4096)}
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: memory.reflect(all_projects=True), range(3)))
    assert len(model.requests) == 2 and all("llm_daily_tokens" in run.paused for run in runs)
    memory.forget(shops[0].id)
    assert memory.reflect(all_projects=True, retry=True).spent == 2 * 5096
    assert "used up" in check_model(memory.config, memory.store).detail
    skip_ahead(DAY + 1)
    assert memory.reflect(all_projects=True).sessions == 2
    configure(llm_daily_tokens=500)
    new_shop(5)
    assert "one call needs" in memory.learn().reflected.paused


def test_the_key_is_in_no_output_and_no_file_but_the_settings(memory, shop, model):
    model.script = [Reply(401, {"error": {"message": f"{KEY} is wrong"}})]
    runs = [hardwon(*command.split()) for command in ("learn", "reflect --dry-run", "reflect --json")]
    check = next(one for one in hardwon_json("doctor")["checks"] if one["name"] == "language model")
    assert "401" in check["mend"] and "401" in runs[0].stderr
    assert KEY not in json.dumps(check) + "".join(run.stdout + run.stderr for run in runs)
    assert everything_on_disk(memory.config.home).count(KEY.encode()) == 1


@pytest.mark.parametrize("hangs", [False, True])
def test_the_worker_reflects_and_carries_on_meanwhile(memory, project, new_shop, model, claimed, monkeypatch, hangs):
    shop, _ = new_shop(5), new_shop(1, elsewhere=True)  # the second can wait for more prompts
    monkeypatch.setenv("HARDWON_WORKER", "on")
    model.script, model.claims = [HANG] if hangs else [], [shop.wish()]
    hardwon("worker", "start")
    try:
        until(lambda: model.requests)
        Live(project).asks("Add the invoices")
        until(lambda: EventQueries(memory.store).totals(None)["prompts"] == 3)  # looking does not empty the spool
        until(lambda: hangs or claimed())
        assert len(model.requests) == 1
    finally:
        hardwon("worker", "stop")
