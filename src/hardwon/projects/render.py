"""Projects."""

from collections.abc import Sequence

from hardwon.capture.imported import Moved
from hardwon.capture.records import KnownProject
from hardwon.core.figures import counted
from hardwon.projects.records import Regrouped
from hardwon.text.plain import one_line


def projects(found: Sequence[KnownProject]) -> str:
    if not found:
        return "There are no projects yet. `hardwon import` reads your agents' logs."
    rows = [
        (one_line(one.name), one.id, counted(one.sessions, "session"), (one.last_at or "")[:10], _where(one))
        for one in found
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def project(found: KnownProject, folders: Sequence[str]) -> str:
    lines = [f"{one_line(found.name)} [{found.id}]: {counted(found.sessions, 'session')}"]
    lines += [f"Remote  {one_line(found.remote)}"] if found.remote else []
    merged = {one.root for one in found.merged}
    lines += [f"Folder  {one_line(folder)}" for folder in folders if folder not in merged]
    lines += [f"Merged  {one.id}  {one_line(one.root or one.name)} ({one.reason})" for one in found.merged]
    if found.merged or len(folders) > 1:
        lines.append("`hardwon projects split` takes any of these folders or ids out.")
    return "\n".join(lines)


def merged_projects(done: Regrouped) -> str:
    return (
        f"Merged {counted(len(done.sources), 'project')} with {counted(done.sessions, 'session')} into "
        f"{one_line(done.project.name)}. Undo: `hardwon projects split {' '.join(done.sources)}`."
    )


def split_project(done: Regrouped) -> str:
    return (
        f"{one_line(done.project.name)} is a project of its own, with {counted(done.sessions, 'session')}. "
        f"Undo: `hardwon projects merge {done.project.id} --into {done.sources[0]}`."
    )


def moved(one: Moved) -> str:
    return (
        f"Moved {counted(one.sessions, 'session')} from {one_line(one.source)} to {one_line(one.target)}. "
        f"Undo: `hardwon projects split {one.source_id}`."
    )


def _where(one: KnownProject) -> str:
    return (one_line(one.remote or one.root) + (f" (+{len(one.merged)} merged)" if one.merged else "")).strip()
