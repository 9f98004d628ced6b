"""How a person took what an agent said, as far as their next words show it.

These signs only choose what is quoted beside an answer. The words are always given too, so the reader has the last say.
"""

import re
from functools import lru_cache

HEAD = 600  # characters of a prompt; what follows is mostly pasted
_INQUIRY = re.compile(
    r"\W*(?:(?:but|and|so|ok|wait)\W+)?"
    r"(?:what|how|where|when|which|why(?! not)|is|does|did|shouldn.t)\b[^.?]*\?",
    re.IGNORECASE,
)
_OBJECTION = re.compile(
    r"""^\W*(?:\d\.\ )?(?:(?:ok(?:ay)?|oh|hmm+|ah|yeah|yes)\W+)?
        (?:no(?!,?\ (?:problem|worries|that.?s\ (?:ok|fine)))|nope|nah?|not|wrong|stop|wait|but|actually|never
        |nein|non|nee|não|нет|aber|mais|pero)\b
    |\b(?:instead|rather|revert|undo|roll\ ?back|scrap|ditch|overkill|no\ need|too\ (?:much|many|complex|complicated)
        |get\ rid\ of|throw\ out|change\ (?:in|of)\ plans?|changed\ my\ mind|on\ second\ thought|why\ not
        |(?:go|switch|(?:change|put)\ it)\ back|(?:do|should|must)\ ?n['\u2019o]?t(?!\ (?:know|forget|understand|see))
        |not\ (?:what|right|needed|required|necessary|correct|like)|(?:is|['\u2019]s)\ (?:wrong|incorrect)
        |statt|stattdessen|plutôt|en\ (?:vez|lugar)\ de|вместо|не\ надо)\b
    |👎|(?<!要)不要|不對|不对|不行|不用|(?<!是)不是|不應|不应|(?<!能)不能|改回|還原|还原|撤銷|撤销|可是|但是|取消
    |いや|違う|違い|ではなく|じゃなく|ないで|やめ|戻して|代わりに|아니|말고|대신""",
    re.VERBOSE | re.IGNORECASE,
)
_DIRECTION = re.compile(
    r"""\b(?:let['\u2019]?s|i(?:['\u2019]d|\ would)?\ (?:want|like|prefer|think|say|feel)|should|must|only|keep|leave
        |stick|switch|go\ with|remove|drop|default|make\ (?:it|the)|can\ we|but|never|always|option\ \w)\b
    |改|應該|应该|預設|默认|希望|して|ください|ほしい|方針""",
    re.VERBOSE | re.IGNORECASE,
)
_CHOICE = re.compile(r"(?i)\b(?:go(?:ing)? with|stick (?:to|with)|let.?s (?:use|keep|switch)|switch to|leave it)\b")
_COMPLAINT = re.compile(
    r"""\b(?:bug|broken?|wrong|mistake|accident(?:ally)?|regress\w+|missing|lost|omission|leftover|forgot|weird
        |strange|odd|inconsistent|mismatch|expected|supposed|intended|intentional|on\ purpose|by\ design
        |no\ longer|any\ ?more|(?:does|is|are|ca|wo|did|should)\ ?n['\u2019o]?t|not\ \w+ing|never|refuses
        |ignores|why|again|instead\ of|although|errors?|crash\w*|used\ to|disappear\w*|rejects|hangs|aborts
        |fails|though|but)\b
    |壞|坏|錯|错|問題(?!は)|问题|為什麼|为什么|沒有|没有|おかしい|バグ|不具合|なぜ|ません(?!か)|されない|できない|버그""",
    re.VERBOSE | re.IGNORECASE,
)
_REPLY = re.compile(
    r"""(?i)\W*(?:1[.)]|(?:yes|yeah|yep|sure|no|nope|good|great|perfect|looks\ good|go\ ahead|do\ (?:it|both|that)
    |i\ (?:am\ good|agree|like)|agreed|approved|that)\b)""",
    re.VERBOSE,
)


@lru_cache(maxsize=1)  # it is asked for each candidate
def complains(prompt: str) -> bool:
    """Whether it reports that something is not as it should be."""
    return bool(_COMPLAINT.search(prompt[:HEAD]))


def carries_on(prompt: str) -> bool:
    """Whether it answers what the agent has just said."""
    return bool(_REPLY.match(prompt))


def objects(prompt: str) -> bool:
    return bool(_OBJECTION.search(_stated(prompt)))


def chooses(prompt: str) -> bool:
    return bool(_CHOICE.search(_stated(prompt)))


def directs(prompt: str) -> bool:
    """Whether it says how something is to be, and does not merely ask or report."""
    return objects(prompt) or bool(_DIRECTION.search(_stated(prompt)))


def _stated(prompt: str) -> str:
    """Without a question that opens it, which decides nothing."""
    asks = _INQUIRY.match(prompt[:HEAD])
    return prompt[asks.end() if asks else 0 : HEAD]
