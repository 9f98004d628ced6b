"""Keeps answers small. Sizes are UTF-8 bytes, which follow tokens in every script better than characters do."""

from hardwon.core.errors import InvalidInput

PAGE_BYTES = 6000


def page(text: str, number: int) -> str:
    pages = _split(text)
    if not 1 <= number <= len(pages):
        raise InvalidInput(f"There is no page {number}: this has {len(pages)}.")
    if len(pages) == 1:
        return text
    more = f" Call again with page={number + 1} for more." if number < len(pages) else ""
    return pages[number - 1].removesuffix("\n") + f"\n[Page {number} of {len(pages)}.{more}]"


def bounded(text: str) -> str:
    """The limit on any answer, whether or not its tool has pages."""
    if len(text.encode()) <= PAGE_BYTES + 100:
        return text
    return _split(text)[0].removesuffix("\n") + "\n[Cut short. Ask for less, or `show` one id.]"


def _split(text: str) -> list[str]:
    """At the end of a line where there is one near, and never inside a character."""
    data, start, pages = text.encode(), 0, []
    while len(data) - start > PAGE_BYTES:
        stop = data.rfind(b"\n", start + PAGE_BYTES // 2, start + PAGE_BYTES) + 1 or start + PAGE_BYTES
        while data[stop] & 0xC0 == 0x80:
            stop -= 1
        pages.append(data[start:stop].decode())
        start = stop
    return [*pages, data[start:].decode()]
