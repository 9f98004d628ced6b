"""Rows as the first release grouped them, taken through the upgrade's step."""

from hardwon.capture import places
from hardwon.capture.project_queries import Project, ProjectQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.memories import writing as memories
from hardwon.upgrade import regrouping
from tests.support.commands import make_repository
from tests.support.stories import Story


def old_project(memory, name, folders, remotes=()):
    """With a session in each folder. `remotes` are spelled as they were stored, the latest last."""
    store, found = memory.store, [places.locate(one) for one in folders if str(one).startswith("/")]
    keys = [f"remote:{one}" for one in remotes] + [f"folder:{one}" for one in folders]
    keys += [f"checkout:{one.checkout}" for one in found if one.checkout]
    id = f"p{len(ProjectQueries(store).all())}old"
    project = ProjectQueries(store).save(Project(id, 0, name, str(folders[-1]), "".join(remotes[-1:]), 1), keys)
    for folder in map(str, folders):
        row = {"id": f"s{folder}", "agent": "codex", "native_id": folder, "project": id, "folder": folder}
        row |= {"root": folder, "branch": "", "title": "", "parent": "", "started_at": 1, "last_at": 1}
        SessionQueries(store).add(row | {"live_at": 0, "ended_at": 0})
    return project


def old_rule(memory, project, text, session=""):
    evidence = [{"event": "", "session": str(session), "at": 1, "quote": text}]
    memories.write(memory.store, project=project.id, kind="rule", text=text, author="user", evidence=evidence, now=1)


def upgraded(memory):
    """Twice, since a step may be repeated."""
    seen = []
    for _ in range(2):
        after = ""
        while after is not None:
            after = regrouping.step(memory.store, memory.config, after)
        seen.append(sorted((one.name, one.sessions, one.remote or "") for one in memory.projects()))
    assert seen[0] == seen[1]
    return seen[0]


def test_clones_of_a_template_are_parted_and_no_rule_is_lost(memory, tmp_path):
    names = ("bakery", "garage")
    bakery, garage = folders = [make_repository(tmp_path / name, f"git.example:ltd/{name}") for name in names]
    remotes = ["git.example/kits/starter", *(f"git.example/ltd/{name}" for name in names)]
    project = old_project(memory, "starter", folders, remotes)
    old_rule(memory, project, "Never run `make wipe`")
    old_rule(memory, project, "Never run `make burn`", session=bakery)
    memory.publish()

    assert upgraded(memory) == [(name, 1, f"git.example/ltd/{name}") for name in names]
    assert [memory.check("make wipe", project=one).decision for one in folders] == ["block", "block"]
    assert [memory.check("make burn", project=one).decision for one in folders] == ["block", "allow"]
    assert memory.list(project=make_repository(tmp_path / "florist", "git.example:kits/starter")) == []
    memory.forget_project(garage)
    assert len(memory.list(project=bakery)) == 2


def test_slivers_and_spellings_are_joined_and_names_mended(memory, project, home, tmp_path):
    Story(project).asks("Round the total").into(memory)
    for city in ("oslo", "lima"):
        sliver = old_project(memory, city, [home / "conductor/workspaces/shop" / city])
        old_project(memory, city, [home / "conductor/workspaces/till" / city])
    old_rule(memory, sliver, "Never run `make wipe`")
    old_project(memory, "blog", ["/gone/a"], ["ssh.github.com/acme/blog"])
    old_project(memory, "blog", ["/gone/b"], ["github.com/acme/blog"])
    old_project(memory, ".", ["."])
    old_project(memory, "origin", [make_repository(tmp_path / "stock", str(tmp_path / "origin.git"))])

    expected = [("blog", 2, "github.com/acme/blog"), ("shop", 3, ""), ("stock", 1, ""), ("till", 2, "")]
    assert upgraded(memory) == [*expected, ("unfiled", 1, "")]
    assert memory.check("make wipe").decision == "block"
    memory.split_project(sliver.id)
    assert memory.check("make wipe").decision == "allow"


def test_worktrees_that_were_taken_for_the_homes_are_parted(memory):
    project = old_project(memory, "dev", ["/home/dev/.worktrees/till/a", "/home/dev/.worktrees/shop/b", "/home/dev"])
    ProjectQueries(memory.store).drop_keys([f"folder:/home/dev/.worktrees/{one}" for one in ("till/a", "shop/b")])
    old_rule(memory, project, "Never run `make wipe`")
    assert upgraded(memory) == [("dev", 1, ""), ("shop", 1, ""), ("till", 1, "")]
