"""Replaces a value that the speaker corrects at once with another of its kind: "on Monday, sorry, Tuesday"."""

import functools
import re

from assistant.dictation.rules import expanded, section
from assistant.dictation.written_forms import written
from assistant.locales import Language

# The last dot of "p.m." belongs to the value.
_GAP = r"(?:[ ,，。、…—–]|(?<!\.[a-z])\.|(?<= )-)"
# How far before a cue the corrected value may start, and how far after it the new one may end.
_REACH_CHARACTERS = 120


def corrected(text: str, language: Language) -> str:
    if not section(language, "corrections"):
        return text
    patterns = _patterns(language)
    done, position = "", 0
    for cue in patterns.cues.finditer(text):
        if cue.start() < position:
            continue
        done += text[position : cue.start()]
        before, after = done[-_REACH_CHARACTERS:], text[cue.end() : cue.end() + _REACH_CHARACTERS]
        if found := patterns.correction(before, cue[0], after):
            done, position = done.removesuffix(before) + found[0], cue.end() + found[1]
            if (mark := cue[0][0]) in "?？":
                # The recogniser ended the question at the slip, so its mark moves to the real end.
                text = text[:position] + re.sub(r"^([^.。?？!\n]*)(?:。|\.(?= |$))", rf"\1{mark}", text[position:])
        else:
            done, position = done + cue[0], cue.end()
    return done + text[position:]


class _Patterns:
    def __init__(self, language: Language) -> None:
        table = section(language, "corrections")

        def compiled(pattern: str) -> re.Pattern[str]:
            return re.compile(expanded(language, pattern), re.IGNORECASE)

        lead, unit = f"(?P<lead>{table['lead']})?", f"(?P<unit>(?:{table['unit']}){{0,2}})"
        cue, padding = f"(?:{table['cue']}|{table['weak_cue']})", f"(?:{table['padding']})"
        gap = f"{_GAP}{{0,4}}"
        self.cues = compiled(f"[?？]?{gap}(?:{padding}{gap})?{cue}{gap}(?:(?:{cue}|{padding}){gap}){{0,4}}")
        self._language = language
        self._strong_cue = compiled(table["cue"])
        self._kinds = [
            (compiled(f"{lead}(?P<value>{kind}){unit}$"), compiled(f"{lead}(?P<value>{kind})"))
            for kind in table["kinds"]
        ]
        self._unit = compiled(table["unit"])
        self._own_clause = compiled(table["own_clause"])
        self._goes_on = compiled(table["goes_on"])
        self._measures = [compiled(measure) for measure in table["measures"]]

    def correction(self, before: str, cue: str, after: str) -> tuple[str, int] | None:
        """What `before` becomes, and how many characters of `after` that uses up. None if nothing was corrected."""
        for old_pattern, new_pattern in self._kinds:
            # A name is known by its capital inside a sentence, so it is matched with what precedes it.
            new = new_pattern.match(f"x {after}", 2)
            if new and (old := old_pattern.search(before)):
                rest = new.string[new.end() :]
                value = self._replacement(old, new, rest, cue)
                if value is None:
                    return None
                lead = old["lead"] or ""
                if (
                    old.groupdict().get("head")
                    and not new["head"]
                    and new_pattern.fullmatch(old["head"] + new["value"])
                ):
                    value = old["head"] + value
                elif new["lead"] and not lead.lower().endswith(new["lead"].lower()):
                    lead = new["lead"].capitalize() if lead[:1].isupper() else new["lead"]
                if not lead and old["value"][0].isupper():
                    value = value[0].upper() + value[1:]
                return before[: old.start()] + lead + value, new.end() - 2
        return None

    def _replacement(self, old: re.Match[str], new: re.Match[str], rest: str, cue: str) -> str | None:
        """The new value, with the unit of the old one if it has none. None where the words may be meant as they are."""
        value, unit = new["value"], old["unit"]
        new_unit = found[0] if (found := self._unit.match(rest)) else ""
        old_measure, new_measure = self._measure(old["value"] + unit), self._measure(value + new_unit)
        repeats_unit = bool(unit and new_unit) and unit.lower().rstrip("s.").startswith(new_unit.lower().rstrip("s."))
        is_echoed = repeats_unit or bool(new_measure and new_measure is old_measure)
        ends_clause = not re.match(r" ?\w", rest)
        if old_measure and new_measure and not is_echoed:
            return None
        if self._own_clause.match(rest.removeprefix(new_unit) if is_echoed else rest):
            return None
        if new["lead"] and not (old["lead"] or old.groupdict().get("head")):
            return None
        if not self._strong_cue.search(cue):
            if cue[0] in "?？":
                return None  # "Is it Monday? No, Tuesday." is a question and its answer.
            opens, closes = re.match(r"[,，、…—–]|\.\.\.| -", cue), re.search(r"[^\w ] ?$", cue)
            ends_sentence = re.match(r"(?:[.!]|$)", rest.removeprefix(new_unit))
            is_aside = opens and closes and (is_echoed or not unit or ends_clause)
            if not (is_aside or (opens and ends_clause and not new["lead"]) or (is_echoed and ends_sentence)):
                return None
        if is_echoed:
            return value
        if unit and not (ends_clause or self._goes_on.match(rest)):
            return None
        if old_measure and not unit and not new_measure:
            return self._with_symbol(old["value"], value) if not new_unit or self._goes_on.match(rest) else None
        return value + (unit.rstrip(".") if rest.startswith(".") else unit)

    def _with_symbol(self, old: str, value: str) -> str | None:
        """The value with the old one's currency or percent sign."""
        if not (symbol := re.search("^[$€£]|%$", old)):
            return value
        try:
            value = written(value, "number", self._language)
        except ValueError:
            return None
        return value + "%" if symbol[0] == "%" else symbol[0] + value

    def _measure(self, value: str) -> re.Pattern[str] | None:
        return next((measure for measure in self._measures if measure.search(value)), None)


_patterns = functools.cache(_Patterns)
