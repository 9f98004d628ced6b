"""Clones that part, folders that are gone, and the person's own merges and splits."""

import json
import os
import shutil
import subprocess

import pytest

import hardwon as package
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.projects.actions import known_project
from tests.support.commands import git, hardwon, make_repository
from tests.support.stories import Live, Story

RULE = "Never run `make wipe`"
STARTER = "https://git.example/kits/starter.git"


def forbid(memory, folder, rule=RULE):
    return memory.remember(rule, kind="rule", project=folder)


def blocks(memory, folder, command="make wipe"):
    return memory.check(command, project=folder).decision == "block"


def groups(memory):
    """Each project's name, with the ids of its sessions."""
    found = [(one.name, sorted(each.session for each in memory.sessions(project=one))) for one in memory.projects()]
    return sorted(one for one in found if one[1])


def worked(memory, folder, id, *calls, branch="main"):
    story = Story(folder, session=id, branch=branch).asks(f"Tidy the {id} page")
    for command, output in calls:
        story.runs(command, output)
    story.into(memory)


def commit(folder, words):
    git(folder, "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "--allow-empty", "-m", words)
    return subprocess.check_output(["git", "log", "-1", "--oneline"], cwd=folder, text=True)


def point(folder, name):
    git(folder, "remote", "set-url", "origin", f"https://git.example/{name}.git")


@pytest.fixture
def twins(memory, tmp_path):
    folders = [make_repository(tmp_path / name, STARTER) for name in ("bakery", "garage")]
    for folder in folders:
        worked(memory, folder, f"first-{folder.name}")
    return folders


def test_clones_of_a_template_part_with_what_was_done_in_each(memory, twins):
    bakery, garage = twins
    rule, task = forbid(memory, bakery), memory.add_task("Order flour", project=bakery)
    forbid(memory, garage, "Never run `make scrap`")
    point(bakery, "bread/bakery")
    point(garage, "cars/garage")

    assert [blocks(memory, one) for one in twins] == [True, False]
    assert [blocks(memory, one, "make scrap") for one in twins] == [False, True]
    assert groups(memory) == [("bakery", ["first-bakery"]), ("garage", ["first-garage"])]
    assert {one.remote for one in memory.projects()} == {"git.example/bread/bakery", "git.example/cars/garage"}
    assert [one.id for one in memory.tasks(project=bakery)] == [task.id]
    assert memory.search("bakery page", project=bakery)[0].session == "first-bakery"
    assert memory.search("bakery", project=garage) == []
    assert forbid(memory, bakery).id == rule.id
    assert forbid(memory, garage).id != rule.id and blocks(memory, garage)


def test_the_next_clone_of_a_template_does_not_join_the_last(memory, tmp_path):
    bakery = make_repository(tmp_path / "bakery", STARTER)
    forbid(memory, bakery)
    point(bakery, "bread/bakery")
    assert blocks(memory, bakery)
    garage = make_repository(tmp_path / "garage", STARTER)
    assert not blocks(memory, garage)
    memory.remember("Tyres", project=garage)
    assert sorted(one.name for one in memory.projects()) == ["bakery", "starter"]


def test_a_clone_of_a_template_folder_parts_from_it(memory, project, tmp_path):
    git(tmp_path, "clone", project, bakery := tmp_path / "bakery")
    forbid(memory, bakery)
    point(bakery, "bread/bakery")
    assert blocks(memory, bakery) and not blocks(memory, project)


def test_forgetting_a_template_spares_a_clone_that_has_left_it_unseen(memory, twins):
    point(twins[0], "bread/bakery")
    memory.forget_project(twins[1])
    assert groups(memory) == [("bakery", ["first-bakery"])]


def test_clones_that_follow_a_renamed_remote_one_by_one_end_as_one(memory, twins):
    forbid(memory, twins[1])
    point(twins[0], "new-owner/starter")
    assert blocks(memory, twins[0]) and len(memory.projects()) == 2
    point(twins[1], "new-owner/starter")
    assert blocks(memory, twins[1])
    assert groups(memory) == [("starter", ["first-bakery", "first-garage"])]


def test_a_move_to_another_disk_keeps_the_project_and_a_copy_does_not(memory, tmp_path):
    commit(old := make_repository(tmp_path / "till"), "first")
    forbid(memory, old)
    copy = shutil.copytree(old, tmp_path / "venture")
    assert not blocks(memory, copy)
    memory.remember("Its own", project=copy)
    new = shutil.copytree(old, tmp_path / "disk2/checkout", copy_function=shutil.copy)  # which keeps no times
    shutil.rmtree(old)
    assert blocks(memory, new) and not blocks(memory, copy)


def test_a_superprojects_rules_hold_in_its_submodules_beside_their_own(memory, project, tmp_path):
    commit(library := make_repository(tmp_path / "library"), "first")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/library")
    inside = project / "vendor/library"
    forbid(memory, project)
    forbid(memory, library, "Never run `make scrap`")
    memory.add_gate(paths=["vendor/library/locked.c"], project=project)
    assert (
        blocks(memory, inside) and blocks(memory, inside, "make scrap") and blocks(memory, inside, "echo x > locked.c")
    )
    assert blocks(memory, project, "cd vendor/library && make wipe")
    assert not blocks(memory, library) and not blocks(memory, project, "make scrap")
    assert RULE in memory.context(project=inside).text
    memory.exclude(project)
    with pytest.raises(InvalidInput, match="excluded"):
        forbid(memory, inside)


def test_a_session_in_a_parent_folder_is_told_each_repositorys_rules_once_and_stays_its_own(memory, tmp_path):
    api, web, _ = (make_repository(tmp_path / "code" / name, f"git.example:a/{name}") for name in ("api", "web", "hr"))
    memory.remember("Amounts are whole cents", kind="rule", project=api)
    memory.remember("Buttons are green", kind="preference", project=web)
    memory.remember("Salaries are secret", kind="rule", project="../code/hr")
    memory.exclude("git.example/a/hr")
    live = Live(api.parent, "above")
    assert "cents" not in live.starts() + live.asks("Reword the readme")
    assert "whole cents" in (told := live.is_about_to_edit("api/README.md")) and "green" not in told
    assert live.is_about_to_edit("api/main.py") == live.is_about_to_edit("hr/pay.py") == ""
    assert "green" in live.before("Bash", command="cd web && make")
    assert groups(memory) == [("code", ["above"])]


def test_a_folder_whose_name_is_not_utf8_is_one_project_for_commands_and_hooks(memory, tmp_path):
    folder = make_repository(tmp_path / "cafe").rename(tmp_path / os.fsdecode(b"caf\xe9"))
    forbid(memory, folder)
    assert blocks(memory, folder)
    (folder / "CLAUDE.md").write_text("Zebras are striped here")
    assert memory.search("zebras", project=folder)
    hardwon("team", "share", "--project", folder)
    assert (folder / "hardwon-rules.toml").exists()
    assert RULE in Live(tmp_path / "caf\ufffd").starts()  # as an agent written in JavaScript reports it
    assert not blocks(memory, make_repository(tmp_path / "cafe").rename(tmp_path / os.fsdecode(b"caf\xe8")))
    assert [one.name for one in memory.projects()] == ["caf\\xe9"]


def test_no_project_is_called_dot_origin_or_bare(memory, project, tmp_path):
    commit(project, "first")
    git(tmp_path, "clone", "--bare", project, "origin.git")
    git(project, "remote", "add", "origin", tmp_path / "origin.git")
    git(tmp_path, "clone", "--bare", make_repository(tmp_path / "seed"), "till/.bare")
    (tmp_path / "till/.git").write_text("gitdir: ./.bare\n")
    for folder, id in (project, "a"), (".", "b"), (tmp_path / "till", "c"):
        worked(memory, folder, id)
    assert groups(memory) == [("shop", ["a"]), ("till", ["c"]), ("unfiled", ["b"])]


LAYOUTS = [
    "{home}/conductor/workspaces/{name}/{id}",
    "{home}/.codex/worktrees/{id}/{name}",
    "{home}/.cursor/worktrees/{name}/{id}/web",
    "{home}/.t3/worktrees/{name}/{id}",
    "{home}/.claude-worktrees/{name}/{id}",
    "{home}/.worktrees/{name}/{id}",
    "/var/tmp/vibe-kanban/worktrees/{id}/{name}",
    "{top}/{name}.worktrees/{id}",
    "{top}/{name}-worktrees/{id}",
    "{top}/{name}/.claude/worktrees/{id}",
    "C:\\Users\\dev\\.cursor\\worktrees\\{name}\\{id}",
]


@pytest.mark.sqlite
@pytest.mark.parametrize("layout", LAYOUTS)
def test_vanished_worktrees_join_their_repository_or_each_other(project, home, tmp_path, layout):
    with package.open() as memory:
        for name, id in ("shop", "a"), ("till", "c"), ("shop", "b"), ("till", "d"), ("stock", "e"):
            worked(memory, layout.format(home=home, top=tmp_path, name=name, id=id), id, branch=f"dev/{id}")
        assert sorted(one.session for one in memory.sessions(project=project)) == ["a", "b"]
        assert groups(memory) == [("shop", ["a", "b"]), ("stock", ["e"]), ("till", ["c", "d"])]


def test_a_worktree_whose_name_fits_two_repositories_goes_by_evidence_or_nowhere(memory, home, tmp_path):
    mine, theirs = (make_repository(tmp_path / side / "app", f"git.example:{side}/app") for side in ("mine", "theirs"))
    worked(memory, mine, "mine")
    worked(memory, theirs, "theirs")
    worked(memory, home / ".codex/worktrees/1/app", "unknown")
    worked(memory, home / ".codex/worktrees/2/app", "known", ("git log --oneline -1", commit(mine, "Add the till")))
    assert ("app", ["known", "mine"]) in groups(memory) and ("app", ["theirs"]) in groups(memory)


def test_a_worktree_does_not_join_a_namesake_that_has_none_of_its_history(memory, project, home):
    commit(project, "first")
    worked(memory, project, "here")
    log = "".join(f"abcde{number}f Step {number}\n" for number in range(5))
    worked(memory, home / "conductor/workspaces/shop/oslo", "other", ("git log --oneline", log))
    assert groups(memory) == [("shop", ["here"]), ("shop", ["other"])]


def test_a_folder_with_a_free_name_needs_evidence(memory, project, tmp_path):
    git(project, "remote", "add", "origin", "git@git.example:acme/shop.git")
    tip = commit(project, "first")
    git(project, "branch", "vk/1a2b-refunds")
    listing = f"{project}  1234abc [main]\n/gone/listed  1234abc [x]\n"
    worked(memory, project, "main", ("git worktree list", listing))
    worked(memory, f"{project}-login", "sibling", branch="feature/login")
    worked(memory, f"{project}-2", "second", ("git log --oneline | head", tip))
    worked(memory, "/var/tmp/vibe-kanban/worktrees/1a2b-refunds", "kanban", branch="vk/1a2b-refunds")
    worked(memory, "/gone/listed", "listed")
    worked(memory, "/gone/old-name", "pushed", ("git push -u origin HEAD", "To git.example:acme/shop.git\n"))
    worked(memory, "/home/user/shop", "cloud", ("git push origin x", "To http://127.0.0.1:41893/git/acme/shop\n"))
    remotes = "origin\tgit@git.example:acme/shop.git (fetch)\n"
    worked(memory, f"{project}-api", "api")
    worked(memory, "/other-laptop/shop", "namesake")
    worked(memory, "/gone/visitor", "visitor", ("cd ../shop", ""), ("git remote -v", remotes))
    worked(memory, "/gone", "parent", ("git -C shop remote -v", remotes), branch="")
    joined = {one.session for one in memory.sessions(project=project)}
    assert joined == {"main", "sibling", "second", "kanban", "listed", "pushed", "cloud"}
    assert len(memory.projects()) == 5


def test_the_vanished_worktrees_of_an_excluded_repository_are_not_imported(memory, project, home):
    memory.exclude(project)
    for id, folder in enumerate(
        [home / "conductor/workspaces/shop/oslo", f"{project}.worktrees/x", f"{project}-login"]
    ):
        worked(memory, folder, f"s{id}", branch="login")
    worked(memory, home / "conductor/workspaces/till/oslo", "kept")
    assert groups(memory) == [("till", ["kept"])]


def test_worktrees_with_no_name_in_their_paths_join_each_other_by_a_commit(memory):
    for id, tip in ("a", "1a2b3c4"), ("b", "1a2b3c4"), ("c", "9f8e7d6"):
        worked(memory, f"/var/tmp/vibe-kanban/worktrees/{id}", id, ("git log --oneline -1", f"{tip} Start"))
    assert sorted(sessions for _, sessions in groups(memory)) == [["a", "b"], ["c"]]


def test_an_automatic_merge_is_undone_for_good(memory, project, home):
    worked(memory, project, "main")
    worked(memory, oslo := home / "conductor/workspaces/shop/oslo", "oslo")
    export = home / "before.jsonl"
    memory.export(export)
    (merged,) = known_project(memory, project).merged
    assert memory.split_project(merged.id).sessions == 1
    worked(memory, oslo, "again")
    worked(memory, oslo.with_name("lima"), "lima")
    memory.import_logs([export])
    assert groups(memory) == [("shop", ["again", "oslo"]), ("shop", ["lima", "main"])]


def test_a_clone_that_was_split_off_stays_so_until_it_is_merged_by_hand(memory, twins):
    bakery, garage = twins
    forbid(memory, garage)
    done = memory.split_project(bakery)
    worked(memory, bakery, "later")
    assert (done.project.name, done.project.remote) == ("bakery", None)
    assert groups(memory) == [("bakery", ["first-bakery", "later"]), ("starter", ["first-garage"])]
    assert not blocks(memory, bakery) and blocks(memory, garage)
    memory.merge_projects("bakery", into="starter")
    assert blocks(memory, bakery) and len(memory.projects()) == 1


def test_undoing_a_merge_gives_each_side_back_its_own(memory, tmp_path):
    till, shop, blog = (make_repository(tmp_path / name, f"git.example:a/{name}") for name in ("till", "shop", "blog"))
    for folder in till, shop, blog:
        worked(memory, folder, folder.name)
    Story(till, session="said").asks("From now on, always use pnpm.").into(memory)
    rule, task = forbid(memory, till), memory.add_task("Count the coins", project=till)
    memory.learn()
    before, learned = {one.id: one for one in memory.projects()}, {one.id for one in memory.list(project=till)}

    memory.merge_projects("till", into="shop")
    memory.merge_projects("shop", into="blog")
    memory.learn()
    assert blocks(memory, blog) and [one.remote for one in memory.projects()] == ["git.example/a/blog"]
    later = memory.correct(rule.id, "Never run `make scrap`")
    memory.remember("Written in the blog", project=blog)
    memory.split_project("shop")
    assert blocks(memory, shop, "make scrap") and not blocks(memory, blog, "make scrap")
    memory.split_project(till)
    memory.learn()

    assert {one.id: one for one in memory.projects()} == before
    assert {one.id for one in memory.list(project=till)} == learned - {rule.id} | {later.id}
    assert [one.text for one in memory.list(project=blog)] == ["Written in the blog"]
    assert memory.list(project=shop) == []
    assert [one.id for one in memory.tasks(project=till)] == [task.id]
    assert memory.search("pnpm", project=till) and not memory.search("pnpm", project=shop)


def test_an_export_does_not_join_what_a_template_became(memory, twins, tmp_path, monkeypatch):
    memory.export(export := tmp_path / "starter.jsonl")
    monkeypatch.delenv("HARDWON_DATABASE_URL", raising=False)
    with package.open(tmp_path / "other") as other:
        florist = make_repository(tmp_path / "florist", STARTER)
        forbid(other, florist)
        point(florist, "flowers/florist")
        assert blocks(other, florist)
        other.import_logs([export], trust=True)
        assert other.sessions(project=florist) == []
        assert known_project(other, florist).remote == "git.example/flowers/florist"


def test_bad_changes_are_refused(memory, project, tmp_path):
    worked(memory, project, "a")
    worked(memory, "/gone/till", "b")
    with pytest.raises(InvalidInput, match="one project already"):
        memory.merge_projects("shop", into=project)
    with pytest.raises(InvalidInput, match="all there is"):
        memory.split_project(project)
    with pytest.raises(NotFound, match="no merged project"):
        memory.split_project("nothing")
    for name in "", "a/b", "..", "till":
        with pytest.raises(InvalidInput):
            memory.rename_project(name)
    assert groups(memory) == [("shop", ["a"]), ("till", ["b"])]


def test_the_commands_and_their_undoing(project):
    def listed():
        return {one["name"]: one["sessions"] for one in json.loads(hardwon("projects", "--json").stdout)["projects"]}

    log = Story("/gone/till").asks("Count the coins").save()
    hardwon("import", log, Story(project).asks("Stack the shelves").save())
    hardwon("projects", "--project", "till", "rename", "Old till")
    for change in ("projects", "merge", "old till", "shop"), ("import", log, "--project", "shop"):
        said = hardwon(*change).stdout
        assert "1 session" in said and listed()["shop"] == 2
        assert "/gone/till" in hardwon("projects", "show").stdout
        hardwon(*said.partition("`hardwon ")[2].partition("`")[0].split())
        assert listed() == {"shop": 1, "Old till": 1}


@pytest.mark.parametrize(
    ("words", "decision"),
    [
        ("", None),
        ("show shop", None),
        ("merge a b", "deny"),
        ("--json split a", "deny"),
        ("--project a", None),
        ("--project show rename b", "deny"),
        ("rename b", "deny"),
    ],
)
def test_an_agent_may_only_look(project, words, decision):
    (live := Live(project)).before("Bash", command=f"hardwon projects {words}")
    assert live.answer.get("hookSpecificOutput", {}).get("permissionDecision") == decision
