"""The dashboard on a shared store."""

from hardwon.projects.actions import known_project
from tests.support.actors import as_agent
from tests.support.dashboard import visiting
from tests.support.stories import Live


def test_a_teammates_global_memories_and_recalls_are_on_no_page(join):
    first, second = join("first"), join("second")
    with first.acting() as memory:
        shared = memory.remember("Refunds live in src/refunds.py")
        private = as_agent(memory).remember("I read src/refunds.py aloud to my heron", is_global=True)
        gate = memory.remember("Never run `heronctl wipe`", kind="rule", is_global=True)
        live = Live(first.project, "theirs")
        assert "heron" in live.starts()
        live.asks("Look at the refunds")
        live.send("PreToolUse", tool_name="Bash", tool_input={"command": "heronctl wipe"})
        live.ends()
        memory.learn()

    def seen_by(member):
        with member.acting() as memory, visiting(memory) as visitor:
            pages = visitor.crawl(each=2)
            for project in (known_project(memory).id, "all"):
                asked = {"q": "refunds aloud wipe", "task": "refunds aloud", "kind": "", "project": project}
                paths = ("/", "/search", "/work/brief", "/review", "/gates", "/gates/log", "/recalls")
                pages += [visitor.open(path, **asked) for path in paths]
            pages += [visitor.open("/session", id="theirs"), visitor.open("/recalls", item=shared.id)]
            named = (f"/memory/{private.id}", f"/item/{private.id}", f"/gate/{gate.id}")
            statuses = {visitor.get(path).status for path in named}
            statuses |= {visitor.post(f"/gate/{gate.id}/lift").status}
            return "".join(page.html for page in pages), statuses, visitor.open("/recalls").total

    html, statuses, recalls = seen_by(second)
    assert shared.text in html and "Look at the refunds" in html and "a teammate’s word" in html
    assert [word for word in ("heron", private.id, gate.id) if word in html] == []
    assert (statuses, recalls) == ({404}, 0)

    html, statuses, recalls = seen_by(first)
    assert private.text in html and statuses == {200, 303} and recalls
