"""Judges whether a note is worth offering unasked: still in its file, and not something that the host has loaded.

Texts are compared, not paths, so a link, an import and a pasted copy all count as loaded.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hardwon.agents import notes as habits
from hardwon.core.errors import InvalidInput
from hardwon.core.model import Place
from hardwon.core.redact import redact
from hardwon.notes import finding, reading
from hardwon.notes.rows import NoteRow
from hardwon.text.plain import clean

_IMPORT = re.compile(r"(?<![^\s(*_])@([\w.~/-]*\w)")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)  # hosts take no import from code
_IMPORT_DEPTH = 5


class NoteFilter:
    """For one question. Files are read only when a note turns out to be relevant."""

    def __init__(self, agent: str, place: Place) -> None:
        self._agent, self._place = agent, place
        self._habits = habits.HABITS.get(agent, habits.Habits())
        self._texts: dict[str, str] = {}

    def __call__(self, note: NoteRow) -> bool:
        if note["origin"] == finding.MIXED:  # one project's lessons must not turn up in another's prompt
            return False
        if note["machine"] == reading.MACHINE and reading.version(note["path"]) != note["stamp"].partition(" ")[0]:
            return False
        words = reading.words(note["text"])
        return not any(words in reading.words(text) for text in self.loaded_texts(Path(note["path"])))

    def loaded_texts(self, beside: Path = Path()) -> Iterator[str]:
        """All that the host gives this agent by itself."""
        files = (file for path in self._loaded(beside) for file in finding.markdown_in(path))
        return (text for file in files for text in self._with_imports(file, set()))

    def _loaded(self, note: Path) -> Iterator[Path]:
        """A subfolder's file counts too, since hosts load it once the work goes there."""
        root = Path(self._place.root)
        below = [folder for folder in note.parents if root in folder.parents and folder.name[0] != "."]
        folders = [root, *below]
        groups = ([folder / name for folder in folders for name in group] for group in self._habits.first_of)
        yield from next((paths for paths in groups if any(map(os.path.exists, paths))), [])
        yield from (folder / name for folder in folders for name in self._habits.always)
        yield from habits.user_files(os.environ).get(self._agent, [])
        for agent, folder in habits.memory_folders(os.environ, self._place.repository or self._place.root):
            if agent == self._agent:
                yield from (folder / name for name in habits.MEMORY_INDEXES)

    def _with_imports(self, file: str, seen: set[str], depth: int = 0) -> Iterator[str]:
        real = os.path.realpath(file)
        if real in seen or depth > _IMPORT_DEPTH or not reading.version(real):
            return
        seen.add(real)
        if real not in self._texts:
            with suppress(InvalidInput, OSError):
                self._texts[real] = reading.read(real, _as_loaded)
        yield (text := self._texts.get(real, ""))
        for name in _IMPORT.findall(_CODE.sub("", text)) if self._habits.imports else ():
            yield from self._with_imports(
                os.path.join(os.path.dirname(file), os.path.expanduser(name)), seen, depth + 1
            )


def _as_loaded(text: str) -> str:
    """Masked as notes are, but with any block that Hardwon exported, since the agent reads that too."""
    return redact(clean(text))
