"""Several people's whole stores in one database."""

import threading
import time
from collections import Counter

import pytest

import hardwon as package
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.actor import Actor
from hardwon.core.errors import StoreError
from hardwon.journal import learn as diary
from hardwon.memories import writing
from hardwon.playbook.actions import revise
from hardwon.runtime.drain import drain
from tests.support.commands import git, hardwon, hardwon_json, make_repository
from tests.support.prompts import log, ran, say
from tests.support.stories import Live


def texts(memory, **options):
    return {one.text for one in memory.list(**options)}


def test_project_knowledge_is_shared_and_names_its_author(join):
    first, second = join("one"), join("two")
    id = first.memory.remember("Invoices are rounded to whole cents", kind="decision", project=first.project).id

    with second.acting():
        [shown] = hardwon_json("list")["memories"]
        assert (shown["id"], shown["person"], shown["machine"]) == (id, "one@example.com", "one-laptop")
        assert "from one@example.com" in hardwon("list").stdout
        assert "decision, from teammate one@example.com" in Live(second.project, "one").starts()
    with first.acting():
        assert "example.com" not in hardwon("list").stdout + Live(first.project, "one").starts()


def test_a_teammate_can_correct_and_archive_project_knowledge(join):
    one, two = join("one"), join("two")
    said = one.memory.remember("Deploys go out on Tuesdays", project=one.project)
    corrected = two.memory.correct(said.id, "Deploys go out daily")
    assert [(m.text, m.person) for m in one.memory.list(project=one.project)] == [(corrected.text, "two@example.com")]
    one.memory.archive(corrected.id)
    assert two.memory.list(project=two.project) == []


def test_a_global_memory_reaches_its_persons_machines_and_nobody_else(join):
    owner, desktop, other = join("one"), join("one", "desktop"), join("two")
    with owner.acting() as memory:
        memory.remember("The shop has a cart")
        secret = memory.remember("I like answers in limericks", kind="preference", is_global=True, files=["cart.py"])
        memory.feedback("up", secret.id)
        assert "limericks" in Live(owner.project, "one").starts()
        memory.learn()

    with desktop.acting() as memory:
        assert secret.text in texts(memory)
        assert [hit.id for hit in memory.search("limericks")] == [secret.id]
    with other.acting() as memory:
        memory.learn()
        live = Live(other.project, "two")
        told = live.starts() + live.asks("answers in limericks") + live.before("Edit", file_path="cart.py")
        assert "cart" in told
        commands = ["list --all-projects", "search answers --all-projects", "last -n 9", "context", "feedback log"]
        printed = "".join(hardwon(*command.split()).stdout for command in commands)
        assert "I like" not in told + printed
        assert memory.stats().memories == 1
        for command in ("show", "forget", "why"):
            assert hardwon_json(command, secret.id, code=1)["error"]["code"] == "not_found"


def test_two_people_who_say_the_same_globally_have_one_each(join):
    first, second = join("one"), join("two")
    ids = [member.memory.remember("Answer briefly", is_global=True).id for member in (first, second)]

    first.memory.forget(ids[0])

    assert (texts(first.memory, all_projects=True), texts(second.memory, all_projects=True)) == (
        set(),
        {"Answer briefly"},
    )


def test_a_projects_gate_binds_those_who_trust_it_and_a_global_one_its_person(join):
    first, second = join("one"), join("two")
    with first.acting() as memory:
        memory.remember("Never force-push to main", kind="rule")
        memory.remember("Never run `terraform destroy`", kind="rule", is_global=True)
        assert first.decision("terraform destroy") == "deny"

    with second.acting() as memory:
        Live(second.project, "one").starts()
        assert second.decision("git push -f origin main") == "allow"
        memory.trust_team_rules()
        assert second.decision("git push -f origin main") == "deny"
        assert second.decision("terraform destroy") == memory.check("terraform destroy").decision == "allow"


def test_nobody_else_can_open_a_persons_gate(join):
    owner, other = join("one"), join("two")
    id = owner.memory.remember("Never run `make release`", kind="rule", project=owner.project).id

    with other.acting():
        hardwon("gate", "off", id)
        for command in (["archive"], ["forget"], ["correct", "Releases are fine"], ["review", "--reject"]):
            arguments = [*command, id] if command[0] == "review" else [command[0], id, *command[1:]]
            assert "only they can change it" in hardwon(*arguments, code=1).stderr

    owner.memory.learn()
    assert owner.decision("make release") == "deny"


def test_nobody_else_can_vote_a_persons_gate_down_or_have_it_replaced(join):
    owner, other = join("one"), join("two")
    id = owner.memory.remember("Never run `make release`", kind="rule", project=owner.project).id
    _, suggestion = revise(other.memory, Actor("agent"), id, retire=True)

    with other.acting() as memory:
        for command in (["feedback", "down", id], ["review", "--accept", suggestion.id]):
            assert "only they can change it" in hardwon(*command, code=1).stderr
        Live(other.project).asks("From now on, always run `make release`.")
        [contrary] = [one for one in memory.review() if one.id != suggestion.id]
        assert contrary.conflicts
        memory.accept(contrary.id)

    owner.memory.learn()
    assert owner.decision("make release") == "deny"


def test_nobody_else_can_make_a_persons_warning_block(join):
    owner, other = join("one"), join("two")
    with owner.acting() as memory:
        Live(owner.project).runs("rm -rf cache")
        id = memory.feedback("down").gate.id

    for _ in range(3):
        other.memory.feedback("up", id)

    assert owner.memory.check("rm -rf cache", project=owner.project).decision == "warn"


def test_in_ones_own_database_a_gate_holds_whatever_name_each_machine_goes_by(join):
    laptop, desktop = (join(name, own_database="on") for name in ("one", "two"))
    laptop.memory.remember("Never run `make release`", kind="rule", is_global=True)
    desktop.memory.learn()
    assert (desktop.decision("make release"), desktop.memory.sharing()) == ("deny", None)


def test_global_notes_stay_with_their_person(join):
    first, second = join("one"), join("two")
    (first.project.parent / ".claude").mkdir()
    (first.project.parent / ".claude" / "CLAUDE.md").write_text("# Me\nMy salary review is in the spring.\n")
    with first.acting() as memory:
        memory.learn()
        assert memory.search("salary review")

    with second.acting() as memory:
        memory.learn()
        assert not memory.search("salary review", all_projects=True)
        assert "CLAUDE.md" not in hardwon("notes", "list", "--all-projects").stdout


def test_what_is_learned_is_signed_by_who_said_it_whoever_learns_it(join):
    first, second = join("one"), join("two")
    first.memory.import_logs([log(first.project, 1, "From now on, always use tabs in this project.")])
    second.memory.remember("Always use tabs in this project.", kind="rule", is_global=True)

    second.memory.study()

    [learned] = first.memory.list(project=first.project)
    assert (learned.scope, learned.person, learned.machine) == ("project", "one@example.com", "one-laptop")


def test_the_latest_call_and_the_current_session_are_ones_own(join):
    first, second = join("one"), join("two")
    for member, command in ((first, "make mine"), (second, "make theirs")):
        with member.acting() as memory:
            Live(member.project, command).asks("build it")
            Live(member.project, command).runs(command)
            memory.learn()

    with first.acting() as memory:
        assert "make mine" in hardwon("feedback", "up").stdout
        assert memory.checkpoint().session == "make mine"


def test_a_live_session_is_left_to_its_own_machine(join):
    first, second = join("one"), join("two")
    with first.acting() as memory:
        Live(first.project, "one").asks("From now on, always use tabs in this project.")
        assert memory.sessions()

    assert (second.memory.study(), first.memory.study()) == (0, 1)


def test_workers_that_start_together_learn_each_session_once(join, monkeypatch):
    members, studied, real = [join(name) for name in ("one", "two", "three")], Counter(), diary.Tally.conclude
    say(members[0].memory, members[0].project, 0, "Set up the shop")
    members[0].memory.import_logs(
        [log(members[0].project, day, "Always use tabs in this project.") for day in (1, 2, 3)]
    )

    def counted(tally, study, session, *arguments, **options):
        studied[session["native_id"]] += 1
        time.sleep(0.1)
        real(tally, study, session, *arguments, **options)

    monkeypatch.setattr(diary.Tally, "conclude", counted)
    left = []

    def learn(memory):
        memory.study()
        left.append(len(SessionQueries(memory.store).unlearned(time.time(), 9)))

    threads = [threading.Thread(target=learn, args=(member.memory,)) for member in members]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert (studied, left) == ({"day-1": 1, "day-2": 1, "day-3": 1}, [0, 0, 0])
    [learned] = members[1].memory.list(project=members[1].project)
    assert len(learned.evidence) == 3


def test_the_person_is_the_email_address_in_git_and_outlasts_a_change_of_it(project):
    git(project, "config", "--global", "user.email", "Dev@Example.com")
    assert hardwon_json("remember", "Tabs are used")["person"] == "dev@example.com"

    git(project, "config", "--global", "user.email", "new@example.com")

    with package.open() as memory:
        assert memory.remember("Spaces are not").person == "dev@example.com"


def test_a_writer_waits_for_its_own_project_and_for_no_other(join):
    ana, bo = join("ana"), join("bo")
    api = make_repository(bo.project.parent / "api", "git@example.com:team/api.git")
    with bo.acting() as memory:
        sessions = {"api": Live(api), "shop": Live(bo.project)}
        for live in sessions.values():
            live.asks("Begin")
        memory.learn()
    store, shop = ana.memory.store, ana.memory.project(ana.project).id

    def run(name, text):
        with bo.acting():
            sessions[name].send("PostToolUse", tool_name="Bash", tool_input={"command": text}, tool_response={})
        return drain(bo.memory.store, bo.memory.config, wait=0.05)

    with store.within(shop), store.transaction():
        writing.write(store, project=shop, kind="fact", text="Walruses swim.", author="user", evidence=[], now=1.0)
        assert run("api", "make narwhal") == 1
        assert bo.memory.study() == 1
        with pytest.raises(StoreError, match="Another process is writing"):
            run("shop", "make tapir")
    assert bo.finds("Walruses") and bo.finds("tapir") and ana.finds("narwhal")


def test_two_projects_learners_take_turns_since_both_may_change_a_global_memory(join):
    one, other = join("one").memory.store, join("one", "desktop").memory.store
    with one.within("shop", and_global=True), one.transaction():
        with other.within("api"), other.transaction(0.05):
            pass
        with (
            pytest.raises(StoreError, match="Another process is writing"),
            other.within("api", and_global=True),
            other.transaction(0.05),
        ):
            pass


def test_a_teammates_words_neither_replace_my_learned_rule_nor_arm_my_gate_again(join):
    me, mate = join("one"), join("two")
    wiped = [ran("docker compose down -v"), "👎 that wiped my data"]
    say(me.memory, me.project, 1, "From now on, always use pnpm.", *wiped)
    (lesson,) = me.memory.list(kind="lesson", project=me.project)
    me.memory.gate_off(lesson.id)
    say(mate.memory, mate.project, 2, "From now on, always use yarn.", *wiped)
    rules = me.memory.list(kind="rule", project=me.project)
    assert {one.status for one in rules if "pnpm" in one.text} == {"active"}
    assert me.memory.check("docker compose down -v", project=me.project).decision == "allow"
