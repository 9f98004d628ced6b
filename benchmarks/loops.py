"""The loop notice, packets and the drift warning, on the three whole histories and by simulation.

`--cases` prints each notice with the calls that followed it. The detector was tightened on these same histories.
"""

import statistics
import sys
import time
from collections import Counter
from random import Random

import hardwon
from benchmarks import bench, histories
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.state import capabilities, loops, trials
from hardwon.state.advice import describe, extend_trail
from hardwon.state.capabilities import SessionTally
from hardwon.state.packets import loops_in
from hardwon.text import failures
from hardwon.text.plain import one_line

RUNS = 2000


def notices(store, session):
    """Each loop once, as the hook tells it."""
    every = EventQueries(store).of_session(session["id"])
    for agent in sorted({event["subagent"] for event in every}):
        events, told = [event for event in every if event["subagent"] == agent], set()
        for event, loop in loops_in(store, events):
            if loop.id not in told:
                told.add(loop.id)
                later = [one for one in events[events.index(event) + 1 :] if one["kind"] != "reply"]
                yield loop, describe(loop, EventQueries(store).call(event), event["error"]), later


def looks(history, random):
    """Whether there is a warning after each session that can be tested."""
    least = capabilities.RECENT + capabilities.LEAST_EARLIER
    return [bool(capabilities.drift(history[:end], 0, random)) for end in range(least, len(history) + 1)]


def simulated(random, rate, sessions):
    """Sessions differ in length and in difficulty, so their calls are not independent."""
    for _ in range(sessions):
        own, tried = random.betavariate(5 * rate, 5 * (1 - rate)), 1 + int(random.expovariate(1 / 10))
        yield SessionTally(sum(random.random() < own for _ in range(tried)), tried)


def alarms(random, earlier, recent, runs):
    drawn = ([*simulated(random, earlier, 40), *simulated(random, recent, capabilities.RECENT)] for _ in range(runs))
    return f"{100 * sum(bool(capabilities.drift(history, 0, random)) for history in drawn) / runs:.2f}% of {runs}"


def added_time(memory, action):
    """The adviser's work for each of the histories' calls that worked, with no other adviser to share it."""
    store, home, times = memory.store, memory.config.home, []
    (home / "sessions").mkdir(exist_ok=True)
    for session in SessionQueries(store).recent(None, 10_000):
        for event in EventQueries(store).of_session(session["id"]):
            if (event["action"], event["status"]) == (action, "ok"):
                call, start = EventQueries(store).call(event), time.perf_counter()
                failures.has_failed(call)
                beat = loops.beat(call, None, event["at"])
                loops.detect(extend_trail(home, session["id"], "", beat))
                times.append(1000 * (time.perf_counter() - start))
    return f"median {statistics.median(times):.3f} ms, 95th percentile {statistics.quantiles(times, n=20)[-1]:.3f} ms"


def main():
    random, states, in_order, shuffled = Random(0), Counter(), [], []
    with bench.scratch() as folder, hardwon.open() as memory:
        logs, store = bench.real_logs(folder), memory.store
        for name in histories.PROJECTS:
            project = bench.new_project(folder, name)
            memory.import_logs(sorted(logs.glob(f"*/{name}")), project=project)
            memory.study()
            id = next(one.id for one in ProjectQueries(store).all() if one.name == name)
            sessions, packets = SessionQueries(store).recent(id, 10_000), memory.packets(project=project, limit=10**6)
            states.update(packet.state for packet in packets)
            cases = [case for session in sessions for case in notices(store, session)]
            redone = sum(loop.is_redo for loop, _, _ in cases)
            result = f"{len(cases)} ({redone} for an edit redone) in {len(sessions)} sessions, {len(packets)} calls"
            bench.show(f"Loop notices in {name}", result)
            for _, words, later in cases if "--cases" in sys.argv else ():
                then = (
                    f"{one['status'] or one['kind']}: {one_line(one['text'], 70)} {one['error'][:50]}"
                    for one in later[:6]
                )
                print(words, *then, sep="\n      ")
            seen = [trial for one in trials.of_project(store, id, time.time()) for trial in one.trials]
            for agent in sorted({trial.event["agent"] for trial in seen}):
                for capability in trials.CAPABILITIES:
                    own = (one for one in seen if (one.event["agent"], one.capability) == (agent, capability))
                    history = capabilities.tallies(own)
                    in_order += (warned := looks(history, random))
                    if any(warned):
                        print(f"  drift: {agent}, {capability}, after {sum(warned)} of {len(warned)} sessions")
                    for _ in range(20):  # in a random order, nothing changes over time
                        shuffled += looks(random.sample(history, len(history)), random)
        for action in ("shell", "edit"):
            bench.show(f"Added to the hook after a successful {action} call", added_time(memory, action))
    bench.show("Packets", ", ".join(f"{state} {100 * n / states.total():.1f}%" for state, n in states.most_common()))
    bench.show("Drift warnings on the histories", f"{sum(in_order)} of {len(in_order)} looks")
    share, most = 100 * sum(shuffled) / len(shuffled), 100 * capabilities.FALSE_ALARMS
    result = f"{share:.2f}% of {len(shuffled)} looks"
    bench.show("False drift warnings, sessions shuffled", result, target=f"{most}%", met=share <= most)
    for rate in (0.9, 0.6):
        bench.show(f"False drift warnings, simulated at a steady {rate:.0%}", alarms(random, rate, rate, 5 * RUNS))
    for rate in (0.7, 0.5, 0.3):
        bench.show(f"Simulated drops from 90% to {rate:.0%} that are warned of", alarms(random, 0.9, rate, RUNS // 10))


if __name__ == "__main__":
    main()
