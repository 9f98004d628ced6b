"""Reads the time that a query or an option names. Days are local days, and weeks start on Monday.

A query is mostly code and ordinary words, and a false match hides what the user is looking for. So a phrase counts
only when it stands free of code, and a lone month, weekday or year only after a word such as "in" or "since".
"""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from hardwon.core.errors import InvalidInput


class TimeSpan(NamedTuple):
    """In epoch seconds. `start` is inside the span and `end` is not."""

    start: float
    end: float


_Period = tuple[datetime, datetime]
_Reader = Callable[[re.Match[str], datetime], _Period]

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4} | {w: n for n, w in enumerate(_NUMBERS.split(), 1)}
_VAGUE = ("couple", "few", "several")
_RECENT_DAYS = 14
_OPENING = 600  # characters; what comes later is pasted material, whose dates are not the question's
_SHORT_UNITS = {"m": "minute", "h": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}
_HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24)}

_PARTS = {
    "MONTH": "(?P<month>" + "|".join(f"{name}|{name[:3]}" for name in _MONTHS.split()) + "|sept)",
    "WEEKDAY": f"(?P<weekday>{_WEEKDAYS.replace(' ', '|')})",
    "DAY": r"(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)?",
    "YEAR": r"(?P<year>19[7-9]\d|20\d\d)",
    "COUNT": rf"(?:a )?(?P<count>\d{{1,4}}|{'|'.join(_COUNTS)})(?: of)?",
    "UNIT": "(?P<unit>minute|hour|day|week|month|year)",
}
_LEAD = r"(?:(?P<lead>since|before|after|until|between|from|in|on|during|over|within|for|earlier) )?(?P<the>the )?"
_FREE_START = r"(?<![^\s(])(?<![\w\])]\()"
_FREE_END = r"(?:['’]s)?(?=[.,;:!?)]*(?:\s|$))"
_LITERAL = re.compile(r'`[^`]*`|"[^"]*"')  # The user is quoting code or a message.
_TIME_WORD = re.compile(
    rf"(?:\d{{4}}|days?|night|week(?:end|s)?|months?|years?|hours?|minutes?|recently|lately|{'|'.join(_HOURS)}"
    rf"|\b{_PARTS['MONTH']})\b",
    re.IGNORECASE,
)
_JOINER = re.compile(r"\s+(?:and|or|to|through)\s+", re.IGNORECASE)
_RANGE_SO_FAR = re.compile(
    rf"\b(?:between|from)\s+(?:{_PARTS['MONTH']}|{_PARTS['WEEKDAY']}|{_PARTS['YEAR']})\s+(?:and|to|through)\s+$"
)
_PLAIN_AFTER = re.compile(
    r"$|[.,;:!?)]|\s+(?:$|(?:and|or|to|until|through|i|we|you|it|the|a|an|when|what|which|why|how|who|that|about"
    r"|in|on|for|with|by|at|did|was|were)\b)",
    re.IGNORECASE,
)


def find(query: str, now: float) -> tuple[str, TimeSpan | None]:
    """The query without its time words, and the span that they name. Without any, the query is returned as it is."""
    if not _TIME_WORD.search(query, 0, _OPENING):
        return query, None
    text = _LITERAL.sub(lambda quoted: "\0" * len(quoted[0]), query)
    # Read a little further than the opening, so that a phrase at its edge is seen whole.
    read = _phrases(text[: _OPENING + 100], datetime.fromtimestamp(now))
    phrases = [phrase for phrase in read if phrase.first < _OPENING]
    if not phrases:
        return query, None
    pieces, done = [], 0
    for phrase in phrases:
        between = query[done : phrase.first]
        pieces.append("" if done and _JOINER.fullmatch(between) else between)
        done = phrase.last
    rest = re.sub(r" (?=[.,;:!?]+(?:\s|$))|\( \)", "", " ".join(" ".join([*pieces, query[done:]]).split()))
    return rest.lstrip(",;: ").rstrip(", "), _combined(phrases, now)


def as_of(query: str, then: float) -> TimeSpan | None:
    """For a history that ends at `then`: "in March" is its last March. None if the query counts back from today."""
    span, day_later = find(query, then)[1], find(query, then + 86_400)[1]
    return span if span and span == day_later and re.search(rf"\b{_PARTS['MONTH']}\b", query, re.IGNORECASE) else None


def parse_bound(text: str, now: float, *, end: bool) -> float:
    """The value of `--since`, or with `end` of `--until`, which takes in the whole of a day or month that it names."""
    words, clock = " ".join(text.lower().split()), datetime.fromtimestamp(now)
    try:
        if words == "now":
            return now
        if short := re.fullmatch(rf"(\d+) ?(?:({'|'.join(_SHORT_UNITS)})|{_PARTS['UNIT']}s?)", words):
            return _back(clock, int(short[1]), short["unit"] or _SHORT_UNITS[short[2]]).timestamp()
        if re.match(r"\d{4}-\d\d-\d\d[t ]\d", words):
            return datetime.fromisoformat(words.upper()).timestamp()
        for phrase in _phrases(words, clock, certain=True):
            if (phrase.first, phrase.last) == (0, len(words)):
                if phrase.lead in ("before", "after", "since"):
                    return phrase.span.end if phrase.lead == "after" else phrase.span.start
                return phrase.span.end if end else phrase.span.start
    except (ValueError, OverflowError, OSError):
        pass
    raise InvalidInput(
        f"Cannot read {text!r} as a time. Give a date (2026-03-01), a date and time (2026-03-01T14:30), "
        "an age (12h, 7d, 2w) or a phrase (yesterday, last week, 3 days ago, March 2026)."
    )


class _Phrase(NamedTuple):
    first: int
    last: int
    lead: str
    span: TimeSpan


def _phrases(text: str, now: datetime, *, certain: bool = False) -> list[_Phrase]:
    """In order, and the longest where they overlap. With `certain`, the text is known to be about time."""
    found = []
    for form, read in _FORMS.items():
        for match in _compiled(form).finditer(text):
            try:
                start, end = read(match, now)
                span = TimeSpan(start.timestamp(), end.timestamp())
            except (ValueError, LookupError, OverflowError, OSError):  # such as 31 February
                continue
            # Nothing is remembered from the future, so "in 2048" is a number.
            if certain or (start <= now and _is_about_time(match)):
                found.append(_Phrase(*match.span(), _word(match, "lead"), span))
    phrases: list[_Phrase] = []
    for phrase in sorted(found, key=lambda phrase: (phrase.first, -phrase.last)):
        if not phrases or phrase.first >= phrases[-1].last:
            phrases.append(phrase)
    return phrases


@cache
def _compiled(form: str) -> re.Pattern[str]:
    body = re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], form)
    return re.compile(f"{_FREE_START}{_LEAD}(?:{body}){_FREE_END}".replace(" ", r"\s{1,9}"), re.IGNORECASE)


def _is_about_time(match: re.Match[str]) -> bool:
    has = {name for name, value in match.groupdict().items() if value}
    lead, after = _word(match, "lead"), match.string[match.end() : match.end() + 20]
    before = match.string[max(0, match.start() - 40) : match.start()].lower()
    if re.match(r"\s*[=<>+*/]", after) or re.search(r"(?:[=<>+*/]|\b(?:def|let|const|var))\s*$", before):
        return False  # `today = date.today()`
    if not lead and re.match(r",?\s+\d\d?:\d\d:\d\d", after):
        return False  # the stamp on a pasted log line
    if "recent" in has:  # not "least recently used"
        return not re.search(r"\b(?:least|most)\s+$", before) and not re.match(r"(?i)\s+used\b", after)
    if "which" in has and "month" not in has:  # not "the last day of the month" or "last week of March"
        return not re.match(r"(?i)\s+of\b", after) and not (_word(match, "unit") == "minute" and not lead)
    if has >= {"year", "month"} or has & {"week", "relative"}:
        return True
    if "day" in has:  # not "test 3 may fail"
        is_plain = _word(match, "month") not in ("may", "march", "mar", "dec", "oct", "sep") or match["month"].istitle()
        return bool("ordinal" in has or is_plain or (lead and _PLAIN_AFTER.match(after)))
    if has & {"year", "month", "weekday"}:
        leads = ("on",) if "weekday" in has else ("in", "during")
        is_led = lead in (*leads, "since", "before", "after", "until", "between", "from") or "which" in has
        if "the" in has or not (is_led or _RANGE_SO_FAR.search(before)):
            return False
        # Not "in 2000 files", "logging in may fail" or "in dec mode".
        is_clear = "weekday" in has or ("month" in has and (len(match["month"]) > 3 or match["month"].istitle()))
        return is_clear or bool(_PLAIN_AFTER.match(after))
    return True


def _combined(phrases: list[_Phrase], now: float) -> TimeSpan:
    """Several periods count as all the time from the first to the last. "Since" and "before" then narrow it."""
    starts = [span.start if lead == "since" else span.end for *_, lead, span in phrases if lead in ("since", "after")]
    ends = [span.start if lead == "before" else span.end for *_, lead, span in phrases if lead in ("before", "until")]
    periods = [span for *_, lead, span in phrases if lead not in ("since", "after", "before", "until")]
    start = max(starts) if starts else min((span.start for span in periods), default=0.0)
    end = min(ends) if ends else max((span.end for span in periods), default=now + 1)
    return TimeSpan(start, max(start, end))


def _word(match: re.Match[str], name: str) -> str:
    return (match.groupdict().get(name) or "").lower()


def _back(moment: datetime, count: int, unit: str) -> datetime:
    if unit in ("minute", "hour"):  # Elapsed time, whatever the clocks did.
        return datetime.fromtimestamp(moment.timestamp() - count * (60 if unit == "minute" else 3600))
    if unit in ("day", "week"):
        return moment - timedelta(days=count * (1 if unit == "day" else 7))
    year, month = divmod(moment.year * 12 + moment.month - 1 - count * (1 if unit == "month" else 12), 12)
    first = moment.replace(year=year, month=month + 1, day=1)
    last = (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    return first.replace(day=min(moment.day, last.day))


def _around(moment: datetime, unit: str) -> _Period:
    """The calendar day, week, month or year that holds a moment."""
    start = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    if unit == "week":
        start -= timedelta(days=start.weekday())
    elif unit != "day":
        start = start.replace(month=1 if unit == "year" else start.month, day=1)
    return start, _back(start, -1, unit)


def _count(match: re.Match[str]) -> int:
    word = _word(match, "count") or "1"
    return int(word) if word.isdecimal() else _COUNTS[word]


def _named_day(match: re.Match[str], now: datetime) -> _Period:
    words = match[0].lower()
    days = 2 if re.search(r"day\s+before", words) else int("yesterday" in words or "last" in words)
    start, end = _around(_back(now, days, "day"), "day")
    first, last = (17, 30) if "last" in words else _HOURS.get(_word(match, "part"), (0, 24))
    return start + timedelta(hours=first), end + timedelta(hours=last - 24)


def _this_or_last(match: re.Match[str], now: datetime) -> _Period:
    which, unit = _word(match, "which"), _word(match, "unit")
    if which == "past" or match["the"] or _word(match, "count") or unit in ("minute", "hour"):
        return _back(now, _count(match), unit), now + timedelta(seconds=1)
    return _around(_back(now, int(which != "this"), unit), unit)


def _weekend(match: re.Match[str], now: datetime) -> _Period:
    monday = _around(now, "week")[now.weekday() >= 5 and "last" not in match[0].lower()]
    return monday - timedelta(days=2), monday


def _ago(match: re.Match[str], now: datetime) -> _Period:
    count, unit = _count(match), _word(match, "unit")
    most, least = (count * 2, 1) if _word(match, "count") in _VAGUE else (count, count)
    if unit in ("minute", "hour"):  # No one means these exactly.
        slack = max(1, most // 2)
        return _back(now, most + slack, unit), _back(now, max(0, least - slack), unit)
    return _around(_back(now, most, unit), unit)[0], _around(_back(now, least, unit), unit)[1]


def _weekday(match: re.Match[str], now: datetime) -> _Period:
    weekday = _WEEKDAYS.split().index(_word(match, "weekday"))
    if week := _word(match, "week"):
        return _around(_back(now, now.weekday() - weekday + 7 * (week == "last"), "day"), "day")
    days = (now.weekday() - weekday) % 7
    return _around(_back(now, days or 7 * (_word(match, "which") in ("last", "past")), "day"), "day")


def _date(match: re.Match[str], now: datetime) -> _Period:
    """Without a year, the latest such day or month that has begun."""
    name, day, year = _word(match, "month"), _word(match, "day"), _word(match, "year")
    months = [month[:3] for month in _MONTHS.split()]
    month = 1 if not name else int(name) if name.isdecimal() else months.index(name[:3]) + 1
    unit = "day" if day else "month" if name else "year"
    if relative := _word(match, "relative"):
        year = str(now.year - (relative == "last"))
    if year:
        return _around(datetime(int(year), month, int(day or 1)), unit)
    latest = now.year - ((month, int(day or 1)) > (now.month, now.day))
    if _word(match, "which") == "last" and month == now.month:
        latest -= 1
    if (month, day) == (2, "29"):
        latest -= latest % 4
    return _around(datetime(latest, month, int(day or 1)), unit)


# A space stands for any white space, and a word in capitals for its entry in `_PARTS`.
_FORMS: dict[str, _Reader] = {
    "today|tonight|last night|(?:day before )?yesterday": _named_day,
    "(?:this|yesterday) (?P<part>morning|afternoon|evening)": _named_day,
    "(?P<recent>recently|lately)": lambda _, now: (_back(now, _RECENT_DAYS, "day"), now + timedelta(seconds=1)),
    "(?:this )?(?P<which>this|last|past|previous) UNIT": _this_or_last,
    "(?P<which>last|past|previous) COUNT UNITs?": _this_or_last,
    "(?:this|last|over the) weekend": _weekend,
    "(?:about )?COUNT UNITs? ago": _ago,
    "(?:(?:this )?(?P<which>this|last|past) )?WEEKDAY": _weekday,
    "WEEKDAY (?:of )?(?P<week>this|last) week": _weekday,
    "(?P<week>this|last) week,? on WEEKDAY": _weekday,
    "(?:(?P<which>last) )?MONTH": _date,
    "MONTH (?:of )?(?P<relative>this|last) year": _date,
    r"MONTH\.?(?:,| of)? YEAR": _date,
    r"MONTH\.? DAY(?:,? YEAR)?": _date,
    r"DAY (?:of )?MONTH(?:\.?,? YEAR)?": _date,
    r"YEAR-(?P<month>\d\d)(?:-(?P<day>\d\d))?": _date,
    "YEAR": _date,
}
