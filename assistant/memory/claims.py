"""What a sentence claims, as far as rules can tell: enough to spot a repeat or a plain contradiction.

Embeddings cannot do this: Anna's birthday is nearer to Ben's than a key's old place is to its new one.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache

from assistant.locales import pattern
from assistant.memory.values import ONLY, ROLES, kinds_in_relation, kinds_of, may_recur
from assistant.retrieval.terms import content_words, stem

HOME = "i live"
UNITS = "my units"

_MAX_SENTENCE_CHARACTERS = 200
_NEGATION = re.compile(r"\b(?:(?:do|does) ?n[o']t|no longer|not|never)\b|(?<=is|re)n't|不再|不(?!错|过)", re.I)
_NOW = re.compile(
    r",? ?\b(?:now|actually|currently|these days|from now on|any ?more|instead)\b,?|现在|目前|其实|已经|如今", re.I
)
_CHANGE = re.compile(r"\b(?:changed|moved|rescheduled)\b|[改换挪移变][成为到]", re.I)
# Such a sentence adds to what is known, holds only at times, or says several things.
_DOUBT = re.compile(
    r"\b(?:also|too|another|as well|maybe|might|probably|sometimes|if|when|and|but|or|because|used to)\b"
    r"|[;?]|, \w+ \w+ \w|,[^\d ]|\. \w{3,} \w|也|还|另|可能|有时|如果|或者|但是|而且|以前|。",
    re.I,
)
_SPELLINGS = {
    "i'm": "I am", "i've": "I have", "we've": "we have", "favourite": "favorite", "colour": "color", "wi-fi": "wifi",
    "neighbour": "neighbor", "e-mail": "email", "dr.": "Dr", "mr.": "Mr", "mrs.": "Mrs", "ms.": "Ms", "st.": "St",
}  # fmt: skip
_SPELLING = re.compile(rf"\b(?:{'|'.join(map(re.escape, _SPELLINGS))})(?!\w)", re.I)
# Without its ending, "Anna likes tea" meets "Anna does not like tea".
_VERB_ENDING = re.compile(r"\b(like|love|hate|eat|drink|smoke|play|speak|want|need|take|use|own|prefer|enjoy)s\b")

# The first pattern that fits decides. Past and future tenses fit none, since they exclude nothing.
_RELATIONS = [
    (re.compile(pattern, re.I), relation)
    for pattern, relation in [
        (r"(?P<who>.+?) (?:lives?|(?:am|is|are) (?:living|based)) (?:in|at|on) (?P<value>.+)", "live"),
        (r"(?P<who>\w+|the user|my (?:parents|m[ou]m|mother|dad|father))(?: ha(?:ve|s))?(?: just)? (?:moved|relocated)"
         r" to (?P<value>(?!\w+day\b)(?-i:[A-Z]).+)", "live"),
        (r"(?P<who>my|.+?'s) (?:home city|home|city) is (?:in )?(?P<value>.+)", "live"),
        (r"(?P<who>.+?) works? (?:at|for) (?P<value>(?-i:[A-Z]).+|the (?!weekend|moment).+)", "work"),
        (r"(?P<who>.+?) works? as (?P<value>.+)", "job"),
        (r"(?P<who>.+?) drives? an? (?P<value>.+)", "drive"),
        (r"(?P<who>i|we) parked(?: (?:the|my|our) car)? (?P<value>(?:in|on|at|by|near|behind|outside) .+)", "park"),
        (r"(?P<who>my|the|our) car is parked (?P<value>.+)", "park"),
        (r"(?P<who>[^把]+?)(?:的家|家)?(?:住在|搬到了?|搬去了?|搬家到了?|(?<=^我)住(?![院宿址过的]))"
         r"(?P<value>.+)", "live"),
        (r"(?P<who>我)的?(?:家|城市|所在的?城市)[在是](?P<value>.+)", "live"),
        (r"(?P<who>.+?)在(?P<value>(?!周|晚|家).+?)(?:工作|上班)", "work"),
        (r"(?P<who>我?)[的把]?车子?停(?:在|到了?)(?P<value>.+)", "park"),
    ]
]  # fmt: skip
_STATEMENTS = [
    re.compile(pattern, re.I)
    for pattern in [
        r"(?:i|we)(?: have)? (?:changed|moved|rescheduled) (?P<subject>.+?) (?P<value>to .+)",
        r"(?:i|we)(?: have)? (?:put|left|keep) (?P<subject>(?:the|my|our) .+?) (?P<value>(?:in|on|at|under|with) .+)",
        r"(?P<subject>.+?)(?: is| was| has been| has| got)? (?:changed|moved|rescheduled) (?P<value>to .+)",
        rf"(?P<value>.+?) is (?P<subject>(?:my|our) (?:{ROLES}))",
        r"(?P<subject>.+?) (?:is|are|am) (?P<value>.+)",
        r"(?P<subject>.+?) (?P<value>(?P<verb>starts|opens|closes|expires|leaves|costs) .+)",
        r"(?:我把)?(?P<subject>.+?)(?:改成了?|改为|改到了?|换成了?|变成了?|是|叫) ?(?P<value>.+)",
        r"(?:我把)?(?P<subject>.+?)[放挪移]?(?P<value>(?:在|到了?).+)",
    ]
]
_UNIT_PREFERENCE = re.compile(
    r"(?:(?:i|(?:the )?user) (?:prefers?|uses?|likes?|wants?)|(?:always )?use|my (?:preferred )?units are)(?: the)?"
    r"(?: (?:temperatures?|weather|distances?|units) in)?(?: degrees)? (?P<en>metric|imperial|celsius|fahrenheit)"
    r"(?: (?:units|system))?(?: (?:over|to|for) \w+)?"
    r"|(?:我|用户)?(?:更?喜欢|习惯|想)?使?用?(?P<zh>公制|英制|摄氏|华氏)(?:度|单位|温度)?",
    re.I,
)
_SELF = {"i", "we", "my", "our", "the", "user", "the user", "the user's", "user's", "我", "我们", "用户", ""}
_OWNER = re.compile(
    r"\b(?:the user's|the|my|our|current)\b|^(?:我们|我|用户)(?:家里?)?|^家里的|的"
    # A new password replaces the old one, but a new car may stand beside it.
    r"|\bnew (?=.*(?:password|code|pin|number|address|email)$)|新(?=密码|地址)",
    re.I,
)


@dataclass(frozen=True)
class Claim:
    """Equal claims say the same."""

    topic: str
    value: str = ""
    negated: bool = False
    kinds: frozenset[str] = field(default=frozenset(), compare=False)
    # The value as it was written.
    wording: str = field(default="", compare=False)
    # Whether it says that something has changed.
    corrects: bool = field(default=False, compare=False)

    def contradicts(self, older: "Claim") -> bool:
        if self.topic != older.topic:
            return False
        if self.value == older.value:
            return self.negated != older.negated
        if may_recur(self.topic, self.wording) and not self.corrects:
            return False
        # "On Friday" must not replace "on Monday at three", nor "Portland" "Portland, Oregon": a part would be lost.
        covers = bool(older.kinds) and older.kinds <= self.kinds and f" {self.value} " not in f" {older.value} "
        return covers and not (self.negated or older.negated)


@lru_cache(maxsize=64)
def claim_of(text: str) -> Claim:
    written = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split()).rstrip(".。")
    whole = _SPELLING.sub(lambda match: _SPELLINGS.get(match[0].lower(), match[0]), written)
    sentence = _NOW.sub("", whole).strip(" ,")
    if len(sentence) > _MAX_SENTENCE_CHARACTERS or _DOUBT.search(sentence):
        return Claim(_plain(whole)[:_MAX_SENTENCE_CHARACTERS], _plain(whole))
    sentence, negations = _NEGATION.subn("", sentence)
    topic, value, kinds = _parts(" ".join(sentence.split()).removesuffix("了"))
    # A password's case and punctuation matter.
    exact = re.search("pass(?:word|phrase|code)|密码", topic)
    corrects = bool(_NOW.search(whole) or _CHANGE.search(whole))
    return Claim(topic, value if exact else _plain(value), negations % 2 == 1, kinds, value, corrects)


def may_conflict(one: str, other: str) -> bool:
    """Whether they differ only in the attitude to a thing, as "I like olives" and "I hate olives" do."""
    attitudes = re.compile(pattern("retrieval", "attitudes"), re.I)
    first, second = ({*map(stem, content_words(attitudes.sub(" ", text)))} for text in (one, other))
    return bool(first) and first == second and bool(attitudes.search(one + " " + other))


def _parts(sentence: str) -> tuple[str, str, frozenset[str]]:
    """The topic, its value, and the value's kinds."""
    if match := _UNIT_PREFERENCE.fullmatch(sentence):
        metric = (match["en"] or match["zh"]).lower() in ("metric", "celsius", "公制", "摄氏")
        return UNITS, "metric" if metric else "imperial", ONLY
    for expression, relation in _RELATIONS:
        if match := expression.fullmatch(sentence):
            who = "i" if match["who"].lower() in _SELF else _subject(match["who"].removesuffix("'s"))
            return f"{who} {relation}", match["value"], kinds_in_relation(who, relation, match["value"])
    for expression in _STATEMENTS:
        if match := expression.fullmatch(sentence):
            subject, value = _subject(match["subject"]), match["value"]
            topic = f"{subject} {match.groupdict().get('verb', 'is')}"
            return topic, value.removeprefix("to "), kinds_of(subject, match["subject"], value)
    return _VERB_ENDING.sub(r"\1", _plain(sentence)), "", frozenset()


def _subject(text: str) -> str:
    """Spaces beside Chinese are a matter of taste."""
    return re.sub(r" (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ", "", _plain(_OWNER.sub("", text))) or "i"


def _plain(text: str) -> str:
    return " ".join(re.sub(r"\b(?:the|my)\b|,(?!\d)|!+$", " ", text.casefold()).split())
