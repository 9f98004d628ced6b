"""The form of a clause: the grammar by which English marks something as general, as passing, or as someone else's."""

import re

from hardwon.claims.grammar.lexicon import TOOLS, VERBS
from hardwon.claims.grammar.typed import masked

_VERB = rf"(?:{'|'.join(sorted(VERBS))})\b"
_DOING = rf"(?:{'|'.join(sorted(verb.removesuffix('e') for verb in VERBS))})\w?ing\b"
_TOOL = rf"\b(?:{'|'.join(sorted(TOOLS - {'go'}))})\b"
_OPENING = r"(?:^|[,:] |\b(?:you|u|we|to|and|future|on|forward|repo|project) (?:should |must |need to |have to )?)"
_NO_SUBJECT = r"(?! (?:(?!that |if |what )\w+ ){0,2}(?:is|are|has|should|must)\b)"  # "test data is ..." orders nothing
_CHORE = r"(?:commit|push|merge|pr|pull request|release|deploy|change|edit|migration|refactor)"
_STEP = r"(?:commit|push|merge|deploy|release|publish|implement|start|apply|run|open)"
_DONE = r"(?:been|forgotten|gone|got|had|done|left|made|run|broken|\w+[^e]ed(?= (?:an?|the|in|on|to|it|that|this)\b|$))"
_REASON = re.compile(r"(?:,? (?:because|since|so)|, (?:it|they|that)(?:'s|'re)?) .*")
# A reason may point back, or tell what went wrong, and the statement is none the less general for it.
_OF_THE_POINT = frozenset({"pointing", "trouble", "past", "screen"})

_PATTERNS = {
    # Said to last.
    "absolute": r"(?:^|[,:] |\bmake sure (?:to|you) |\bremember to |\b(?:repo|project|codebase) (?:we )?)"
    r"(?:always|never(?: ever)?|do(?:n'?t| not) ever) (?!(?:mind|seen|got|had|heard|been|the|an?|\w+[^e]ed|\w+[^s]s)\b)"
    rf"|^(?:we|you|u) (?:always|never) (?!get\b){_VERB}|^under no circ",
    "absolute_modal": r"\b(?:should|must|shall|may) (?:always|never)\b|\w, never \w",
    "policy": r"^(?:(?:all|every|each) (?:\w+ ){1,4}|(?!the )(?:\w+ )?\w+s )must\b",
    "henceforth": r"\b(?:from now on|from here on|going forward|moving forward|in future|for the future"
    r"|^in the future|^next time|as a (?:general )?rule|ever again|henceforth)\b",
    "memo": r"^(?:remember(?: that|:|,| we| i| this)|keep in mind|note that|(?:house |new )?rule:|decision:)"
    r"|\b(?:our|the|team) (?:convention|policy|rule|standard)(?: here)? is\b",
    "taste": r"\bi(?: (?:really|much|strongly|generally|always|usually))? (?:prefer|hate|dislike)\b|\bmy preference\b"
    r"|^(?:we )?prefer\b|\bi (?:always|never) want\b|\bi(?:'d| would) (?:rather|prefer) (?:that )?you\b",
    "settled": r"\b(?:we|i|team)(?:'ve| have| has)? (?:decided|agreed|settled on|chose|standardi[sz]ed?)\b"
    r"|\bwe(?:'re| are|'ll| will) (?:going|go|sticking|stick|standardi[sz]ing) (?:with|on)\b",
    "here": r"\b(?:in|for|across|throughout) (?:this|our|the whole) (?:project|repo|repository|codebase|team)\b",
    "practice": r"^(?:we|(?:this|our|the) (?:project|repo|codebase|team))"
    r"(?: only| now| all| do not| don'?t| no longer)? (?:uses?|deploys?|follows?|targets?|supports?)\b",
    "tooling": rf"^(?:only |don'?t |do not )?(?:use|stop using|avoid) (?:{_TOOL}|_+).*\b(?:not|never|instead|rather)\b"
    rf"|^(?:don'?t use|do not use|stop using) {_TOOL}|^(?:we(?:'ve| have)? )?switch(?:ed)? (?:from \S+ )?to {_TOOL}",
    # General, without saying so.
    "recurring": rf"\b(?:whenever|every time|each time|any ?time) (?:you|we)\b|\bwhen {_DOING}"
    rf"|\b(?:before|after) (?:(?:every|each|any) {_CHORE}|you {_CHORE}\b|{_DOING})",
    "prohibition": rf"{_OPENING}(?:(?:don'?t|do not) {_VERB}|avoid|no more|(?:stop|quit) \w+ing)\b"
    r"|^no \w+(?: \w+)? (?:in|on)\b",
    "veto": r"^no (?!(?:\w+ )?(?:errors|changes|results|worries|problems|issues|thanks)$)(?:\w+ )?\w+[^s]s$",
    "constraint": r"\bmust\b|\b(?:should(?: not|n'?t| only)|cannot be)\b|\bneeds? to be \w+ed (?:before|after|first)\b",
    # Of a whole class of things, or of one with a name: "don't add comments", and not "don't add the comment".
    "ban": rf"^(?:we )?(?:(?:don'?t|do not) {_VERB}|(?:stop|quit) \w+ing) (?:directly )?(?:to |on |in |from )?"
    r"(?!(?:an?|the|my|your|more|too|so|to|on|in|from|directly)\b)|^no \w+s (?:in|on)\b",
    "class": r"^(?:every|each|all|any) (?:[\w-]+ ){1,4}(?:needs?|requires?|should|ha(?:s|ve) to)\b",
    "reasoned": _REASON.pattern,
    "warning": rf"^(?:don'?t|do not|stop|avoid)\b.*{_REASON.pattern}",  # a ban that comes with its reason
    "reminder": rf"^(?:you|u) (?:keep forgetting|always forget) to {_VERB}",
    "permission": r"^(?:you (?:can|may)|it(?:'s| is) (?:fine|ok|okay) to) .* now$",
    "contrast": r"\b(?:instead|rather than|in favou?r of)\b|, (?:not|never|no)\b|\w not \w+$",
    "swap": r"^(?:we |only )?use (?!(?:the|an?|this|that)\b).*(?:\b(?:instead of|rather than)|, (?:not|no)| not) "
    r"(?!the\b)",
    "obligation": r"\b(?:must|ha(?:s|ve) to)\b|(?<!\bi )(?<!\bwe )(?<!n't )\bneeds? to\b",
    "universal": r"\b(?:all|every|each|any|anything|anywhere|everywhere|everything|only|by default|at all)\b",
    "custom": r"\b(?:we|i) (?:usually|normally|generally|typically)\b|\bin general\b|^our\b",
    "changed": r"\b(?:renamed|moved (?:to|from)|switched|migrated|no longer|any ?more|deprecated)\b"
    r"|\b(?:is|are) now:? (?:called|named|in|at|on|\S*[/_\d])",
    "located": r"\b(?:is|are|lives?|runs?|listens?|checked out) (?:in|at|on|under) (?:the |port )?\S*[/_\d]"
    r"|/\S* is where\b",
    "ours": r"^(?:we|our|i(?:'m| am)? (?:use|using|on|run))\b"
    r"|^(?:in )?(?:the|this) (?:is an? (?:\w+ )?)?(?:project|repo|repository|codebase|package|team)\b",
    "should": r"\bshould(?:n'?t)?\b",
    "wish": r"\bi(?:'d| would| do not| don'?t)? (?:like|want|rather|love)\b",
    "consequence": r"\w,? (?:otherwise|or else)\b|\b(?:turns out|(?:fail|break|hang)s? (?:unless|if|on|without))\b"
    r"|\bonly works?\b",
    "stative": r"\w (?:is|are|lives?|runs?|uses?|has|have|means?|needs?|requires?|stays?|comes?|go(?:es)?|belongs?"
    r"|owns?|holds?|returns?|depends?)\b|^(?:i|we)(?:'m|'re| am| are)? (?:use|using|run|keep|host|on|store)\b",
    "resolve": r"^(?:let'?s|we(?:'ll| will| should)?) (?:just |not )?(?:use|stick|keep|stay|go with|standardi[sz]e|call"
    r"|switch|drop|pin)\b|^(?:only )?(?:use|stick|keep|treat|leave|target)\b|\b(?:fine|ok|okay|allowed) to\b",
    # Who it is about.
    "imperative": rf"^{_VERB}{_NO_SUBJECT}",
    "addressed": rf"(?:^|^[^,:]{{1,60}}[,:] )(?:{_VERB}{_NO_SUBJECT}"
    r"|(?:always|never|don'?t|only|no|quit|you|u|we|when you|whenever|before|after|every time)\b)",
    "task": r"^(?:let'?s |now )?(?:add|build|change|check|convert|create|delete|explain|find|fix|focus|generate|give"
    r"|implement|improve|look|migrate|move|refactor|remove|rename|replace|review|set|show|update|upgrade|mention)\b"
    r"|^(?:i(?:'d)? (?:want|like|need)|we (?:also |still )?need) to\b|^(?:i|we) need\b",
    # Not lasting, or not the person's own word.
    "passing": r"\b(?:yet|for now|right now|for the moment|this time|today|tonight|temporarily|this once|just now"
    r"|so far$|the time being|at this (?:point|stage)|^no need to|until (?:then|tomorrow|next|later|\w+day)"
    r"|at the moment|for a (?:sec|second|minute|bit)|until (?:i|we)\b|the following|(?:for|in|during) this (?:one|task"
    r"|change|pr|commit|run|session|test|fix|step|turn|branch|review|case))\b"
    r"|^(?:don'?t|do not) \w+ (?:any ?)?(?:other )?(?:files?|code|changes|edits|tools|thing(?: else)?)"
    r"(?:$|, (?:just|only) | while )",
    # "Must" and "should" also guess and regret. "Must have been reviewed before" is a condition.
    "surmise": rf"\b(?:must|should|might|could)(?:n'?t| not| never)?(?: have|'ve) {_DONE}\b(?! \w+ed before \w)"
    r"|^(?:you|u) must be (?:kidding|joking|looking|missing|thinking|mistaken|wrong|confus\w+)\b",
    # One step held back, bare or with the person's own plans for a reason.
    "held": rf"^(?:don'?t|do not) {_STEP}(?:(?: to (?:the )?(?:remote|origin|github))?$"
    r"|(?: \w+){0,3},? (?:(?:because|since|before) i\b|i(?:'ll| will| still| already| haven'?t| (?:want|need) to)\b))",
    "reported": r"\b(?:says?|said|wrote|suggest(?:s|ed)|claims?|told me|according to|recommends?)\b"
    r"(?<!i said)(?<!i say)(?<!you say)(?<!should say)",
    "question": r"^(?:what|why|how|where|which|who|is|are|does|did|can|could|would|should|shall|will|was|isn'?t"
    r"|aren'?t|any idea|do (?:you|we|i|they))\b",
    "miscount": r"\bha(?:s|ve) \d+ [\w ]+, not \d+$",
    "hedged": r"\b(?:maybe|perhaps|probably|might|i (?:think|guess|wonder|suspect|feel)|not sure|seems?|looks like)\b",
    "pointing": r"\b(?:this(?! (?:project|repo|repository|codebase)\b)"
    r"|that|these|those|it|them|here|there|above|below|as well)\b",
    "trouble": r"\b(?:fail(?:s|ed|ing)?|errors?|broken|bugs?|crash\w*|wrong|doesn'?t|didn'?t|not working)\b"
    r"|(?<!\bwe )\bcan'?t\b",
    "screen": r"\b(?:button|icon|colou?r|page|modal|tab|panel|header|footer|font|click\w*|display\w*|show\w*|ui|screen"
    r"|label|layout|menu|sidebar|view|card|tooltip|padding|margin|width|badge|logo|title|appear|avatar|align\w*)s?\b"
    r"(?<!tabs)",
    "past": r"^(?:i|we|you|it)(?:'ve| have| just)* (?:(?!need\b)\w+ed|ran|got|made|had|saw)\b|\b(?:was|were|did)\b"
    r"|\bha(?:s|ve) (?:just |already )?\w+ed\b",
}
_FORMS = {name: re.compile(pattern) for name, pattern in _PATTERNS.items()}

# These leave little for a classifier to add.
UNMISTAKABLE = frozenset({"absolute", "henceforth", "memo", "settled", "tooling"})
EXPLICIT = UNMISTAKABLE | {"absolute_modal", "policy", "taste", "here", "practice"}
NEVER_LASTING = frozenset({"passing", "reported", "question", "miscount", "surmise"})

# A pronoun with nothing before it to stand for: "never do that", "it must be sorted".
_DANGLING = re.compile(
    r"^(?:(?:note|remember) that )?(?:it|they|these|those|that"
    r"|this(?! (?:project|repo|repository|codebase|team|app|library|service|is an?)\b))\b"
    r"(?!'s (?:fine|ok|okay) to| is (?:fine|ok|okay) to)|^(?:the (?:should|must)|otherwise)\b"
    r"|^(?:(?:i|we|you|always|never|ever|don'?t|do|not|should|must|let'?s|from now on,?|stop) )*\w+ "
    r"(?:it|them|that|this|these|those|the (?:first|second|other|last|same))\b"
    r"(?! (?:you|we|i|the|our|project|repo|repository|codebase)\b)(?<!remember that)(?<!note that)(?<!remember this)"
    r"(?<!agreed that)(?<!decided that)"
)


def forms_of(clause: str) -> frozenset[str]:
    text = masked(clause).lower()
    point = _REASON.sub("", text)
    found = {name for name, pattern in _FORMS.items() if pattern.search(point if name in _OF_THE_POINT else text)}
    if "task" in found:  # "add a linter to this project" is about the project, and no less a task
        found.discard("here")
    return frozenset(found | {"dangling"} if _DANGLING.search(text) else found)
