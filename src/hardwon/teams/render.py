"""What is shared with a team."""

from hardwon.core.findings import Check
from hardwon.teams.records import SharedProject, Sharing
from hardwon.text.plain import one_line, printable

_ADD_OR_WITHDRAW = "In a repository, `hardwon team join` shares it and `hardwon team withdraw` takes it back."
_MOVE = "`hardwon team join` moves your store to this machine, and shares only the projects that teammates work in."
_WITHDRAW_OLD = "Run `hardwon team withdraw --old`, once each of your machines has run `hardwon setup`."


def sharing(found: Sharing) -> str:
    if found.is_the_store:
        return printable(f"{_whole_store(found)}\n{_MOVE}")
    lines = [f"Deleted there: {_names(found.withdrawn)}. Your own store keeps your work."] if found.withdrawn else []
    if found.projects:
        lines += [f"Shared with everyone who can reach {found.database}:", *map(_project, found.projects)]
        lines.append("Your other projects and your global memories and notes stay in your own store.")
    else:
        lines.append(f"You have joined {found.database}, and share no project yet.")
    lines.append(_ADD_OR_WITHDRAW)
    if found.elsewhere:
        lines.append(f"Another of your machines shares {_names(found.elsewhere)}.")
    if found.exposed:
        lines += ["", _left_there(found), _WITHDRAW_OLD]
    return printable("\n".join([*lines, *([found.problem] if found.problem else [])]))


def sharing_check(found: Sharing) -> Check:
    if found.is_the_store:
        return Check("team", "warning", _whole_store(found), _MOVE)
    if found.problem:
        return Check("team", "warning", found.problem, "Your own memory works, and is sent once the server answers.")
    if found.exposed:
        return Check("team", "warning", _left_there(found), _WITHDRAW_OLD)
    if paused := [one for one in found.projects if one.paused]:
        mend = f"Run `hardwon team join` in it, or `hardwon team withdraw --project {paused[0].remote}`."
        return Check("team", "warning", _project(paused[0]).strip(), mend)
    return Check(
        "team", "ok", f"{found.database} has {_names(tuple(one.name for one in found.projects)) or 'nothing'}."
    )


def _project(one: SharedProject) -> str:
    state = f"paused, because {one.paused}" if one.paused else f"{one.sent:,} of your sessions, memories and tasks"
    others = f"; also {_names(one.teammates)}" if one.teammates else ""
    return f"  {one_line(one.name)} ({one_line(one.remote)}): {state}{others}"


def _whole_store(found: Sharing) -> str:
    exposed = f" Exposed: {_names(found.exposed)}." if found.exposed else ""
    return f"Other people use {found.database}, and can read your whole store there.{exposed}"


def _left_there(found: Sharing) -> str:
    return f"Still exposed there, from when it held your whole store: {_names(found.exposed)}."


def _names(names: tuple[str, ...]) -> str:
    return ", ".join(map(one_line, names))
