import pytest

from hardwon.text.excerpts import gist


@pytest.mark.parametrize("size", [60, 600])
def test_an_agents_note_is_never_part_of_an_excerpt(size):
    reply = 'Carts now expire.\n\nHardwon decision: Abandoned carts expire after 30 days. — "keep them for 30 days"'
    assert gist(reply, {}, size) == "Carts now expire."
