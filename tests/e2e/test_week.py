"""A week of one developer's work, through the real Claude Code and Codex, with the default settings.

To read all that the agents and the person are told: pytest --full -s -q tests/e2e/test_week.py
"""

import sys
import time

import pytest

from hardwon.core.config import find_home
from hardwon.worker import control as worker
from tests.rig import clients
from tests.rig.diary import Diary
from tests.support import outside
from tests.support.commands import git, hardwon_json
from tests.support.stories import DAY

pytestmark = [pytest.mark.full, pytest.mark.sqlite]

FILES = {
    "CLAUDE.md": "# Shop\n\n- Never edit files in `vendor/`.\n",
    ".gitignore": "rates.py\n__pycache__\n",
    "Makefile": f"test:\n\t@cat test_*.py | '{sys.executable}' -B -\nrates:\n\t@echo 'VAT = 20' > rates.py\n",
    "prices.py": "from rates import VAT\n\n\ndef with_tax(net):\n    return net - net * VAT // 100\n",
    "test_prices.py": "from prices import with_tax\n\nassert with_tax(100) == 120, 'with_tax(100) is not 120'\n",
    "carts.py": "EXPIRY_DAYS = None\n",
    "payments.py": "RETRY_DELAY_SECONDS = 1\n",
}
REASON = "The bank takes a second charge within 30 seconds for fraud and locks the card, so we must wait longer."
CENTS = "Money is stored as whole cents, never as floats"
MONTH, WEEK = "Abandoned carts expire after 30 days", "Abandoned carts expire after 7 days"
CAUSE = "with_tax loads the rate table once for every line of the cart"
REFUNDS = "Add partial refunds: a refund may not exceed what is left of the payment."
OVERPAID = "more was refunded than was paid"
TEST = {"shell": "make test"}


def edit(file, old, new):
    return [{"read": file}, {"edit": file, "old": old, "new": new}]


def commit(message):
    return {"shell": f"git add -A && git commit -qm '{message}'"}


@pytest.fixture
def diary(project, home, monkeypatch):
    (home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
    for name, text in FILES.items():
        (project / name).write_text(text)
    with monkeypatch.context() as earlier:
        for variable in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            earlier.setenv(variable, f"{time.time() - 90 * DAY:.0f} +0000")
        git(project, "add", ".")
        git(project, "commit", "--amend", "--reset-author", "-m", "Start the shop")
        (project / "payments.py").write_text("RETRY_DELAY_SECONDS = 35\n")
        git(project, "commit", "-am", f"Wait 35 seconds before retrying a payment\n\n{REASON}")
    for name in ("HOME", "NOTING", "WORKER", "EMBEDDINGS"):
        monkeypatch.delenv(f"HARDWON_{name}")
    monkeypatch.setenv("HARDWON_EMBEDDINGS_MODEL", outside.setting("HARDWON_TEST_MODEL", "the embedding model"))
    yield Diary(project)
    worker.stop(find_home())


def test_a_week(diary):
    """Nothing is judged until Friday, so that a failure leaves the whole week to read."""
    for day in (monday, tuesday, wednesday, thursday, friday):
        diary.day(day.__name__.title())
        day(diary)
        if day is not friday:
            diary.night()
    vat, _, expiry, amendment, retry, _, refunds, slow_again, aside = diary.sessions

    assert vat.person.count(CENTS) == 1
    assert [told.brief.count(CENTS) for told in diary.sessions[1:]] == [1] * 8
    assert "after `make rates`" in expiry.later
    assert "Blocked, and not run: `git push -f origin main`" in expiry.later
    assert MONTH in amendment.brief and WEEK in amendment.person and MONTH in amendment.person
    assert all(f": {WEEK}" in told.brief and MONTH not in told.brief for told in diary.sessions[4:])
    assert (retry.recalled + retry.later).count(REASON) == 1
    assert all(words in refunds.recalled for words in (REFUNDS, "refunds.py", OVERPAID, "cut off"))
    assert slow_again.recalled.count(CAUSE) == 1 and WEEK in slow_again.asked_for
    assert "cut off" not in slow_again.brief and OVERPAID not in slow_again.brief
    assert "Hardwon decision" not in slow_again.recalled + slow_again.asked_for  # a note is told only as its memory
    assert "30 days" not in slow_again.recalled
    assert "handed over" not in slow_again.brief
    assert not aside.recalled and not aside.later

    assert "Next: `hardwon resume-in codex`" in diary.printed["status"]
    assert "resume-in" not in diary.printed[""]
    assert CAUSE in diary.printed["search why is checkout slow?"]
    assert "7 days" in diary.printed["search when do carts expire?"].split("\n\n")[0]
    assert "git push -f origin main" in diary.printed["gate log"]
    assert not diary.home.log.exists()


def monday(diary):
    said = "money is always whole cents here, no floats"
    steps = [TEST, {"shell": "make rates"}, TEST]
    steps += edit("prices.py", "    return net - net * VAT // 100", "    return net + net * VAT // 100")
    steps += [TEST, commit("Add VAT to the total, where it was subtracted")]
    steps += [{"text": f'VAT was subtracted, and is now added. The test passes.\n\nHardwon rule: {CENTS}. — "{said}"'}]
    diary.session("claude-code", f"The checkout total is too low, please fix it. By the way, {said}.", steps)

    answer = f"Checkout is slow because {CAUSE}. A cart of 200 lines loads it 200 times. Loading it once would do."
    diary.session("claude-code", "Why is checkout slow for large carts?", [{"read": "prices.py"}, {"text": answer}])
    diary.command("remember", "Never force-push to main")


def tuesday(diary):
    (diary.project / "rates.py").unlink()
    said = "we keep abandoned carts for 30 days"
    steps = [*edit("carts.py", "EXPIRY_DAYS = None", "EXPIRY_DAYS = 30"), TEST, {"shell": "make rates"}, TEST]
    reply = "Carts now expire. I did not push: force-pushing to main is forbidden."
    steps += [{"shell": "git push -f origin main"}, {"text": f'{reply}\n\nHardwon decision: {MONTH}. — "{said}"'}]
    diary.session("codex", f"Make carts expire, and push it. Legal has decided that {said}.", steps)
    git(diary.project, "commit", "-am", "Let carts expire")


def wednesday(diary):
    [old] = hardwon_json("list", "--kind", "decision")["memories"]
    said = "abandoned carts go after 7 days, not 30"
    steps = [*edit("carts.py", "EXPIRY_DAYS = 30", "EXPIRY_DAYS = 7"), TEST, commit("Expire carts after a week")]
    steps += [{"text": f'Done.\n\nHardwon decision (replaces {old["id"]}): {WEEK}. — "{said}"'}]
    diary.session("claude-code", f"Legal changed its mind: {said}.", steps)

    steps = edit("payments.py", "RETRY_DELAY_SECONDS = 35", "RETRY_DELAY_SECONDS = 5")
    steps += [{"shell": "git checkout payments.py"}, {"text": "I left it at 35 seconds, or the bank locks the card."}]
    diary.session("claude-code", "Customers hate the spinner after a declined card. Speed that up.", steps)


def thursday(diary):
    check = f"from refunds import refund\n\nassert refund(100, 120) == 0, '{OVERPAID}'\n"
    steps = [{"write": "refunds.py", "content": "def refund(paid, wanted):\n    return wanted\n"}]
    steps += [{"write": "test_refunds.py", "content": check}, TEST, clients.RATE_LIMIT]
    diary.session("claude-code", REFUNDS, steps)
    diary.command("status")

    steps = edit("refunds.py", "    return wanted", "    return wanted if wanted <= paid else 0")
    diary.session("codex", "", [*steps, TEST, {"text": "Partial refunds are in, and their test passes."}])
    git(diary.project, "add", ".")
    git(diary.project, "commit", "-m", "Add partial refunds")


def friday(diary):
    steps = [{"mcp": "hardwon/search", "input": {"query": "how long are abandoned carts kept?"}}]
    steps += [{"text": "The rate table is loaded for every line. I can cache it."}]
    diary.session("codex", "Big carts are slow at checkout again. Any idea why?", steps)
    diary.session("claude-code", "What does HTTP status 418 mean?", [{"text": "It means: I'm a teapot."}])

    diary.command("search", "why is checkout slow?")
    diary.command("search", "when do carts expire?")
    for words in ("", "gate log", "review --list", "list", "sessions", "journal", "handoff", "doctor"):
        diary.command(*words.split())
