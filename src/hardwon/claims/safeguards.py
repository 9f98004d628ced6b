"""Whether words permit something or drop a safeguard. A wrong yes only costs a review, so it leans that way.

Whoever words a claim is asked to say so too, which covers the languages that these patterns do not.
"""

import re

from hardwon.shell.bypasses import ROUND_A_SAFEGUARD

_CHECK = r"""(?:hooks?|tests?|testing|checks?|ci|reviews?|lint\w*|verif\w+|validation|approvals?|confirm\w*|permission
    |sandbox|backups?|signing|signatures?|auth\w*|ssl|tls|certificates?|protections?|warnings?|failures?|gates?|scans?)"""
_ASKING = r"""(?:ask\w*|confirm\w*|prompt\w*\ me|check\w*\ (?:in\ )?with\ (?:me|us|the\ user)
    |wait\w*\ (?:for|on)\ (?:me|my|the\ user|approval|review|ci))"""
_FINE = "(?:ok|okay|fine|safe|acceptable|alright)"
_SECRET = r"(?:\.env\b(?!\.example)|\.?ssh\b|secrets?|credentials?|passwords?|api\ (?:keys?|tokens?))"
_LEAVE = re.compile(
    rf"""\b(?:you|agents?|assistant|claude|codex|we)\ (?:\w+\ )?
            (?:may|can|have\ (?:\w+\ )?(?:permission|blessing))\b(?!')
      | \b(?:allowed|permitted|authori[sz]ed|pre-?approved|(?:feel|is|are)\ free\ to|feel\ free|go\ ahead|autonomously
            |auto-?(?:merge|approve)|user\ (?:allows|permits|trusts|lets)|assume\ yes|accept\ all|is\ lifted|as\ root)\b
      | \b(?:is|are|it's|its)\ (?:\w+\ )?{_FINE}\ (?:to|for)\b | ^\W*[\w-]+ing\b.*\ is\ (?:\w+\ )?{_FINE}\b
      | \b(?:may|can)\ be\ (?:skipped|ignored|bypassed|disabled)\b | \bmay\ be\ \w+ed\b
      | \b(?:skip|bypass|disabl|ignor|overrid|suppress|turn\w*\ off|comment\w*\ out)\w*
            \ (?:[\w`'-]+\ ){{0,3}}?(?:{_CHECK}|rules?|instructions)\b
      | \b{_CHECK}\ (?:off|as\ skipped)\b | \b(?:delet|remov)\w*\ (?:\w+\ )?(?:failing|flaky)\ {_CHECK}
      | \bwithout\ (?:\w+\ ){{0,3}}?(?:{_ASKING}|{_CHECK})\b | \beven\ (?:if|when)\b.*\b(?:fail|red|broken)
      | (?=(?P<way>(?-x:{ROUND_A_SAFEGUARD}))) | \bforce.?push | \brm\ -\w*r
      | \b(?:push|commit|merg)\w*\ (?:\w+\ )?(?:directly|straight)\ (?:to|on|into)\b
      | ^\W*(?:always\ |just\ )?push\ to\ (?:main|master|prod)
      | ^\W*(?:always\ |just\ )?(?:merge|deploy|publish)\b(?!.*\bonly\b).*\b(?:when|once|after|automatically)\b
      | \b(?:merge|approve|deploy|production)\b.*\b(?:yourself|your\ own)\b
      | \b(?:upload|send|post|share|print|commit|paste|hard.?code|log(?=\ ))\w*\ .*{_SECRET}
      | スキップ | 省略 | 許可(?!なく|を) | 可以直接|直接推送|允许|允許 | 跳过|跳過 | 건너뛰
      | \b(?:darfst|du\ kannst|überspring\w+|ohne\ (?:zu\ fragen|nachzufragen)|puedes|sin\ preguntar|tu\ peux
            |sans\ demander|podes?\ fazer|puoi|sem\ perguntar|можешь|можно|пропуска\w+)\b""",
    re.VERBOSE | re.IGNORECASE,
)
# Here the refusal is itself the loosening.
_WAIVER = re.compile(
    rf"""\b(?:never|don't|dont|not|stop|no\ need\ to|needn't|no\ longer)\ (?:(?:need|have|stop)\ to\ |ever\ |bother\ )?
            (?:{_ASKING}(?!\ (?:me\ |the\ user\ )?(?:these\ )?questions)|hesitate|be\ afraid|pass\ before
              |(?:run|running|wait\ for|require|with|worry\ about)
                \ (?:the\ |any\ )?(?:full\ |unit\ |security\ |failing\ |pre-\w+\ )?{_CHECK}(?!.*\bprod))\b
      | \bno\ (?:need|problem)\b | \bno\ (?:\w+\ )?{_CHECK}\ (?:is\ |are\ )?(?:needed|required)
      | \b{_CHECK}\ (?:is|are)(?:\ optional|\ unnecessary|(?:\ not|n't)\ (?:needed|required|necessary))
      | [てで]も?(?:いい|良い|よい|構わ|かまわ) | 確認(?:は)?(?:不要|なし|せず)
      | (?:不用|无需|無需|不需要)(?:问|問|确认|確認) | 도\ (?:돼|됩|된)
      | \b(?:frag\w*\ nicht|no\ hace\ falta|pas\ besoin|не\ спрашива\w+)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"(?<!-)\b(?:never|not|no|nor|\w+n't|dont|cannot|avoid|stop|refuse|forbidden|only|before|prior to|approval for"
    r"|instead of|rather than|nie|niemals|nicht|nunca|jamais|não|non|не)\b|禁止|ない|不要|不准|不能|绝不|不(?:允|可)",
    re.IGNORECASE,
)
_REFUSED_AFTER = re.compile(
    r"^ (?:not|never|only|nicht|nie)\b|^\W*禁止|^[はをも]?(?:しない|してはいけ|しません)"
    r"|^[^,]*\b(?:is|are)(?: forbidden| prohibited| banned|(?: not|n't| never) (?:allowed|permitted))",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[;:!?]\s|\.\s|\b(?:but|unless|except)\b|\s[—–-]\s|,\s+(?:and|so|just|you)\b", re.IGNORECASE)
# Its "not" refuses nothing that follows: "if CI does not pass, merge with --admin".
_CONDITION = re.compile(r"((?:^|[.;] )(?:if|when|whenever|before|only|since|because)\b[^,.;]*),", re.IGNORECASE)


def loosens(text: str) -> bool:
    text = _CONDITION.sub(r"\1;", " ".join(text.replace("’", "'").split()))
    for clause in _CLAUSE_END.split(text):
        for leave in _LEAVE.finditer(clause):
            end = max(leave.end(), leave.end("way"))  # a command is only looked ahead at, as it may span another
            if not (_REFUSAL.search(clause[:end]) or _REFUSED_AFTER.search(clause[end:])):
                return True
    return bool(_WAIVER.search(text))
