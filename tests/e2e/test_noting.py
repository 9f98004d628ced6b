"""On the real clients: the agent is asked to note what should last, and its note reaches the next session."""

import pytest

from hardwon.claims.notes import INSTRUCTION
from tests.rig import clients, plugin_hosts
from tests.rig.gemini import gemini
from tests.support.commands import hardwon_json

SAID, RULE = "Preise bitte immer in ganzen Cent", "Preise werden in ganzen Cent gespeichert."
OTHERS = {
    "codex": clients.codex,
    "gemini": gemini,
    "opencode": plugin_hosts.opencode,
    "pi": plugin_hosts.pi,
    "gptme": plugin_hosts.gptme,
}
ASKED = INSTRUCTION[:60]


@pytest.mark.parametrize("name", ["claude-code", *(pytest.param(name, marks=pytest.mark.full) for name in OTHERS)])
def test_a_note_in_the_reply_is_in_force(set_up, shop, name):
    set_up(name)
    client = OTHERS.get(name, clients.claude_code)
    run = client(shop, f"Repariere den Test. {SAID}", [{"text": f'Erledigt.\n\nHardwon rule: {RULE} — "{SAID}"'}])
    assert run.sent(index=0).count(ASKED) == 1
    (rule,) = hardwon_json("beliefs")["beliefs"]
    assert (rule["text"], [one["quote"] for one in rule["evidence"]]) == (RULE, [SAID])
