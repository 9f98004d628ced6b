"""The rows of notes and of their files."""

from typing import TypedDict


class NoteFileRow(TypedDict):
    id: str
    project: str
    name: str
    machine: str
    path: str
    origin: str
    stamp: str
    problem: str
    person: str


class CountedFileRow(NoteFileRow):
    sections: int


class BareNoteRow(TypedDict):
    id: str
    file: str
    fingerprint: str
    at: float
    heading: str
    text: str


class NoteRow(BareNoteRow):
    """With its file's columns, and those that a search expects of whatever it finds."""

    kind: str
    tags: str
    files: str
    project: str
    machine: str
    path: str
    origin: str
    stamp: str
