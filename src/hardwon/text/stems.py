"""Porter's algorithm. It is frozen, so stored terms stay right when a library is upgraded or swapped."""

import sys
import threading

if sys.version_info >= (3, 15):  # PyStemmer has no wheels there. This is the same code, generated as Python.
    from snowballstemmer.porter_stemmer import PorterStemmer

    _stemmer = PorterStemmer()
else:
    from Stemmer import Stemmer

    _stemmer = Stemmer("porter", 0)
_lock = threading.Lock()


def stems_of(words: list[str]) -> list[str]:
    with _lock:
        return list(_stemmer.stemWords(words))
