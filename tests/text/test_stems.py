import re

from snowballstemmer.porter_stemmer import PorterStemmer

from hardwon.text.stems import stems_of
from tests.support.outside import ROOT


def test_the_newest_pythons_stemmer_gives_the_stored_terms():
    words = sorted(
        {*re.findall(r"\w+", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8").lower()), "naïvely", "記憶"}
    )
    assert len(words) > 500 and PorterStemmer().stemWords(words) == stems_of(words)
