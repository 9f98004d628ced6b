"""Takes one output as it comes, in bounded memory: redacts it, writes it to a file, and sieves it for its digest."""

import codecs
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from hardwon.capture.sanitise import safe_text
from hardwon.core.decoding import encoding_of
from hardwon.core.model import Place
from hardwon.outputs import digest, files, streams
from hardwon.outputs.files import Draft
from hardwon.outputs.line_filter import LineFilter
from hardwon.text import digests

VERBATIM = 2**20  # bytes that can be handed back as they came


class OutputWriter:
    def __init__(self, home: Path, refusal: str = "", without_bodies: Callable[[str], str] = str) -> None:
        """With a `refusal`, the reason not to store anything, it only sieves."""
        self.id, self.problem, self.size, self.lines = files.new_id(), refusal, 0, 0
        self.verbatim: bytearray | None = bytearray()  # in memory only, since it is not redacted
        self.note = ""
        self._redactor, self._stored_size = streams.Redactor(without_bodies), 0
        self._original, self._masked = LineFilter(), LineFilter()  # one digest for the caller, and one to store
        self._utf8 = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._utf16: codecs.IncrementalDecoder | None = None
        self._draft: Draft | None = None
        try:
            self._draft = None if refusal else Draft(home, self.id)
        except OSError as error:
            self._give_up(error)

    def feed(self, data: bytes, *, last: bool = False) -> None:
        # Windows PowerShell pipes UTF-16. Anything else is kept byte for byte, even where it is no text at all.
        if not self.size and not self._utf16 and encoding_of(data) == "utf-16":
            self._utf16 = codecs.getincrementaldecoder("utf-16")("replace")
        data = self._utf16.decode(data, last).encode() if self._utf16 else data
        self.size += len(data)
        self._original.feed(self._utf8.decode(data, last))
        if self.verbatim is not None:
            self.verbatim += data
            self.verbatim = self.verbatim if self.size <= VERBATIM else None
        for chunk in self._redactor.feed(data, last=last):
            self._masked.feed(chunk)
            self._stored_size += len(safe := streams.encoded(chunk))
            try:
                if self._draft:
                    self._draft.write(safe)
            except OSError as error:
                self._give_up(error)

    @property
    def hides_rest(self) -> bool:
        return self._redactor.depth > 0

    def finish(self, place: Place, source: str, command: str, exit_code: int | None) -> str | None:
        """Returns the digest, if one is worth having. It has an id only if the output is safely on disk."""
        self.feed(b"", last=True)
        self.note = "an unclosed <private> tag hid the rest" if self.hides_rest else ""
        origin = digest.Origin(self.id, command if source != "index" else "", exit_code, self.note)
        stored = digest.of_sieve(self._masked, self.size, origin)
        self.lines = self._masked.count
        facts = {"id": self.id, "at": time.time(), "source": source, "command": safe_text(command)[:2000]}
        figures = {"exit_code": exit_code, "size": self._stored_size, "lines": self.lines}
        try:
            if self._draft:
                self._draft.finish({**facts, **figures, "place": asdict(place), "digest": stored or ""})
        except OSError as error:
            self._give_up(error)
        if source == "index" or (self._draft and self._masked.whole and self._masked.whole == self._original.whole):
            return stored
        return self._unmasked(origin if self._draft else replace(origin, id="", note="not stored"))

    def _unmasked(self, origin: digest.Origin) -> str | None:
        unsafe = digest.masked_only_in_context(line.text for line in self._masked.finish())
        self._original.finish()
        if origin.id and self._original.count != self._masked.count:
            origin = replace(origin, note=origin.note or digests.MOVED_NOTE)
        return digest.of_sieve(self._original, self.size, origin, unsafe)

    def discard(self) -> None:
        if self._draft:
            self._draft.discard()
        self._draft = None

    def _give_up(self, error: OSError) -> None:
        self.problem = f"The output was not stored: {error.strerror or error} ({error.filename or 'writing it'})."
        self.discard()
