"""One local memory for all of a developer's coding agents.

    with hardwon.open() as memory:
        hits = memory.search("jwt refresh", project=path)

Importing this package loads nothing else, because every hook call imports it.
"""

__all__ = ["Hardwon", "HardwonError", "open"]

TYPE_CHECKING = False  # Saves the import of `typing`.
if TYPE_CHECKING:
    from hardwon.api import Hardwon, open
    from hardwon.core.errors import HardwonError

    __version__: str
else:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            from hardwon.core.version import VERSION

            return VERSION
        if name not in __all__:
            raise AttributeError(f"module 'hardwon' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("hardwon.core.errors" if name == "HardwonError" else "hardwon.api"), name)
