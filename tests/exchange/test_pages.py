import pytest
from markdown_it import MarkdownIt

from hardwon.core.errors import InvalidInput
from tests.support import specimen
from tests.support.commands import hardwon_json, make_repository


def test_the_playbook_journal_and_tasks_are_written_for_each_project(a, tmp_path):
    specimen.fill(a.memory, a.folder)
    a.memory.export_markdown(top := tmp_path / "pages")
    pages = {str(path.relative_to(top)): path.read_text() for path in top.rglob("*.md")}
    assert sorted(pages) == ["global/playbook.md", "shop/journal.md", "shop/playbook.md", "shop/tasks.md"]
    assert (
        "## Rules\n\n" in pages["shop/playbook.md"]
        and "  - Blocks `git push --force` on main" in pages["shop/playbook.md"]
    )
    assert "one server" not in pages["shop/playbook.md"] and "commit subjects" in pages["global/playbook.md"]
    assert "Add a cart total" in pages["shop/journal.md"] and "\\-" not in pages["shop/journal.md"]
    assert "- [ ] Backfill refunds" in pages["shop/tasks.md"] and "Why is checkout slow?" in pages["shop/tasks.md"]


def test_stored_text_stays_text(project, tmp_path):
    text = "# Not a heading ![x](http://example.com/x.png) <img src=x> *a* snake_case `a<b>`\n1. ``<i>`` \\`<u>`\n---"
    hardwon_json("remember", text)
    [file] = hardwon_json("export", "--markdown", tmp_path / "pages", "--project", project)["files"]
    with open(file) as page:
        tokens = MarkdownIt().parse(page.read())
    [item] = [token for token in tokens if "Not a heading" in token.content]
    assert {child.type for child in item.children} <= {"text", "code_inline", "hardbreak"}
    shown = "".join(
        {"code_inline": f"`{one.content}`", "hardbreak": "\n"}.get(one.type, one.content) for one in item.children
    )
    assert shown == text


def test_it_replaces_and_removes_only_its_own_pages(a, tmp_path):
    task, top = a.memory.add_task("Ship", **a.here), tmp_path / "pages"
    a.memory.remember("Posts are short.", project=make_repository(tmp_path / "elsewhere" / "shop"))
    assert len({file.split("/")[-2] for file in a.memory.export_markdown(top).files}) == 2
    a.memory.forget(task.id)
    a.memory.export_markdown(top)
    [page] = top.rglob("*.md")
    page.write_text("Mine")
    with pytest.raises(InvalidInput, match="was not written by this command"):
        a.memory.export_markdown(top)
    assert page.read_text() == "Mine"
