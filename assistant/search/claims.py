"""What a sentence claims, as far as rules can tell: enough to spot a repeat or a plain contradiction.

Embeddings cannot do this: Anna's birthday is nearer to Ben's than a key's old place is to its new one.
"""

import re
import unicodedata
from dataclasses import dataclass, field

HOME = "i live"
UNITS = "my units"

_NEGATION = re.compile(r"\b(?:(?:do|does) ?n[o']t|no longer|not|never)\b|(?<=is|re)n't|不再|不(?!错|过)", re.I)
_NOW = re.compile(
    r",? ?\b(?:now|actually|currently|these days|from now on|any ?more|instead)\b,?|现在|目前|其实|已经|如今", re.I
)
# Such a sentence adds to what is known, holds only at times, or says several things.
_DOUBT = re.compile(
    r"\b(?:also|too|another|as well|maybe|might|probably|sometimes|if|when|and|but|or|because|was|were|used to)\b"
    r"|[;?]|,(?! ?\d)|\. \w{3,} \w+ \w|也|还|另|可能|有时|如果|或者|但是|而且|以前|。",
    re.I,
)
_TITLE = re.compile(r"\b(Dr|Mr|Mrs|Ms|St)\.", re.I)

# Relations that have one value at a time. The group "who" is the subject.
_RELATIONS = [
    (re.compile(pattern, re.I), relation)
    for pattern, relation in [
        (r"(?P<who>.+?) (?:lives?|(?:am|is|are) (?:living|based)) (?:in|at|on) (?P<value>.+)", "live"),
        (r"(?P<who>(?!my |the ).+?|my (?:\w+ )??(?:parents|m[ou]m|mother|dad|father|family))"
         r"(?: ha(?:ve|s))?(?: just)? (?:moved|relocated) to (?P<value>(?-i:[A-Z\d]).+)", "live"),
        (r"(?P<who>my|.+?'s) (?:home city|home|city) is (?:in )?(?P<value>.+)", "live"),
        (r"(?P<who>.+?) works? (?:at|for) (?P<value>(?-i:[A-Z]).+|the .+)", "work"),
        (r"(?P<who>.+?) works? as (?P<value>.+)", "job"),
        (r"(?P<who>.+?) drives? an? (?P<value>.+)", "drive"),
        (r"(?P<who>i|we) parked(?: (?:the|my|our) car)? (?P<value>.+)", "park"),
        (r"(?P<who>my|the|our) car is parked (?P<value>.+)", "park"),
        (r"(?P<who>.+?)(?:的家|家)?(?:住在|搬到了?|搬去了?|搬家到了?|住(?!院|宿|址))(?P<value>.+)", "live"),
        (r"(?P<who>我)的?(?:家|城市|所在的?城市)[在是](?P<value>.+)", "live"),
        (r"(?P<who>.+?)在(?P<value>.+?)(?:工作|上班)", "work"),
        (r"(?P<who>我?)[的把]?车子?停(?:在|到了?)(?P<value>.+)", "park"),
    ]
]  # fmt: skip
_SELF = {"i", "we", "my", "our", "the", "user", "the user", "the user's", "user's", "我", "我们", "用户", ""}
_UNIT_PREFERENCE = re.compile(
    r"(?:(?:i|(?:the )?user) (?:prefers?|uses?|likes?|wants?)|(?:always )?use|my (?:preferred )?units are)"
    r"(?: the)?(?: (?:temperatures?|weather|distances?|units) in)?(?: degrees)? (?P<en>metric|imperial|celsius|fahrenheit)"
    r"(?: (?:units|system))?(?: (?:over|to) \w+| for \w+)?"
    r"|(?:我|用户)?(?:更?喜欢|习惯|想)?使?用?(?P<zh>公制|英制|摄氏|华氏)(?:度|单位|温度)?",
    re.I,
)

_STATEMENTS = [
    re.compile(pattern, re.I)
    for pattern in [
        r"(?:i|we)(?: have)? (?:changed|moved|rescheduled) (?P<subject>.+?) (?P<value>to .+)",
        r"(?:i|we)(?: have)? (?:put|left|keep) (?P<subject>.+?) (?P<value>(?:in|on|at|under|behind|with) .+)",
        r"(?P<subject>.+?)(?: is| was| has been| has| got)? (?:changed|moved|rescheduled) (?P<value>to .+)",
        r"(?P<subject>.+?) (?:is|are|am) (?P<value>.+)",
        r"(?P<subject>.+?) (?P<value>(?:starts|opens|closes|expires|leaves|costs) .+)",
        r"(?:我把)?(?P<subject>.+?)(?:改成了?|改为|改到了?|换成了?|变成了?|是|叫)(?P<value>.+)",
        r"(?:我把)?(?P<subject>.+?)[放挪移搬]?(?P<value>(?:在|到了?).+)",
    ]
]
_OWNER = re.compile(
    r"\b(?:the user's|the|my|our|new|current)\b|^(?:我们|我|用户)(?:家里?)?|^家里的|的|新(?=密码|地址)", re.I
)
# A thing has one of these, whatever the value looks like.
_ATTRIBUTE = re.compile(
    r"\bfavou?rite \w+|(?:\b(?:password|passcode|passphrase|pin|code|combination|number|address|e-?mail|name|birthday"
    r"|anniversary|deadline|size|type|plate|extension|username)|密码|号码?|电话|地址|邮箱|名字|生日|纪念日|尺码|血型|车牌)$"
    r"|^(?:password|code|pin|deadline) (?:for|to|of) |最(?:喜欢|爱)",
    re.I,
)
_REMARK = re.compile(
    r"(?:an?|too|very|really|so|hard|easy|long|short|secret|private|case|written|stored|saved|printed|important"
    r"|\w+ed (?:by|with|every))\b|很|太|一个",
    re.I,
)
# One can have several of these, and a pronoun may mean anyone.
_SEVERAL = re.compile(
    r"\b(?:friend|sister|brother|son|daughter|child|kid|cousin|aunt|uncle|niece|nephew|colleague|neighbou?r|client"
    r"|student|hobby|allergy|goal|pet|cat|dog|grand\w+)s?$|^(?:it|he|she|they|this|that|there|an?|one|his|her|their)\b"
    r"|(?:朋友|姐姐?|妹妹?|哥哥?|弟弟?|儿子|女儿|孩子|同事|同学|邻居|客户|爱好|猫|狗)$|^[他她它这那]",
    re.I,
)
_ROLE = re.compile(
    r"(?:医生|牙医|老板|经理|房东|老师|教练|律师|\b(?:doctor|dentist|boss|manager|landlord|gp|vet))$", re.I
)
_KINDS = {
    kind: re.compile(pattern, re.I)
    for kind, pattern in {
        "day": r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|today|tomorrow|january|february|march|april|may|june"
        r"|july|august|september|october|november|december|\d{4}-\d\d-\d\d|\d+(?:st|nd|rd|th)$)\b"
        r"|(?:周|星期|礼拜)[一二三四五六日天]|[今明后]天|[\d一二三四五六七八九十]月",
        "time": r"\b\d+(?::\d\d| ?[ap]\.?m\b)|\b(?:noon|midnight|o'clock)\b|\b(?:at|to) \d\d?$|[\d一二两三四五六七八九十]点",
        "number": r"^(?:to |costs )?[$€£¥]?\d[\d ,.-]*(?:dollars|euros|pounds|元|块钱?)?(?: (?:a|per) month)?$",
        "age": r"^\d+ years old$",
        "colour": r"^(?:red|blue|green|black|white|silver|gr[ae]y|yellow|brown|[红蓝绿黑白银灰黄]色的?)$",
        "place": r"^(?:(?:in|on|at|to|under|behind|inside|with|beside|next to) (?:the|my|our|his|her|(?-i:[A-Z])\w+)"
        r"|(?:in|on|at|to) (?:room|level|floor|gate) |(?:在|到了?).*(?:[里上下中内家旁室楼层]|[上下里后前旁][面边]|那[里儿]?)$)",
        "name": r"^(?:called |named )?(?-i:(?:Dr|Mr|Mrs|Ms) [A-Z]\w+|[A-Z]\w+ [A-Z]\w+)$|^(?:called|named) ",
    }.items()
}


@dataclass(frozen=True)
class Claim:
    """Equal claims say the same. Two values of one kind exclude each other; a value without kinds excludes none."""

    topic: str
    value: str = ""
    negated: bool = False
    kinds: frozenset[str] = field(default=frozenset(), compare=False)
    # The value as it was written.
    wording: str = field(default="", compare=False)

    def contradicts(self, older: "Claim") -> bool:
        if self.topic != older.topic:
            return False
        if self.value == older.value:
            return self.negated != older.negated
        # "On Friday" must not replace "on Monday at three": the time would be lost.
        covered = bool(older.kinds) and older.kinds <= self.kinds
        return covered and not (self.negated or older.negated) and f" {self.value} " not in f" {older.value} "


def claim_of(text: str) -> Claim:
    whole = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split()).rstrip(".。")
    sentence = _TITLE.sub(r"\1", _NOW.sub("", whole)).strip(" ,")
    if len(sentence) > 200 or _DOUBT.search(sentence):
        return Claim(_plain(whole)[:200], _plain(whole))
    sentence = re.sub(r"\bI'm\b", "I am", re.sub(r"\b(I|we)'ve\b", r"\1 have", sentence, flags=re.I), flags=re.I)
    sentence, negations = _NEGATION.subn("", sentence)
    topic, value, kinds = _parts(" ".join(sentence.split()).removesuffix("了"))
    # A password's case and punctuation matter.
    exact = re.search("pass(?:word|phrase|code)|密码", topic)
    return Claim(topic, value if exact else _plain(value), negations % 2 == 1, frozenset(kinds), value)


def _parts(sentence: str) -> tuple[str, str, set[str]]:
    if match := _UNIT_PREFERENCE.fullmatch(sentence):
        metric = (match["en"] or match["zh"]).lower() in ("metric", "celsius", "公制", "摄氏")
        return UNITS, "metric" if metric else "imperial", {"only"}
    for pattern, relation in _RELATIONS:
        if match := pattern.fullmatch(sentence):
            who = "i" if match["who"].lower() in _SELF else _subject(match["who"].removesuffix("'s"))
            return f"{who} {relation}", match["value"], set() if _SEVERAL.search(who) else {"only"}
    for pattern in _STATEMENTS:
        if match := pattern.fullmatch(sentence):
            subject, value = _subject(match["subject"]), match["value"].strip()
            verb = re.match(r"(?:starts|opens|closes|expires|leaves) ", value)
            kinds = _kinds(match["subject"], subject, value)
            return f"{subject} {verb[0] if verb else 'is'}", value.removeprefix("to "), kinds
    # Without the verb's ending, "Anna likes tea" meets "Anna does not like tea".
    return (
        re.sub(r"(?<=[a-z]{3})s\b", "", _plain(sentence)),
        _plain(sentence) if re.search(r"\d", sentence) else "",
        set(),
    )


def _kinds(written_subject: str, subject: str, value: str) -> set[str]:
    if _SEVERAL.search(subject):
        return set()
    kinds = {kind for kind, pattern in _KINDS.items() if pattern.search(value)}
    if kinds & {"day", "time"}:
        kinds -= {"place", "number"} if not re.search(r"\b(?:in|with|at) (?:the|room|[A-Z])", value) else set()
        kinds |= {"place"} if re.search(r" (?:in|with|at) (?:the|room|[A-Z])", value) else set()
    if _ATTRIBUTE.search(subject) and "place" not in kinds:
        return set() if _REMARK.match(value) else {"only"}
    if _ROLE.search(subject) and re.fullmatch(r"(?:[A-Z]\w+ ?)+|[^\x00-\x7f]{2,4}", value):
        return {"name"}
    # "Anna is in my class" and "Anna is in Paris" are both true.
    is_person = re.fullmatch(r"[A-Z]\w*|我|[小老].", written_subject)
    return kinds & {"age", "number"} if is_person else kinds


def _subject(text: str) -> str:
    return (
        re.sub(r" (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ", "", _plain(_OWNER.sub("", text))).replace("wi-fi", "wifi")
        or "i"
    )


def _plain(text: str) -> str:
    return " ".join(re.sub(r"\b(?:the|my)\b|,(?!\d)|!+$", " ", text.casefold()).split())
