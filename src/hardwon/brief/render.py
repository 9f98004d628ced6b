"""Why the brief holds what it does."""

from hardwon.brief.records import Brief
from hardwon.text.plain import printable

_LEFT_OUT_SHOWN = 15


def explanation(brief: Brief) -> str:
    lines = [
        f"{brief.tokens} of {brief.budget} tokens used. " + ("Left out:" if brief.left_out else "Nothing was left out.")
    ]
    reasons: dict[str, int] = {}
    for one in brief.left_out:
        reason = one.cause or one.reason
        reasons[reason] = reasons.get(reason, 0) + 1
        if reasons[reason] <= _LEFT_OUT_SHOWN:
            lines.append(f"- {one.id} ({one.text}): {one.reason}")
    lines += [
        f"- {count - _LEFT_OUT_SHOWN} more: {reason}" for reason, count in reasons.items() if count > _LEFT_OUT_SHOWN
    ]
    return printable("\n".join(lines))
