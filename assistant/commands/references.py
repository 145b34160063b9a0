"""Words that name something stored: "the tea one", "the dentist thing", "design doc"."""

import functools
from itertools import islice

from assistant.commands.sentence import Sentence
from assistant.commands.templates import Grammar
from assistant.commands.tokens import joined

SORTS = ("timer", "reminder", "list", "item")

_MAX_WORDS = 16


class StoredName(str):
    """Words that are known to name something which the user has stored."""


def names_stored(value: object) -> bool:
    """Of an argument, which may be a list of names."""
    return bool(value) and all(isinstance(each, StoredName) for each in (value if isinstance(value, list) else [value]))


def sort_of(tool: str) -> str:
    """Of the stored things that the tool acts on; empty if it acts on none."""
    family = tool.partition("_")[0]
    return "item" if family == "list" else family * (family in SORTS)


def read_stored(sentence: Sentence, start: int, sort: str) -> dict[int, str]:
    """The stretches from here on whose words all occur in one name. One that fits a single name stands for it."""
    found: dict[int, str] = {}
    fitting = list(sentence.stored.get(sort, ()))
    telling = 0
    for end in range(start + 1, min(len(sentence), start + _MAX_WORDS) + 1):
        word, is_little = sentence.words[end - 1], bool(sentence.match("little_word", end - 1))
        if not (holders := [name for name in fitting if _has_word(name, word, sentence.book)]):
            if is_little and telling:
                continue
            break
        if is_little and not telling:
            holders = [name for name in holders if _words(name, sentence.book)[0] == word]
        fitting, telling = fitting if is_little and telling else holders, telling + (not is_little)
        whole = [name for name in fitting if _words(name, sentence.book) == sentence.words[start:end]]
        # One Chinese character says too little, unless it is the whole name or ends a timer's, as 鱼 ends 蒸鱼.
        said = "".join(sentence.words[start:end])
        is_enough = len(said) > 1 or (sort == "timer" and any(name.endswith(said) for name in fitting))
        # "Six" is a time, though a reminder may say "the shop shuts at six".
        is_enough = is_enough and not (sort == "reminder" and end in sentence.match("integer", start))
        is_enough = is_enough and end not in sentence.match("verb_particle", start)  # The "out" of "send out invoices".
        if whole or (telling and not is_little and is_enough):
            names = set(whole or fitting)
            found[end] = StoredName(names.pop() if len(names) == 1 else sentence.said(start, end))
    return dict(reversed(found.items()))


def read_named(sentence: Sentence, start: int, sort: str) -> dict[int, str]:
    """Something stored; or any name at all, if the sentence says what sort of thing it is: "the pasta timer"."""
    free = sentence.read("name", start) if sentence.has(f"{sort}_noun") else {}
    return free | read_stored(sentence, start, sort)


def with_referent(sentence: Sentence) -> Sentence | None:
    """ "The vet is urgent, move it to the top" as "move the vet to the top". None if the sentence is not like that."""
    for cut in (at for at in range(2, len(sentence)) if sentence.stored and sentence.match("after_aside", at)):
        remark = sentence.part(0, cut)
        pronoun = next((at for at in range(cut + 1, len(sentence)) if sentence.match("pronoun", at)), None)
        names = {
            name for at in range(cut) for sort in SORTS for name in islice(read_stored(remark, at, sort).values(), 1)
        }
        if pronoun and len(names) == 1 and not any(map(remark.has, ("limiting", "measure", "changing"))):
            after = max(sentence.match("pronoun", pronoun))
            pieces = sentence.said(cut, pronoun), names.pop(), sentence.said(after, len(sentence))
            return sentence.reworded(joined(*pieces))
    return None


def places_named(sentence: Sentence) -> dict[int, str]:
    """What is known or likely to be a place, by the position at which it ends."""
    return {end: sentence.read("likely_place", start)[end] for start, end in sentence.spans("likely_place")}


def with_place(sentence: Sentence, place: str) -> Sentence | None:
    """ "What time is it there?" with the place that was last spoken of. None if the sentence points at none."""
    for start, end in sentence.spans("that_place") if len(sentence) > 2 else ():
        named = {after: name for after, name in places_named(sentence).items() if after <= start}
        # Right after a place, the word only goes with it.
        if start in named or not (place := next(iter(named.values()), place)):
            return None
        return with_words(sentence, start, end, sentence.read("that_place", start)[end].replace("PLACE", place))
    return None


def with_zone(sentence: Sentence, place: str) -> Sentence | None:
    """ "At nine there" as "at nine Toronto time". None if the sentence is not like that."""
    times = {edge for span in sentence.spans("when") for edge in span} if place and sentence.has("that_zone") else ()
    for start, end in sentence.spans("that_zone") if times else ():
        if start in times or end in times:
            return with_words(sentence, start, end, sentence.read("that_zone", start)[end].replace("PLACE", place))
    return None


def with_whole_repeat(sentence: Sentence) -> Sentence | None:
    """ "Every day to stretch, starting Monday" as "every day starting Monday to stretch"; else None."""
    for start, end in sentence.spans("first_day"):
        cut = next(sentence.spans("repetition"))[1]
        if cut < start and end in sentence.ends:
            pieces = sentence.said(0, cut), sentence.said(start, end), sentence.said(cut, start)
            return sentence.reworded(joined(*pieces))
    return None


def with_day(sentence: Sentence) -> Sentence | None:
    """ "Which weekday is that?" as "which weekday is that day?". None if the sentence is not like that."""
    for start, end in sentence.spans("that_date") if sentence.has("asks_for_day") and not sentence.has("day") else ():
        return with_words(sentence, start, end, sentence.read("that_date", start)[end])
    return None


def with_words(sentence: Sentence, start: int, end: int, words: str) -> Sentence:
    first, last = sentence.tokens[start].start, sentence.tokens[end - 1].end
    return sentence.reworded(sentence.text[:first] + words + sentence.text[last:])


@functools.lru_cache(maxsize=4096)
def _words(name: str, book: Grammar) -> tuple[str, ...]:
    return book.spelling.words(name) or ("",)


def _has_word(name: str, said: str, book: Grammar) -> bool:
    little = book.first_words("little_word")
    alike = (word for word in _words(name, book) if word[:1] == said[0])
    # "Theo" is no form of "the".
    return any(word == said or (little.isdisjoint((word, said)) and _is_same_stem(word, said)) for word in alike)


def _is_same_stem(one: str, other: str) -> bool:
    """As in "call" and "called", "write" and "writing", or "battery" and "batteries"."""
    short, long = sorted((one, other), key=len)
    stem = short[:-1] if len(short) > 4 else short
    return len(short) > 2 and short.isalpha() and long.startswith(stem) and len(long) - len(short) <= min(4, len(short))
