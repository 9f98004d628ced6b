import random

from benchmarks.stress.made_up import word
from hardwon.claims import groups
from hardwon.claims.relations import Relation


def rule(text):
    return {"kind": "rule", "text": text}


def test_a_common_word_does_not_make_every_pair_worth_comparing(monkeypatch):
    chance, compare, compared = random.Random(0), groups.compare, []
    rows = [rule(f"Always deploy the {word(chance)} service") for _ in range(1000)]
    rows[400:400] = [plain := rule("Always deploy the service"), rare := rule("Always deploy the walrus service")]
    neighbours = groups.Neighbours(rows)
    monkeypatch.setattr(groups, "compare", lambda *pair: compared.append(pair) or compare(*pair))

    assert (plain, Relation.CONTRARY) in list(neighbours.related(rule("Never deploy the service")))
    assert (rare, Relation.CONTRARY) in list(neighbours.related(rule("Never deploy the walrus service")))
    assert len(compared) < 150
