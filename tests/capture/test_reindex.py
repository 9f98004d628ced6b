from hardwon.capture import reindex
from hardwon.index.queries import PassageQueries
from hardwon.memories.queries import MemoryQueries
from tests.support.logs import SAMPLES, TEXT_SAMPLES

_ALL = """SELECT item, project, session, role, start, stop, value, entities, terms FROM passages
          ORDER BY item, role, start, stop"""


def test_passages_are_rebuilt_as_they_were_first_made(memory, project):
    (project / "AGENTS.md").write_text("# Deploys\n\nThe staging cluster is called osprey.\n")
    memory.import_logs([SAMPLES / name for name in TEXT_SAMPLES])
    memory.remember("Refunds go through billing.py", tags=["money"])
    memory.archive(memory.remember("Invoices are numbered by year").id)
    memory.compact("".join(f"line {number} of the build\n" for number in range(5000)), command="make")
    memory.learn()
    store = memory.store
    before = store.tuples(_ALL)
    assert {row[0][0] for row in before} == set("emnor")
    assert reindex.everything(store) == 0

    PassageQueries(store).delete([row[0] for row in before])
    assert not memory.search("osprey")
    assert reindex.everything(store) == len({row[0] for row in before})
    assert store.tuples(_ALL) == before
    assert memory.search("osprey")


def test_an_item_that_is_gone_loses_its_passages(memory, project):
    id = memory.remember("Refunds go through billing").id
    MemoryQueries(memory.store).delete([id])
    assert reindex.everything(memory.store) == 1
    assert not PassageQueries(memory.store).of_item(id)
