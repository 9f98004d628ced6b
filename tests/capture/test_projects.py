import itertools
import shutil

import pytest

from hardwon.capture import places, projects
from hardwon.capture.project_queries import ProjectQueries
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import SessionRef
from tests.support.commands import git, make_repository
from tests.support.stories import Live, Story, everything_on_disk


def known_in(memory, folder):
    return [one.text for one in memory.list(project=folder)]


def test_subfolders_worktrees_clones_and_links_are_one_project(memory, project, tmp_path):
    (project / "src").mkdir()
    git(project, "worktree", "add", tmp_path / "feature")
    git(tmp_path, "clone", project, tmp_path / "copy")
    (tmp_path / "link").symlink_to(project)
    memory.remember("Shared", project=project / "src")
    for name in ("shop", "feature", "copy", "link"):
        assert known_in(memory, tmp_path / name) == ["Shared"]


def test_clones_are_one_project_whatever_the_protocol(memory, tmp_path):
    first = make_repository(tmp_path / "a", "git@example.com:Team/Shop.git")
    second = make_repository(tmp_path / "b", "https://user:token@example.com/team/shop/")
    memory.remember("Shared", project=first)
    assert known_in(memory, second) == ["Shared"]


@pytest.mark.parametrize("remotes", [(None, None), ("git@example.com:one/app.git", "git@example.com:two/app.git")])
def test_two_repositories_with_one_name_are_two(memory, tmp_path, remotes):
    first, second = (
        make_repository(tmp_path / side / "app", remote) for side, remote in zip("ab", remotes, strict=True)
    )
    memory.remember("Only here", project=first)
    memory.remember("Everywhere", is_global=True)
    assert known_in(memory, second) == ["Everywhere"]
    assert memory.search("only here", project=second) == []


def test_a_project_survives_a_new_remote_and_a_move(memory, project, tmp_path, monkeypatch):
    memory.remember("Kept")
    monkeypatch.chdir(tmp_path)
    git(project, "remote", "add", "origin", "git@example.com:team/shop.git")
    assert known_in(memory, project) == ["Kept"]
    git(project, "remote", "set-url", "origin", "git@example.com:team/store.git")
    assert known_in(memory, project.rename(tmp_path / "moved")) == ["Kept"]


def test_another_repository_in_the_same_folder_starts_afresh(memory, tmp_path):
    folder = make_repository(tmp_path / "work", "git@example.com:team/shop.git")
    memory.remember("About the shop", project=folder)
    shutil.rmtree(folder)
    make_repository(folder, "git@example.com:team/blog.git")
    memory.remember("About the blog", project=folder)
    assert known_in(memory, folder) == ["About the blog"]


def test_a_repository_inside_another_is_its_own(memory, project):
    memory.remember("Outer")
    assert known_in(memory, make_repository(project / "vendor" / "inner")) == []


def test_a_home_kept_in_git_does_not_join_its_folders(memory, home):
    git(home, "init")
    for name in "ab":
        (home / name).mkdir()
    memory.remember("In a", project=home / "a")
    assert known_in(memory, home / "b") == []


def test_windows_paths_group_whatever_their_case_and_slashes(memory):
    Story("C:\\Users\\dev\\shop").asks("first").edits("src\\cart.py").into(memory)
    Story("c:/users/dev/Shop/src").asks("second").into(memory)
    Story("D:\\shop").asks("other").into(memory)
    assert len(memory.sessions(project="C:\\Users\\dev\\shop")) == 2
    assert memory.history("src/cart.py", project="C:\\Users\\dev\\shop").changes[0].path == "src/cart.py"


@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[::-2])
def test_vanished_folders_group_alike_in_any_order(memory, order):
    refs = [
        SessionRef("codex", "a", "/gone/shop", "main"),
        SessionRef("codex", "b", "/gone/shop/web", "main"),
        SessionRef("codex", "c", "/gone/shop/.worktrees/fix", "fix", "git@example.com:team/shop.git"),
        SessionRef("codex", "d", "/elsewhere/store", "main", "https://example.com/team/shop"),
    ]
    projects.ensure(memory.store, places.of_session(SessionRef("codex", "parent", "/gone")))
    for index in order:
        projects.ensure(memory.store, places.of_session(refs[index]))
    assert len({projects.find(memory.store, places.of_session(ref)).id for ref in refs}) == 1
    assert len(ProjectQueries(memory.store).all()) == 2


def test_projects_that_prove_to_be_one_are_searched_as_one(memory, tmp_path):
    first, second = make_repository(tmp_path / "a", "git@example.com:team/shop.git"), make_repository(tmp_path / "b")
    Story(first).asks("refund rounding").into(memory)
    Story(second).asks("refund emails").into(memory)
    assert len(memory.search("refund", project=first)) == 1
    git(second, "remote", "add", "origin", "git@example.com:team/shop.git")
    assert len(memory.search("refund", project=second)) == len(memory.search("refund", project=first)) == 2


def test_a_mistyped_folder_is_an_error(memory):
    with pytest.raises(NotFound, match="no folder"):
        memory.search("anything", project="/no/such/folder")


@pytest.mark.parametrize(
    "pattern", ["{project}", "{parent}", "*/sho?", "git@example.com:team/shop.git", "example.com/team"]
)
def test_an_excluded_project_is_neither_stored_nor_told_anything(memory, project, home, tmp_path, pattern):
    git(project, "remote", "add", "origin", "git@example.com:team/shop.git")
    git(project, "worktree", "add", tmp_path / "feature")
    memory.remember("A global preference", kind="preference", is_global=True)
    memory.exclude(pattern.format(project=project, parent=project.parent))

    session = Live(tmp_path / "feature")
    assert session.starts() == session.asks("zeppelin plans") == ""
    session.folder = str(home)  # the agent changes folder, but the session is still the project's
    session.runs("echo zeppelin")
    imported = memory.import_logs([Story(project).asks("zeppelin plans").save()])
    with pytest.raises(InvalidInput, match="excluded"):
        memory.remember("zeppelin")

    assert "excluded" in imported.skipped[0].reason
    assert memory.stats(all_projects=True).sessions == 0
    assert b"zeppelin" not in everything_on_disk(home / "hardwon")


def test_including_a_project_again_imports_what_was_passed_over(memory, project):
    log = Story(project).asks("hello there").says("hi").save()
    memory.exclude(project)
    assert memory.import_logs([log]).prompts == 0
    memory.exclude(project, remove=True)
    assert memory.import_logs([log]).prompts == 1


def test_a_project_is_named_by_its_name_id_or_remote_from_anywhere(memory, tmp_path):
    folder = make_repository(tmp_path / "a", "git@example.com:team/till.git")
    memory.remember("Kept", project=folder)
    for name in ("till", "Till", memory.projects()[0].id, "example.com/team/till", "https://example.com/team/till.git"):
        assert known_in(memory, name) == ["Kept"]
    memory.remember("Never run `make wipe`", kind="rule", project="till")
    assert memory.check("make wipe", project="till").decision == memory.check("make wipe", project=folder).decision
    assert memory.check("make wipe", project="till").decision == "block"


def test_a_project_whose_folder_is_gone_takes_memories_by_name(memory):
    Story("/gone/till").asks("first").into(memory)
    memory.remember("Never run `make wipe`", kind="rule", project="till")
    assert memory.check("make wipe", project="till").decision == "block"
    assert [one.name for one in memory.projects()] == ["till"]


def test_a_name_that_could_mean_two_projects_is_refused(memory, project, tmp_path):
    for path in ("a/app", "b/app", "docs"):
        memory.remember("Here", project=make_repository(tmp_path / path))
    (project / "docs").mkdir()
    with pytest.raises(InvalidInput, match=r"2 projects are called app.*a/app.*b/app"):
        memory.forget_project("app")
    with pytest.raises(InvalidInput, match="both a folder here and another project"):
        memory.forget_project("docs")
    assert known_in(memory, "./docs") == []
