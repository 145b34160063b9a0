"""The kinds of value that a statement gives its subject. Two values of one kind exclude each other."""

import re

# A thing has one of these, whatever the value looks like.
_ATTRIBUTE = re.compile(
    r"\bfavorite \w+|^(?:password|code|pin|deadline) (?:for|to|of) |最(?:喜欢|爱)"
    r"|(?:\b(?:password|passcode|passphrase|pin|code|combination|number|address|email|name|birthday|anniversary"
    r"|deadline|size|type|plate|extension|username|spot|space)"
    r"|密码|号码?|电话|地址|邮箱|名字|生日|纪念日|尺码|血型|车牌|车位)$"
)
# What is said of an attribute without giving it: "the password is too short".
_REMARK = re.compile(
    r"(?:an?|too|very|really|so|hard|easy|long|short|secret|private|case|written|stored|saved|printed|important|only"
    r"|the same|different|soon|coming|today|tomorrow|(?:this|next) \w+|\w+ed (?:by|with|every))(?: |$)"
    r"|很|太|一个|[今明]天|.*的$",
    re.I,
)
# One can have several of these, and a pronoun may mean anyone.
_SEVERAL = re.compile(
    r"\b(?:friend|sister|brother|son|daughter|child|kid|cousin|aunt|uncle|niece|nephew|colleague|neighbor|client"
    r"|student|hobby|allergy|goal|pet|cat|dog|grand\w+)s?(?:'s name)?$"
    r"|^(?:it|he|she|they|this|that|there|an?|one|some|his|her|their)\b"
    r"|(?:朋友|姐|妹|哥|弟|儿子|女儿|孩子|同事|同学|邻居|客户|爱好|猫|狗)(?:名字)?$|^[他她它这那]"
)
ROLES = "doctor|dentist|boss|manager|landlord|gp|vet|lawyer"
_ROLE = re.compile(rf"(?:医生|牙医|老板|经理|房东|教练|律师|\b(?:{ROLES}))$")
_NATIONALITY = re.compile(r"\w+(?:ish|ese|ian|ican)|French|German|Dutch|Greek|Welsh|Swiss|.+人")
# Worded like a place, but no place: "in Anna's name", "on the shopping list".
_FIGURATIVE = re.compile(r"\b(?:name|list|way|phone|market|news|insurance|mend|weather|will)$|(?:名下|单上|单里)$")
# One can work at the library on Mondays and at the cafe on Fridays.
_PART_TIME = re.compile(r"\b(?:\w+days|weekends?|the week|mornings|evenings|nights|summers?|winters?)\b", re.I)
_PERSON = re.compile(r"[A-Z]\w*|我|[小老].")
_NAME = re.compile(r"(?:called |named )?(?:[A-Z]\w+ ?){1,3}|[^\x00-\x7f]{2,4}")
_DETAIL = re.compile(r" ((?:with|for|about) .+)|([和跟].+)")
_STREET = re.compile(r"\d|\b(?:road|street|lane|avenue|drive|floor)\b|[楼路街号室层巷]|小区|附近|旁边", re.I)

_AT = r"(?:in|on|at|to|under|behind|inside|beside|next to)"
_PLACE = re.compile(
    rf"^(?:{_AT}|with) (?:(?:the|my|our|his|her) (?![A-Z]\w+ [a-z])|(?!\w+(?:ish|ese)$|\w+days\b|French$|German$)[A-Z])"
    rf"|\b{_AT} (?:[Rr]oom|level|floor|gate) |^at (?:home|work|school)$| (?:in|at) the (?!morning|afternoon|evening)"
    r"|^(?:在|到了?).*(?:[里上下中内家旁室楼层]|[上下里后前旁][面边]|那儿?)$"
)
# "On Mondays" is left out: a class may be on Thursdays too.
_WEEKDAY = r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|(?<!每)(?:周|星期|礼拜)[一二三四五六日天]"
_OTHER_KINDS = {
    "day": rf"{_WEEKDAY}|\b(?:today|tomorrow|january|february|march|april|may|june"
    r"|july|august|september|october|november|december|\d{4}-\d\d-\d\d|\d+(?:st|nd|rd|th)$)\b"
    r"|[今明后]天|[\d一二三四五六七八九十]月",
    "time": r"\b\d+(?::\d\d| ?[ap]\.?m\b)|\b(?:noon|midnight|o'clock)\b|\bat \d\d?$|[\d一二两三四五六七八九十]点",
    "number": r"^(?:to |costs |number )?[$€£¥]?\d[\d ,.-]*(?:dollars|euros|pounds|元|块钱?)?(?: (?:a|per) month)?$",
    "age": r"^\d+ years old$",
    "colour": r"^(?:red|blue|green|black|white|silver|gr[ae]y|yellow|brown|[红蓝绿黑白银灰黄]色的?)$",
}

# A day of the week or a time of day may be one of several, as for the gym, unless the thing happens once.
_IN_ANY_WEEK = re.compile(rf"{_WEEKDAY}|{_OTHER_KINDS['time']}", re.I)
_HAPPENS_ONCE = re.compile(
    r"\b(?:meeting|stand-?up|call|review|appointment|check-?up|interview|exam|test|flight|train|trip|delivery|party"
    r"|wedding|funeral|dinner|lunch|concert|launch|release|presentation|demo|booking|reservation|due|deadline|\w*day|night)\b"
    r"|会|约|面试|考试|体检|航班|飞机|火车|婚礼|聚餐|演出|日$"
)

# The kind of a value that excludes every other.
ONLY = frozenset({"only"})
CITY = frozenset({"city"})


def kinds_of(subject: str, written_subject: str, value: str) -> frozenset[str]:
    """`subject` is in lower case and without "the" or "my". Empty where the value may stand beside any other."""
    if _SEVERAL.search(subject) or _FIGURATIVE.search(value):
        return frozenset()
    kinds = {kind for kind, pattern in _OTHER_KINDS.items() if re.search(pattern, value, re.I)}
    dated = bool(kinds & {"day", "time"})
    if any(match.start() or not dated for match in _PLACE.finditer(value)):
        kinds.add("place")
    if _ATTRIBUTE.search(subject) and "place" not in kinds:
        return frozenset() if _REMARK.match(value) else ONLY
    if _ROLE.search(subject) and _NAME.fullmatch(value) and not (kinds or _NATIONALITY.fullmatch(value)):
        return ONLY
    # A meeting with Anna is not the meeting with Ben.
    if dated and (detail := _DETAIL.search(value)):
        kinds.add(detail[0])
    # "Anna is in my class" and "Anna is in Paris" are both true.
    return frozenset(kinds & {"age", "number"} if _PERSON.fullmatch(written_subject) else kinds)


def may_recur(topic: str, value: str) -> bool:
    """Opening and leaving times are topics of their own, which do not end in "is"."""
    once = _HAPPENS_ONCE.search(topic) or not topic.endswith(" is")
    return bool(_IN_ANY_WEEK.search(value)) and not once


def kinds_in_relation(subject: str, relation: str, value: str) -> frozenset[str]:
    """One lives in a city, on a street and in a flat all at once."""
    if _SEVERAL.search(subject) or _PART_TIME.search(value):
        return frozenset()
    if relation != "live":
        return ONLY
    if _STREET.search(value):
        return frozenset({"address"} if value[0].isdigit() else ())
    return frozenset() if re.match(r"(?:an?|my|our|the(?! [A-Z])) |一|.*[家里]$", value) else CITY
