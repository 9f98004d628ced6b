"""From logged sessions to `ledger` and `blame`."""

import hashlib
import json
import shutil

import pytest

from hardwon.core.errors import InvalidInput, NotFound
from tests.support import mcp
from tests.support.commands import git, hardwon, hardwon_json, hook

CART = "def total(items):\n    net = sum(items)\n    return net\n"
TAX = "def with_tax(net):\n    rate = lookup_rate('standard')\n    return net * (1 + rate)\n"


def counts(memory, path=None):
    return [(one.state, one.lines_added, one.lines_surviving) for one in memory.ledger(path).changes]


@pytest.fixture
def cart(project):
    (project / "cart.py").write_text(CART)
    git(project, "add", ".")
    git(project, "commit", "-m", "Add the cart")
    return project / "cart.py"


def test_each_state_follows_todays_file(memory, cart, worked):
    worked().replaces("cart.py", "    return net\n", "    fee = net / 10\n    return net + fee\n").into(memory)
    assert counts(memory) == [("active", 2, 2)]
    cart.write_text(cart.read_text().replace("net / 10", "net / 100"))
    assert counts(memory) == [("partly_superseded", 2, 1)]
    cart.write_text(CART.replace("return net", "return round(net)"))
    assert counts(memory) == [("superseded", 2, 0)]
    cart.write_text(CART)
    assert counts(memory) == [("reverted", 2, 0)]


def test_the_command_gives_the_fixed_fields_and_blame_the_request(cart, worked):
    first = worked("Add VAT to the totals").writes("tax.py", TAX)
    second = worked("Books have a reduced rate").asks("yes").replaces("tax.py", "'standard'", "'reduced'")
    hardwon("import", first.save(), second.save())
    fields = ("path", "session", "state", "lines_added", "lines_surviving")
    assert [[one[name] for name in fields] for one in hardwon_json("ledger", "tax.py")["changes"]] == [
        ["tax.py", first.id, "partly_superseded", 3, 2],
        ["tax.py", second.id, "active", 1, 1],
    ]
    [line] = hardwon_json("blame", "tax.py:2")["lines"]
    assert (line["session"], line["request"]) == (second.id, "Books have a reduced rate")
    assert hardwon("blame", "tax.py").stdout.count("Asked: Add VAT to the totals") == 2
    assert "no agent is known" in hardwon("blame", "cart.py:1").stdout
    assert "2 changes: 1 partly superseded, 1 active." in hardwon("ledger").stdout


def test_an_agent_reaches_blame_through_show(project, worked):
    story = worked("Add VAT to the totals").writes("tax.py", TAX)
    hardwon("import", story.save())
    with mcp.connect(project) as server:
        answer = server.call("show", id="tax.py:2", view="blame")
    assert story.id[:13] in answer and "Asked: Add VAT to the totals" in answer


def test_a_rename_that_is_undone_leaves_the_earlier_work_in_place(memory, cart, worked, working):
    worked().replaces("cart.py", "    return net\n", "    return round(net)\n").into(memory)
    session = working()
    session.shell("mv cart.py basket.py")
    session.says("Done.")
    (cart.parent / "basket.py").rename(cart)
    assert counts(memory) == [("active", 1, 1), ("reverted", 0, 0)]


def test_a_failed_edit_and_a_file_outside_the_project_are_no_changes(memory, cart, worked):
    story = worked().calls("Edit", {"file_path": str(cart), "old_string": "x", "new_string": "y"}, "not found", True)
    story.calls("Write", {"file_path": "/elsewhere/plan.md", "content": "A plan"}).writes("tax.py", TAX).into(memory)
    assert [one.path for one in memory.ledger().changes] == ["tax.py"]


def test_a_write_is_credited_only_with_what_it_changed(memory, project, worked):
    worked().writes("tax.py", TAX).writes("tax.py", TAX.replace("standard", "reduced")).into(memory)
    assert counts(memory) == [("partly_superseded", 3, 2), ("active", 1, 1)]


def test_an_edit_inside_a_line_is_followed(memory, cart, worked):
    worked().replaces("cart.py", "sum(", "math.fsum(").into(memory)
    assert counts(memory) == [("active", 1, 1)]
    cart.write_text(CART)
    assert counts(memory) == [("reverted", 1, 0)]


def test_an_older_duplicate_does_not_keep_a_line_alive(memory, cart, worked):
    worked().replaces("cart.py", "def total(items):\n", "def total(items):\n    return net\n").into(memory)
    assert counts(memory) == [("active", 1, 1)]
    assert [one.session is not None for one in memory.blame("cart.py").lines] == [False, True, False]
    cart.write_text(CART)
    assert counts(memory) == [("reverted", 1, 0)]


def test_an_undo_is_active_and_what_it_undid_is_reverted(memory, cart, worked):
    old, new = "    return net\n", "    return net * discount_factor\n"
    worked().replaces("cart.py", old, new).asks("Undo that").replaces("cart.py", new, old).into(memory)
    assert counts(memory) == [("reverted", 1, 0), ("active", 1, 1)]


def test_work_on_top_of_reverted_work_goes_with_it(memory, cart, worked):
    story = worked().replaces("cart.py", "    return net\n", "    return net * 2\n")
    story.replaces("cart.py", "    return net * 2\n", "    return net * 3\n").writes("tax.py", TAX).into(memory)
    git(cart.parent, "checkout", ".")
    git(cart.parent, "clean", "-f")
    assert [state for state, *_ in counts(memory)] == ["reverted"] * 3


def test_a_removal_is_active_until_the_lines_are_back(memory, cart, worked):
    worked().replaces("cart.py", "    net = sum(items)\n    return net\n", "    return net\n").into(memory)
    assert counts(memory) == [("active", 0, 0)]
    cart.write_text(CART)
    assert counts(memory) == [("reverted", 0, 0)]


def test_code_that_an_agent_moves_keeps_its_author(memory, cart, worked):
    first = worked("Add VAT to the totals").replaces("cart.py", "    return net\n", "    return net\n" + TAX)
    second = worked("Split the module").writes("tax.py", TAX).replaces("cart.py", TAX, "")
    first.into(memory), second.into(memory)
    assert counts(memory, "cart.py")[0] == ("active", 3, 3)
    assert memory.ledger("cart.py").changes[0].now_in == ("tax.py",)
    assert memory.blame("tax.py", 2).lines[0].session == first.id


def test_a_file_that_the_person_renames_is_found(memory, project, worked):
    story = worked().writes("tax.py", TAX).replaces("tax.py", "standard", "reduced").into(memory)
    (project / "money").mkdir()
    (project / "tax.py").rename(project / "money" / "välue added.py")
    for path in ("tax.py", "money", "money/välue added.py"):
        assert counts(memory, path) == [("partly_superseded", 3, 2), ("active", 1, 1)]
    assert memory.blame("money/välue added.py:3").lines[0].session == story.id


def test_joined_lines_and_reflowed_prose_survive(memory, project, worked):
    prose = "Totals are kept in whole cents, because\nfloats lost pennies in refunds, and\nthe auditors noticed it.\n"
    worked().writes("a.py", "rates = load(\n    'eu',\n    year,\n)\nprint(rates)\n").writes("a.md", prose).into(memory)
    (project / "a.py").write_bytes(b'\xef\xbb\xbfrates = load("eu", year)\r\n\r\nprint(rates)')
    (project / "a.md").write_text(prose.replace("\n", " ").replace("pennies ", "pennies\n"))
    assert counts(memory) == [("active", 5, 5), ("active", 3, 3)]


def test_other_brackets_on_one_line_are_an_edit(memory, project, worked):
    worked().writes("tax.py", TAX).into(memory)
    (project / "tax.py").write_text(TAX.replace("net * (1 + rate)", "(net * 1) + rate"))
    assert counts(memory) == [("partly_superseded", 3, 2)]


def test_secrets_survive_and_are_not_shown(memory, project, worked):
    token, block = "ghp_" + "a1B2c3" * 6, "\n".join(["MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2] * 3)
    key = f"-----BEGIN PRIVATE KEY-----\n{block}\n-----END PRIVATE KEY-----"
    worked().writes("keys.py", f'TOKEN = "{token}"\nKEY = """{key}"""\nREGION = "north"\n').into(memory)
    assert counts(memory)[0][0] == "active"
    assert memory.blame("keys.py", 7).lines[0].text == 'REGION = "north"'
    assert token not in repr(memory.blame("keys.py")) and "MIIE" not in repr(memory.blame("keys.py"))


def test_an_added_line_that_looks_like_a_header_is_a_line(memory, project, worked):
    worked().writes("loop.c", "int counter;\n++ counter;\nreturn counter;\n").into(memory)
    assert counts(memory) == [("active", 3, 3)]


def test_work_on_another_branch_or_worktree_is_not_lost(memory, cart, worked, tmp_path):
    git(cart.parent, "switch", "-c", "vat")
    worked(branch="vat").writes("tax.py", TAX).into(memory)
    git(cart.parent, "add", ".")
    git(cart.parent, "commit", "-m", "Add VAT")
    git(cart.parent, "switch", "main")
    assert [one.kept_in for one in memory.ledger().changes] == ["vat"]
    git(cart.parent, "worktree", "add", tmp_path / "fees")
    worked(folder=tmp_path / "fees").writes("fees.py", "FEE = 3\n").into(memory)
    assert counts(memory, "fees.py") == [("active", 1, 1)]


def test_nothing_is_claimed_about_a_folder_that_is_absent(memory, worked, tmp_path):
    (folder := tmp_path / "laptop").mkdir()
    worked(folder=folder).writes("tax.py", TAX).into(memory)
    shutil.rmtree(folder)
    found = memory.ledger(project=folder)
    assert [(one.state, one.lines_surviving) for one in found.changes] == [("unknown", None)]
    assert "not on this machine" in found.degraded


def test_a_log_gives_a_hash_only_where_it_shows_the_bytes(memory, cart, worked):
    story = worked().writes("tax.py", TAX)
    story.rows[-1]["toolUseResult"] = {"type": "create", "content": TAX}
    story.replaces("cart.py", "sum", "fsum").into(memory)
    created, edited = memory.ledger(hashes=True).changes
    assert created.sha256_after == hashlib.sha256(TAX.encode()).hexdigest()
    assert (edited.sha256_before, edited.sha256_after) == (None, None)
    assert (len(set(created.added_hashes)), len(edited.removed_hashes)) == (3, 1)


def test_a_codex_patch_adds_moves_and_deletes(memory, cart):
    project = cart.parent
    patch = (
        "*** Begin Patch\n*** Delete File: old.py\n*** Add File: fee.py\n+FEE = 3\n*** Update File: cart.py\n"
        "*** Move to: basket.py\n@@\n     net = sum(items)\n-    return net\n+    return net + FEE\n*** End Patch"
    )
    cart.rename(project / "basket.py").write_text(CART.replace("return net", "return net + FEE"))
    (project / "fee.py").write_text("FEE = 3\n")
    output = json.dumps({"output": "Success.\nA fee.py\nM basket.py\nD old.py\n", "metadata": {"exit_code": 0}})
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_response": output, "tool_use_id": "1"}
    hook("codex", {"hook_event_name": "PostToolUse", "session_id": "one", "cwd": str(project), "model": "m", **call})
    assert sorted(
        (c.path, c.kind, c.renamed_from, c.state, c.lines_added, c.model) for c in memory.ledger().changes
    ) == [
        ("basket.py", "rename", "cart.py", "active", 1, "m"),
        ("fee.py", "write", None, "active", 1, "m"),
        ("old.py", "delete", None, "active", 0, "m"),
    ]


def test_forgetting_a_session_takes_its_changes(memory, project, worked):
    first, second = worked().writes("tax.py", TAX).into(memory), worked().writes("cart.py", CART).into(memory)
    assert [one.path for one in memory.ledger(session=first.id, state="Active").changes] == ["tax.py"]
    memory.forget(first.id)
    assert [one.session for one in memory.ledger().changes] == [second.id]


def test_bad_input_is_named(memory, cart):
    (cart.parent / "logo.png").write_bytes(b"\x89PNG\0\0")
    for path, error, words in [
        ("cart.py:4", InvalidInput, "cart.py has 3"),
        ("cart.py:0", InvalidInput, "no line 0"),
        ("nothing.py", NotFound, "no file nothing.py"),
        ("../other.py", InvalidInput, "outside the project"),
        ("logo.png", InvalidInput, "not a readable text file"),
        (".", InvalidInput, "not a readable text file"),
        (" ", InvalidInput, "empty"),
    ]:
        with pytest.raises(error, match=words):
            memory.blame(path)
    with pytest.raises(InvalidInput, match="Choose from"):
        memory.ledger(state="lost")
