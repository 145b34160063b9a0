"""The kind of answer that a question wants, such as a time or an amount, and whether a text has one."""

import re

_NUMBER = (
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven"
    r"|eigh|nine)ty|hundred|thousand|million|dozen|half|once|twice|couple|few|several)\b|[一二两三四五六七八九十百千万半]"
)
_TIME = (
    r"\d|\b(?:\w*day|tomorrow|morning|noon|afternoon|evening|\w*night|week|weekend|month|year|ago|since|recently|last"
    r"|next|every|january|february|march|april|may|june|july|august|september|october|november|december|spring|summer"
    r"|autumn|fall|winter|christmas|easter)s?\b|[年月日号周天点早晚午每节]|星期|礼拜"
)
_OCCASION = r"\b(?:before|after|until|during|when\w*|if|at|\w+time|\w+ly)\b|[前后时]"
_MONEY = r"[$€£¥元块]|\b(?:pound|dollar|euro|quid|buck|tenner|fiver|cost|price|charge|free)|免费"
_CODE = r"pass(?:word|code|phrase)|\b(?:code|pin|combination|key|log ?in)|密码|口令|钥匙"
_PLACE = (
    r"\b(?:in|on|at|to|by|with|from|under\w*|behind|\w+side|near\w*|opposite|above|below|between|over|off|\w+stairs"
    r"|home|here|there|room|floor|level|address|street|road|has|took|borrowed|keeps|lent|gave)\b|\w\d|[^\x00-\x7f]"
)


def _compiled(table: dict[str, str]) -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    return [(re.compile(asked, re.I), re.compile(answer, re.I)) for asked, answer in table.items()]


# What any answer has. These patterns are wide, since a text without a match is ruled out.
_REQUIRED = _compiled(
    {
        r"pass(?:word|code)|\bpin\b|密码": rf"{_CODE}|\d",
        r"phone number|手机号|电话(?:号码)?是?多少": r"\d|number|电话|号",
        r"\bprice\b|how much|多少钱": rf"{_NUMBER}|{_MONEY}",
        r"how (?:many|old)|多大|几[个岁]": rf"{_NUMBER}|\bborn\b",
        r"^when\b|\bwh(?:at|ich) (?:time|day|date|month|year)\b|什么时候|几[点号]|哪天|星期几": f"{_TIME}|{_OCCASION}",
        r"^where\b": _PLACE,
    }
)
# What an answer usually has.
_USUAL = _compiled({r"^when\b|^how long|什么时候|多久": _TIME, r"\bhow (?:many|much|old|long|often)\b|多少": _NUMBER})
# A question's word, and what a fact has in its place: one opens a gate with its code.
_IMPLIED = _compiled(
    {
        "open|unlock|打?开": _CODE,
        "contact|reach|ring|联系": r"number|phone|email|电话|手机|邮箱|微信",
        "money|钱": _MONEY,
        "due": _TIME,
    }
)


def lacks_wanted(query: str, text: str) -> bool:
    return any(asked.search(query) and not answer.search(text) for asked, answer in _REQUIRED)


def has_wanted(query: str, text: str) -> bool:
    return any(asked.search(query) and answer.search(text) for asked, answer in _USUAL)


def is_implied(word: str, text: str) -> bool:
    return any(asked.fullmatch(word) and answer.search(text) for asked, answer in _IMPLIED)
