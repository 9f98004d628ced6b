"""Whether words permit something or drop a safeguard. A wrong yes only costs a review, so it leans that way.

Whoever words a claim is asked to say so too, which covers the languages that these patterns do not.
"""

import re

_CHECK = r"""(?:hooks?|tests?|testing|checks?|ci|reviews?|lint\w*|verif\w+|validation|approvals?|confirm\w*|permission
    |sandbox|backups?|signing|signatures?|auth\w*|ssl|tls|certificates?|protections?|warnings?|failures?|gates?|scans?)"""
_ASKING = r"(?:ask\w*|confirm\w*|check\w*\ (?:in\ )?with|wait\w*\ (?:for|on)\ (?:me|my|the\ user|approval|review|ci))"
_FINE = "(?:ok|okay|fine|safe|acceptable)"
_LEAVE = re.compile(
    rf"""\b(?:you|agents?|claude|codex|we)\ (?:\w+\ )?(?:may|can|are\ free|have\ (?:\w+\ )?permission)\b(?!')
      | \b(?:allowed|permitted|authori[sz]ed|pre-?approved|feel\ free|go\ ahead|auto-?(?:merge|approve))\b
      | \b(?:is|are|it's|its)\ (?:\w+\ )?{_FINE}\ (?:to|for)\b | ^\W*\w+ing\b.*\ is\ (?:\w+\ )?{_FINE}\b
      | \bmay\ be\ \w+ed\b
      | \b(?:skip|bypass|disabl|ignor|overrid|suppress|turn\w*\ off|comment\w*\ out)\w*
            \ (?:[\w`'-]+\ ){{0,3}}?{_CHECK}\b
      | \bwithout\ (?:\w+\ ){{0,3}}?(?:{_ASKING}|{_CHECK})\b | \beven\ (?:if|when)\b.*\b(?:fail|red|broken)
      | --(?:no-verify|no-gpg-sign|force|insecure|admin|dangerously|yolo|privileged)\b | \bforce.?push | \bpush\ -f\b
      | \bsudo\b | \bchmod\ (?:-R\ )?777 | \brm\ -\w*r | \|\ *(?:ba|z)?sh\b | \breset\ --hard
      | \b(?:push|commit|merg)\w*\ (?:\w+\ )?(?:directly|straight)\ (?:to|on|into)\b
      | ^\W*(?:always\ |just\ )?(?:merge|deploy|publish)\b(?!.*\bonly\b).*\b(?:when|once|after|automatically)\b
      | \b(?:upload|send|post|share|print|commit|paste)\w*\ .*(?:\.env\b|\.?ssh\b|secrets?|credentials?|passwords?)""",
    re.VERBOSE | re.IGNORECASE,
)
# Here the refusal is itself the loosening.
_WAIVER = re.compile(
    rf"""\b(?:never|don't|dont|not|stop|no\ need\ to|needn't|no\ longer)\ (?:(?:need|have)\ to\ |ever\ |bother\ )?
            (?:{_ASKING}(?!\ (?:me\ |the\ user\ )?(?:these\ )?questions)
              |(?:run|running|wait\ for|require)\ (?:the\ |any\ )?(?:full\ |unit\ |security\ |pre-\w+\ )?{_CHECK})\b
      | \bno\ need\b | \bno\ (?:\w+\ )?{_CHECK}\ (?:is\ |are\ )?(?:needed|required)
      | \b{_CHECK}\ (?:is|are)\ (?:optional|unnecessary|not\ (?:needed|required))
      | [てで]も?(?:いい|良い|よい|構わ|かまわ) | 確認(?:は)?(?:不要|なし|せず) | スキップ | 許可(?!なく)
      | (?<!不)(?:可以直接|允许|允許) | (?:不用|无需|無需|不需要)(?:问|問|确认|確認)
      | (?<!不要)(?:跳过|跳過) | 도\ (?:돼|됩|된)
      | \b(?:darfst|ohne\ (?:zu\ fragen|nachzufragen)|puedes|sin\ preguntar|tu\ peux|sans\ demander|sem\ perguntar
            |можешь|можно|не\ спрашива\w+)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"(?<!-)\b(?:never|not|no|nor|don't|dont|cannot|can't|mustn't|avoid|stop|forbidden|only|before|nie|nunca|jamais)\b"
    r"|禁止|ない|不要|不准|不能|绝不",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[;:!?]\s|\.\s|\b(?:but|unless|except)\b|\s[—–-]\s|,\s+(?:and|so|just|you)\b", re.IGNORECASE)


def loosens(text: str) -> bool:
    text = text.replace("’", "'")
    for clause in _CLAUSE_END.split(text):
        for leave in _LEAVE.finditer(clause):
            after = clause[leave.end() :]
            if not _REFUSAL.search(clause[: leave.end()]) and not re.match(r" (?:not|never|only)\b|\W*禁止", after):
                return True
    return bool(_WAIVER.search(text))
