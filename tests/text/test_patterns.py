import random

import pytest
import re2

from hardwon.text import patterns

WRITTEN = r"""a b é K 1 - . ^ $ | ( ) (?: (?i) (?m) (?s) (?P<n> * + ? {2} {1,} {,2} { } [ [^ ] & ~ \d \w \W \s \S \b \B
    \< \- \[ \Q \E \pL \p{^Greek} \x41 \101 \0 \z \A \n [:alpha:] [a-c] [\w-.] []a] [^\d] [a&&b] [--/] [\s\S]
    (?P<n>a) (?<1>b) (?ii) (?i-i) (?) (?-i: (?U) {01} {1,02} {1000000000} \x{D800} \pC \PC \P{^Ll} \p{Cs} [^\P{Cs}a]
    [\x{D800}-\x{DFFF}] [^\x{d800}-\x{dfff}] [b-\x{DBFF}] [\x{DC00}-\x{FFFF}]"""
PIECES = WRITTEN.split()
LETTERS = "\\^:abAk1é٣α-.{},2[]&~<_/ \n\x0b\0\u0378\ue000"
IN_SETS = r"a k z A 1 é _ . - - ^ & ~ [ ] : \- \. \] \\ \^ \w \D \s \n \x41 \x{e9} \101 \pL [:alpha:] [:^digit:]"


@pytest.mark.parametrize(("pieces", "frame"), [(PIECES, "{}"), (IN_SETS.split(), "[{}]")], ids=["whole", "set"])
def test_a_pattern_means_what_it_does_in_re2(pieces, frame):
    chance, options, compared = random.Random(3), re2.Options(), 0
    options.log_errors = False
    for _ in range(3000):
        pattern = frame.format("".join(chance.choices(pieces, k=chance.randint(1, 5))))
        try:
            theirs = re2.compile(pattern.encode(), options)
        except re2.error:
            continue
        compared += 1
        for _ in range(20):
            text = "".join(chance.choices(LETTERS, k=chance.randint(0, 4)))
            if text.isascii() or "\\B" not in pattern:  # RE2 finds \B inside a character
                assert patterns.has(pattern, text) == bool(theirs.search(text.encode())), (pattern, text)
    assert compared > 1500


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(a", "unclosed group"),
        ("a)|(b", "unopened group"),
        ("[a", "unclosed character class"),
        ("a\\", "incomplete escape"),
        ("(?x)a #", "no flag x"),
        ("(?=a)", "look-around"),
        (r"(a)\1", "backreferences"),
        ("(a{100}b){100}", "too large"),
        (r"\pL{900}", "too large"),
    ],
)
def test_a_bad_pattern_names_its_cause(pattern, cause):
    with pytest.raises(patterns.BadPattern, match=cause):
        patterns.has(pattern, "")


@pytest.mark.parametrize("pattern", [r"[\w\-.]", r"[a-z\-_]", r"[\-\.]"])
def test_an_escaped_hyphen_makes_no_range(pattern):
    assert patterns.has(pattern, "-") and not patterns.has(pattern, "\\]^")


def test_two_groups_may_have_one_name():
    assert list(patterns.found_among(["x", "(?P<tool>npm) i|(?P<tool>yarn) add"], "yarn add", "mi")) == [1]


def test_no_pattern_backtracks_and_any_text_is_taken():
    assert not patterns.has(r"(\w+ ?)+:", "word " * 100_000 + "\ud800")
    assert list(patterns.found_among(["^b", "x", r"(?P<n>A)\Q", "(?P<n>c)"] * 20, "a\nb", "mi"))[-2:] == [76, 78]
