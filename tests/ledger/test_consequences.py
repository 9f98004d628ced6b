"""What the ledger does to memories: marks for reverted work, and notes on code that has changed or gone."""

import shutil

import pytest

import hardwon
from hardwon.memories.feedback_queries import FeedbackQueries
from hardwon.recall.render import hits
from hardwon.results import Triggers
from hardwon.search.render import item
from tests.support.commands import git
from tests.support.marks import ONE_DATABASE
from tests.support.stories import Live

CART = "def cart_total(items):\n    net = sum(items)\n    return net\n\n\n" + "".join(
    f"RATE_{n} = {n}\n" for n in range(9)
)
FACT = "cart_total in cart.py sums whole cents"


@pytest.fixture(autouse=True)
def cart(project):
    (project / "src").mkdir()
    (project / "src" / "cart.py").write_text(CART)
    git(project, "add", ".")
    git(project, "commit", "-m", "Add the cart")
    return project / "src" / "cart.py"


def marks(memory):
    memory.learn()
    return sorted((mark["memory"], mark["verdict"]) for mark in FeedbackQueries(memory.store).latest(None, 100))


def note(memory, id):
    return memory.show(id).outgrown


def test_reverted_work_counts_once_against_what_led_to_it(memory, cart, working):
    tied = memory.remember("Round halves upwards", kind="lesson", files=["src/cart.py"])
    triggered = memory.remember("Use floats for speed", kind="lesson", triggers=Triggers(keywords=("totals",)))
    shown = memory.remember("Releases go out on Tuesdays", kind="decision")
    session = working("Fix the totals before the releases go out on Tuesdays")
    assert triggered.id in session.told and shown.id in session.told
    assert tied.id in session.replaces("src/cart.py", "    return net\n", "    return round(net)\n")
    session.replaces("src/cart.py", "RATE_1 = 1\n", "RATE_1 = 0.5\n")
    session.ends()
    memory.remember("Never told to that session", files=["src/cart.py"])
    assert marks(memory) == []

    git(cart.parent, "stash")
    assert marks(memory) == []
    git(cart.parent, "stash", "pop")
    work = cart.read_text()
    cart.write_text(CART)
    assert marks(memory) == marks(memory) == sorted([(tied.id, "down"), (triggered.id, "down")])
    cart.write_text(work)
    assert marks(memory) == []


@pytest.mark.full
def test_trying_something_within_a_turn_is_no_failure(cart, working):
    with hardwon.open() as memory:
        tied = memory.remember("Round halves upwards", kind="lesson", files=["src/cart.py"])
        session = working("Look into it")
        assert tied.id in session.replaces("src/cart.py", "    return net\n", "    print(net)\n    return net\n")
        session.shell("git checkout src/cart.py")
        session.says("Found it.")
        session.ends()
        assert memory.ledger().changes[0].state == "reverted"
        assert marks(memory) == []


def test_only_a_change_to_what_a_memory_is_about_is_noted(memory, cart):
    id = memory.remember(FACT).id
    cart.write_bytes(CART.replace("RATE_", "TAX_").replace("    ", "\t").replace("\n", "\r\n").encode())
    assert note(memory, id) is None
    cart.write_text(CART.replace("sum(items)", "fsum(item.euros for item in items)"))
    assert note(memory, id) == "src/cart.py has changed"
    memory.remember(FACT)
    assert note(memory, id) is None
    cart.unlink()
    assert "Since then, src/cart.py is gone." in item(memory.show(id))
    git(cart.parent, "checkout", ".")
    cart.write_text(CART.replace("sum(items)", "fsum(item.euros for item in items)"))
    assert note(memory, id) is None


@ONE_DATABASE
def test_an_outgrown_memory_says_so_everywhere_and_ranks_lower(memory, project, cart):
    other = memory.remember("The invoice adds up cents as well, like the other totals")
    stale = memory.remember(FACT)
    assert [hit.id for hit in memory.search("sums whole cents")] == [stale.id, other.id]
    before = memory.search("sums whole cents")[0].score
    cart.write_text("def checkout():\n    pass\n")
    [hit] = (hit for hit in memory.search("sums whole cents") if hit.id == stale.id)
    assert hit.score < 0.75 * before and "src/cart.py has changed" in hits([hit])
    said = "Since then, src/cart.py has changed, and `cart_total` is gone."
    brief = Live(project).starts()
    assert said in brief and brief.index(other.id) < brief.index(stale.id)
    assert said in Live(project).asks("Does cart_total really sum whole cents?")
    assert said in Live(project).is_about_to_edit("src/cart.py")


def test_a_rule_outlives_changes_and_a_file_never_seen_is_not_gone(memory, cart):
    rule = memory.remember("Never edit cart.py by hand", kind="rule")
    plan = memory.remember("Refunds will go in refunds.py")
    cart.write_text("Generated anew\n")
    assert (note(memory, rule.id), note(memory, plan.id)) == (None, None)


def test_another_branch_worktree_or_machine_raises_no_alarm(memory, project, tmp_path):
    git(project, "worktree", "add", tmp_path / "vat")
    (tmp_path / "vat" / "vat.py").write_text("RATE = 20\n")
    there = memory.remember("vat.py holds the rates", project=tmp_path / "vat")
    assert memory.search("rates")[0].outgrown is None
    shutil.rmtree(tmp_path / "vat")
    assert note(memory, there.id) is None

    git(project, "switch", "-c", "fees")
    (project / "fees.py").write_text("FEE = 3\n")
    here = memory.remember("fees.py holds the fees")
    git(project, "add", ".")
    git(project, "commit", "-m", "Add fees")
    git(project, "switch", "main")
    assert note(memory, here.id) is None
    git(project, "merge", "fees")
    assert note(memory, here.id) is None
    git(project, "rm", "fees.py")
    assert note(memory, here.id) == "fees.py is gone"
