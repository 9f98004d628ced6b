import random
import time
from datetime import datetime

import pytest

from hardwon.core.errors import InvalidInput
from hardwon.text.timeframe import find, parse_bound

NOW = "2026-04-15T14:30"  # a Wednesday
JUST_AFTER = "2026-04-15T14:30:01"


@pytest.fixture(autouse=True)
def new_york(home):
    """Local time must differ from UTC, and change its clocks (on 8 March 2026)."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


def at(moment):
    return datetime.fromisoformat(moment).timestamp() if moment else 0


PHRASES = [
    ("today", "2026-04-15", "2026-04-16"),
    ("earlier today", "2026-04-15", "2026-04-16"),
    ("this morning", "2026-04-15", "2026-04-15T12:00"),
    ("yesterday", "2026-04-14", "2026-04-15"),
    ("yesterday afternoon", "2026-04-14T12:00", "2026-04-14T18:00"),
    ("last night", "2026-04-14T17:00", "2026-04-15T06:00"),
    ("the day before yesterday", "2026-04-13", "2026-04-14"),
    ("this week", "2026-04-13", "2026-04-20"),
    ("last week", "2026-04-06", "2026-04-13"),
    ("last weekend", "2026-04-11", "2026-04-13"),
    ("this month", "2026-04-01", "2026-05-01"),
    ("from last month", "2026-03-01", "2026-04-01"),
    ("this year", "2026-01-01", "2027-01-01"),
    ("last year", "2025-01-01", "2026-01-01"),
    ("in the last week", "2026-04-08T14:30", JUST_AFTER),
    ("past 3 days", "2026-04-12T14:30", JUST_AFTER),
    ("over the last couple of months", "2026-02-15T14:30", JUST_AFTER),
    ("in the past hour", "2026-04-15T13:30", JUST_AFTER),
    ("recently", "2026-04-01T14:30", JUST_AFTER),
    ("two weeks ago", "2026-03-30", "2026-04-06"),
    ("3 days ago", "2026-04-12", "2026-04-13"),
    ("a few days ago", "2026-04-09", "2026-04-15"),
    ("a month ago", "2026-03-01", "2026-04-01"),
    ("2 hours ago", "2026-04-15T11:30", "2026-04-15T13:30"),
    ("on Monday", "2026-04-13", "2026-04-14"),
    ("on Wednesday", "2026-04-15", "2026-04-16"),
    ("last Tuesday", "2026-04-14", "2026-04-15"),
    ("last Wednesday", "2026-04-08", "2026-04-09"),
    ("in March", "2026-03-01", "2026-04-01"),
    ("in April", "2026-04-01", "2026-05-01"),
    ("in May", "2025-05-01", "2025-06-01"),
    ("last April", "2025-04-01", "2025-05-01"),
    ("in December", "2025-12-01", "2026-01-01"),
    ("March 2026", "2026-03-01", "2026-04-01"),
    ("in Sept. 2025", "2025-09-01", "2025-10-01"),
    ("3 March 2026", "2026-03-03", "2026-03-04"),
    ("on 3 March, 2026", "2026-03-03", "2026-03-04"),
    ("March 3rd, 2026", "2026-03-03", "2026-03-04"),
    ("on the 3rd of May", "2025-05-03", "2025-05-04"),
    ("on Feb 29", "2024-02-29", "2024-03-01"),
    ("2026-03-08", "2026-03-08", "2026-03-09"),
    ("in 2025", "2025-01-01", "2026-01-01"),
    ("since Monday", "2026-04-13", JUST_AFTER),
    ("after March", "2026-04-01", JUST_AFTER),
    ("before last week", None, "2026-04-06"),
    ("until 2026-03-03", None, "2026-03-04"),
    ("after January and before March", "2026-02-01", "2026-03-01"),
    ("between January and March", "2026-01-01", "2026-04-01"),
    ("from Monday to Tuesday", "2026-04-13", "2026-04-15"),
    ("in March last year", "2025-03-01", "2025-04-01"),
    ("last week on Tuesday", "2026-04-07", "2026-04-08"),
]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize(("phrase", "start", "end"), PHRASES)
def test_a_phrase_gives_its_span_and_leaves_the_query(phrase, start, end, case):
    span = (at(start), at(end))
    assert find(f"what broke {case(phrase)}?", at(NOW)) == ("what broke?", span)
    assert find(f"{case(phrase)}, the login bug", at(NOW)) == ("the login bug", span)


@pytest.mark.parametrize(
    "query",
    [
        "this may fail",
        "logging in may fail",
        "test 3 may fail",
        "it may 2 times fail",
        "the last may fail",
        "march through the list",
        "ask Jan or April",
        "compile with -march native",
        "today() returns UTC",
        "date.today is wrong",
        "today = clock.now",
        "is_open(today)",
        "get_last_week",
        "--since=yesterday",
        "the `last week` filter",
        'the error "not available today"',
        "upgrade to 2025.1.3",
        "pinned in 2025.1",
        "listen on port 2025",
        "listening on 2025",
        "done in 2000 ms",
        "split in 2048",
        "CVE-2025-12",
        "notes/2026-03-03.md",
        "backup_2026-03-03",
        "2026-03-03-release.md",
        "2026-02-31",
        "2026-03-03 09:15:02 ERROR no route",
        "Mar 3 09:15:02 sshd failed",
        "least recently used cache",
        "the last day of the month",
        "a last minute fix",
        "the Monday job",
        "expires in 3 days",
        "  spaces   stay  ",
        "",
    ],
)
def test_code_and_ordinary_words_are_not_time(query):
    assert find(query, at(NOW)) == (query, None)


def test_the_rest_of_the_query_is_kept():
    assert find("yesterday's `today()` fix in .env", at(NOW))[0] == "`today()` fix in .env"
    assert find("yesterday", at(NOW))[0] == ""


def test_only_the_opening_of_a_long_prompt_is_read():
    pasted = "a line of a report " * 100
    assert find(f"why? {pasted} in March", at(NOW))[1] is None
    assert find(f"yesterday {pasted} in March", at(NOW)) == (f"{pasted}in March", (at("2026-04-14"), at("2026-04-15")))


def test_a_month_back_from_its_last_day():
    assert find("past month", at("2026-03-31T10:00"))[1].start == at("2026-02-28T10:00")


def test_any_mixture_of_time_words_gives_an_ordered_span():
    words = [word for phrase, *_ in PHRASES for word in phrase.split()] + ["9999", "0", "years", "ſince", "İn", "٣"]
    chance = random.Random(1)
    spans = [find(" ".join(chance.choices(words, k=5)), at(NOW))[1] for _ in range(1500)]
    assert sum(span is not None for span in spans) > 500
    assert all(span.start <= span.end for span in spans if span)


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("2026-03-03", "2026-03-03", "2026-03-04"),
        ("2030-01-01", "2030-01-01", "2030-01-02"),
        ("2026-03", "2026-03-01", "2026-04-01"),
        ("2025", "2025-01-01", "2026-01-01"),
        ("2026-03-03 09:15", "2026-03-03T09:15", "2026-03-03T09:15"),
        ("2026-03-03T09:15:00Z", "2026-03-03T04:15", "2026-03-03T04:15"),
        ("7d", "2026-04-08T14:30", "2026-04-08T14:30"),
        (" 12H ", "2026-04-15T02:30", "2026-04-15T02:30"),
        ("2w", "2026-04-01T14:30", "2026-04-01T14:30"),
        ("3 days", "2026-04-12T14:30", "2026-04-12T14:30"),
        ("now", NOW, NOW),
        ("Yesterday", "2026-04-14", "2026-04-15"),
        ("last week", "2026-04-06", "2026-04-13"),
        ("may", "2025-05-01", "2025-06-01"),
        ("monday", "2026-04-13", "2026-04-14"),
        ("before March", "2026-03-01", "2026-03-01"),
    ],
)
def test_a_bound_takes_in_all_that_it_names(text, since, until):
    assert [parse_bound(text, at(NOW), end=end) for end in (False, True)] == [at(since), at(until)]


@pytest.mark.parametrize("text", ["", "soon", "7", "-7d", "2026-02-31", "2026-03-03T25:00", "9" * 30 + "d", "today x"])
def test_a_bad_bound_names_the_accepted_forms(text):
    with pytest.raises(InvalidInput, match=r"2026-03-01.*7d.*yesterday"):
        parse_bound(text, at(NOW), end=False)
