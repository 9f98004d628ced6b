"""The demo's lines as text."""

import textwrap

from hardwon.demo.records import DemoLine
from hardwon.text.plain import printable


def demo_line(line: DemoLine) -> str:
    if line.voice == "scene":
        return f"\n{line.text}\n"
    if line.voice in ("to agent", "to you"):
        rows = [
            part for row in line.text.splitlines() for part in textwrap.wrap(row, 84, subsequent_indent="  ") or [""]
        ]
        heading = f"Hardwon, to {line.agent or 'you'}:"
        return printable("\n".join([f"{'':13}{heading}", *(f"{'':13}| {row}".rstrip() for row in rows)]))
    speaker, prompt = line.agent or "You", "$ " * (line.voice == "terminal")
    return f"{speaker:13}{prompt}" + line.text.replace("\n", "\n" + " " * 15)
