"""Note files as text."""

from collections.abc import Sequence

from hardwon.capture.imported import KnowledgeBase
from hardwon.core.figures import counted
from hardwon.notes.records import NoteFile
from hardwon.text.plain import printable


def knowledge_base(base: KnowledgeBase) -> str:
    size = f"{counted(base.sections, 'section')} in {counted(base.files, 'file')}" if base.exists else "it is missing"
    return printable(
        f"{base.path}, for {f'the project in {base.project}' if base.project else 'all projects'}: {size}."
    )


def note_files(files: Sequence[NoteFile], bases: Sequence[KnowledgeBase]) -> str:
    lines = []
    for file in files:
        state = f"not read: {file.problem}" if file.problem else counted(file.sections, "section")
        lines.append(f"{file.path}  ({file.scope}, {state})")
    return printable("\n".join([*lines, *(f"Following {knowledge_base(base)}" for base in bases)]))
