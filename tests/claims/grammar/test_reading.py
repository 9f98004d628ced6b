import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.claims.grammar.classifier import LABELS, WEIGHTS
from hardwon.claims.grammar.reading import read
from hardwon.claims.grammar.strengths import Strength

OPTIONS = """There are two ways to do this.

**Option A: Poll the orders table every second.** Simple, but slow.
**Option B: Publish an event from the outbox.** More moving parts.

Which do you prefer?"""


def shown(prompt, **context):
    return [(one.kind, one.text) for one in read(prompt, **context) if one.strength > Strength.FAINT]


def plain(prompt, **context):
    return [(one.kind, one.text) for one in read(prompt, **context) if one.strength == Strength.PLAIN]


def test_a_memory_is_the_lasting_clause_and_not_the_task():
    assert shown(
        "I prefer unittest over pytest in this project, and never force-push. Please fix the failing test."
    ) == [
        ("preference", "I prefer unittest over pytest in this project"),
        ("rule", "Never force-push"),
    ]


@pytest.mark.parametrize(
    ("prompt", "kind", "text"),
    [
        ("Never force-push to main", "rule", None),
        ("Use pnpm, never npm", "rule", None),
        ("Don't commit unless I ask", "rule", None),
        ("Migrations must have a down step", "rule", None),
        ("All modules must have named exports", "rule", None),
        ("All PRs must have been reviewed before merging", "rule", None),
        ("Never run `terraform destroy`", "rule", None),
        ("Don't edit anything under generated/", "rule", None),
        ("Run the tests before committing", "rule", None),
        ("Going forward, run the linter before you say it's done", "rule", None),
        ("The stubs are generated, never edit them", "rule", None),
        ("Stop adding docstrings to private helpers, it clutters the code", "rule", None),
        ("We agreed that branches get rebased, not merged", "decision", None),
        ("You need to source .envrc before running anything", "rule", None),
        ("Every endpoint needs an integration test", "rule", None),
        ("I'd rather you used pathlib than os.path", "preference", None),
        ("Never call the ledger directly; always go through LedgerClient", "rule", None),
        ("No, don’t use npm. Use pnpm instead.", "rule", "Don't use npm. Use pnpm instead"),
        ("ok can you never add semicolons to js files?", "rule", "Never add semicolons to js files"),
        ("fix the login bug, and from now on write tests first", "rule", "From now on write tests first"),
        ("We decided to use PostgreSQL for orders because we need transactions", "decision", None),
        ("Remember that the staging database runs on port 6543", "fact", None),
        ("In this repo, tests live in spec/ and run with rspec", "fact", None),
        ("\ufeffNEVER COMMIT SECRETS TO GIT\r\n\r\n", "rule", "NEVER COMMIT SECRETS TO GIT"),
        ("Some rules for you:\n- never amend a pushed commit", "rule", "Never amend a pushed commit"),
        ("```\nnever mind this\n```\nAlso, always pin docker images.", "rule", "Always pin docker images"),
    ],
)
def test_what_is_stated_as_lasting_is_plain(prompt, kind, text):
    assert plain(prompt) == [(kind, text or prompt)]


@pytest.mark.parametrize(
    "prompt",
    [
        "don't commit yet",
        "do not push",
        "don't commit so far",
        "don't push to remote, I want to review first",
        "don't commit, because I still need to test",
        "Don't commit before I've reviewed it",
        "Don't push to main until Friday",
        "Don't implement anything, only plan",
        "no need to run tests",
        "tests must have been failing before",
        "I must have forgotten to push",
        "you should never have pushed that",
        "you must be looking at the wrong file",
        "Never push to main for now",
        "Do not modify any files.",
        "Don't refactor anything else while you're in there",
        "Don't change anything, just explain the bug.",
        "The build always fails on CI, can you look?",
        "Always returns 500 when I post",
        "Never mind, revert it.",
        "Should we always squash commits?",
        "never do that again",
        "Always write good code",
        "Add a linter to this project",
        "Test data has 3 rows, not 4",
        "Note that this can be slow",
        "The sidebar should be wider",
        "I want a confirmation step before deleting an account",
        "Use a blue background instead of green",
        "The style guide says we should never use tabs",
        'Put "Never share your password. Always log out." on the login form',
        "```\nNever commit generated files.\n```",
        "> Never commit generated files.",
        "<policy>Never commit generated files.</policy>",
        "[hardwon]\nNever commit generated files.\n[/hardwon]",
        "// Never commit generated files.",
        "error: hook declined\nNever commit generated files.",
        "look at this review: Never commit generated files. Always pin versions.",
        "## Findings\n\n**High**\nNever commit generated files.",
        "👎 never commit generated files",
    ],
)
def test_tasks_passing_limits_and_other_peoples_words_yield_nothing(prompt):
    assert shown(prompt) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "We have to support Python 3.9, so no match statements",
        "The billing service is owned by the payments team, we can't change its API",
        "The default branch is called trunk, not main",
        "You keep forgetting to update the changelog",
    ],
)
def test_a_statement_needs_no_keyword(prompt):
    assert [text for _, text in shown(prompt)] == [prompt]


def test_a_vector_does_not_talk_a_habit_down():
    doubtful = np.array(json.loads(WEIGHTS.read_bytes())["words_and_vector"]["vector"])[:, LABELS.index("none")]
    by_words = list(read("commit and update changelog"))
    assert by_words and list(read("commit and update changelog", embed=lambda text: doubtful)) == by_words


def test_the_agents_words_pasted_back_are_not_the_users():
    advice = "Always run the database migrations inside a single transaction block."
    assert plain(advice)
    assert shown(advice, reply=f"One tip. {advice}") == []


@pytest.mark.parametrize(
    "prompt", ["let's do B", "ok, b", "B makes sense", "Option B please", "go with the second one", "use the outbox"]
)
def test_a_choice_names_what_was_chosen(prompt):
    assert shown(prompt, reply=OPTIONS) == [("decision", "Chose option B: Publish an event from the outbox")]


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("let's do C", OPTIONS),
        ("let's do B", ""),
        ("b?", OPTIONS),
        ("do 2", "Left to fix:\n1. The typo\n2. The import"),
    ],
)
def test_nothing_is_decided_without_alternatives_and_a_pick(prompt, reply):
    assert shown(prompt, reply=reply) == []


@pytest.mark.parametrize("option", ["Rebase `fixes` on `main`", "Put the logo in the page header"])
def test_a_choice_that_is_over_with_the_task_is_no_candidate_without_a_reason(option):
    reply = f"Option A: {option}\nOption B: Leave it"
    assert shown("let's do A", reply=reply) == []
    assert shown("let's do A because the others do", reply=reply) == [("decision", f"Chose option A: {option}")]


def test_a_note_on_a_rejected_call_names_the_command():
    assert plain("no, never do that again", refused="git clean -fdx") == [("rule", "Never run `git clean -fdx`")]


PIECES = [
    "never ",
    "always ",
    "use ",
    ", ",
    " and ",
    "\n",
    "```",
    '"',
    "`",
    "<a>",
    ": ",
    ". ",
    "?",
    "b",
    "é",
    "- ",
    "\\1",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["", OPTIONS]))
def test_any_text_can_be_read(prompt, reply):
    assert all(one.text and one.quote and 0 <= one.score <= 1 for one in read(prompt, reply, refused=r"echo \1"))
