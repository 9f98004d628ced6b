"""Tells a prompt with a subject of its own from one that only moves the work along."""

import re
from functools import lru_cache

from hardwon.text.terms import pack, term_set, unpack, unspaced

# Approvals, courtesies and the chores that end any task.
_STEERING = term_set(
    """yes yeah yep yup y n no nope not ok okay k sure fine good great nice perfect cool awesome excellent thanks
    thank thx ty lgtm agreed agree approve approved correct right exactly sounds looks seems makes sense works
    worked go ahead going continue proceed carry keep resume next now again retry try redo undo stop wait hold done
    finish finished let lets all both one two first second third last option other rest remaining also well still
    only same yet anyway way commit committed push pushed ship merge apply stage amend pr open create up out off
    back over please pls plz hi hello hey hmm oh ah ugh sorry actually maybe think know see tell show mean sec
    moment like want need get got give take put thing things stuff something anything everything change changes work
    fix make add update use check look help here git 0 1 2 3 4 5 6 7 8 9 b c after before because through"""
)

# The routine of any project. Having done it before teaches nothing about doing it now.
CHORES = term_set(
    """branch main master feature pull fetch rebase conflict resolve stash checkout local remote latest delete status
    tree log diff review comment description test lint linter format build run pass fail green ci bump version release
    patch changelog file code limit reset left app implement task item pick pickup plan week phase todo start
    打開 打开 狀態 状态 目前 コミット プッシュ ブランチ テスト
    コードレビュー コメント 指摘 内容 確認 修正 完了 今回 問題 原因 調査 対応 作成 リポジトリ ファイル 下"""
)
# What any bug report says.
COMPLAINTS = term_set(
    """bug broken broke wrong mistake accident regression issue problem expected unexpected weird strange odd seem
    instead even any more longer anymore somehow suddenly investigate"""
)

# Subjects that share a stem with one of those.
_NOT_STEERING = re.compile(r"\b(?:[Ss]taging|[Rr]etries|REST)\b")
# The commonest words of other languages, but for those that a programmer's English has too.
_FOREIGN = """el la los las del una que por para como se es en y su le les une est et du dans avec sur pas ce qui je
    nous vous merci der das und ist nicht ein eine zu wir ich auf für von wie bitte danke gracias não uma che di il
    и в не на что это как с по для мы я да нет из к у о пожалуйста спасибо"""
_FOREIGN_WORDS = frozenset(word for word in _FOREIGN.split() if len(word) > 1)
_FOREIGN_TERMS = term_set(_FOREIGN)
# The same for scripts without spaces. Japanese writes its grammar in hiragana.
_FILLER = re.compile(
    "[\u3040-\u309f]+|お?願|続|了解|好的|可以|继续|繼續|谢谢|謝謝|提交|帮我|幫我|一下|这个|這個|那个|一个|一個|我们|我們|什么|什麼"
    "|怎么样?|怎麼樣?|如何|必须|必須|需要|应该|使用|没问题|[的了吗嗎呢吧请請是我你]"
    "|[합습입됩]니다|해?주세요|하세요|감사|계속"
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b|\b[A-Z]{3,5}(?=s?\b)|\b[A-Za-z]+(?:_|[a-z][A-Z])\w+")
_EVERYDAY_NAMES = term_set("API CLI URL JSON YAML HTML HTTP README TODO NOT NEVER MUST")
_ADDRESS = re.compile(r'https?://\S+|@"[^"\n]{0,80}\(agent\)"|@agent-\w+')
_HEAD = 1500  # characters; what follows in a long prompt is nearly always pasted


def subject_of(prompt: str) -> str:
    """Its start, without links and the agents that it calls on, which are alike whatever it is about."""
    return _ADDRESS.sub(" ", prompt[:_HEAD])


@lru_cache(maxsize=64)  # recall asks for those of one prompt a dozen times
def topic_terms(text: str) -> frozenset[int]:
    # Any two sentences of Chinese share a character, so only pairs count.
    found = term_set(text if text.isascii() else _FILLER.sub(" ", text)) - set(unpack(pack(unspaced(text))))
    return found - _STEERING - _FOREIGN_TERMS | term_set(" ".join(_NOT_STEERING.findall(text)))


def name_terms(text: str) -> frozenset[int]:
    """Of proper names, acronyms and whole identifiers: words that seldom mean two things."""
    return topic_terms(" ".join(_NAME.findall(text)).replace("_", "").lower()) - _EVERYDAY_NAMES


def is_english(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    mostly_latin = sum(character < "\u0250" for character in letters) >= 0.8 * len(letters)
    return mostly_latin and _FOREIGN_WORDS.isdisjoint(text.split())


def is_substantial(text: str) -> bool:
    return len(topic_terms(text[:2000])) >= 2
