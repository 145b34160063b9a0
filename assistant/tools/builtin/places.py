"""Time zones by the name of a city, a region or a country, without the network."""

import functools
import re
import unicodedata
from collections import defaultdict
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from assistant.errors import AssistantError
from assistant.locales import LANGUAGES, in_any_language, word_lists
from assistant.text import words
from assistant.tools.context import Context, local_now
from assistant.tools.definition import NothingFound

_OFFSET = r"(?i)(?:UTC|GMT)? ?([-+])(0?\d|1[0-4])(?::?([0-5]\d))?"


def zone_of(context: Context, place: str) -> tzinfo | None:
    """None for the local zone. A place that is unknown, or whose clocks differ, is refused."""
    if not place.strip() or _key(place) in map(_key, in_any_language("places", "here")):
        return None
    if not (zones := zones_of(place)):
        raise NothingFound(context.reply("arguments.unknown_place", place=place[:80]))
    if len({context.now().astimezone(zone).utcoffset() for zone in zones}) > 1:
        raise AssistantError(context.reply("arguments.several_zones", place=place))
    return zones[0]


def zones_of(place: str) -> list[tzinfo]:
    """Every zone that the place may lie in. "Paris, France" needs both of its parts to agree."""
    if offset := re.fullmatch(_OFFSET, place.strip()):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return [timezone(-size if offset[1] == "-" else size)]
    if whole := _zones().get(_key(place)):
        return [ZoneInfo(name) for name in whole]
    key = _key(place)
    for cut in range(1, len(key)):
        first, second = _zones().get(key[:cut], []), _zones().get(key[cut:], [])
        if shared := [name for name in first if name in second]:
            return [ZoneInfo(name) for name in shared]
    return []


def local_country() -> str:
    return country_of(str(local_now().tzinfo))


@functools.cache
def country_of(zone: str) -> str:
    """Its two-letter code; empty for a zone such as UTC."""
    return next((row[0] for row in _rows("zone.tab") if row[2] == zone), "")


def _key(name: str) -> str:
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    said = ["st" if word == "saint" else word for word in words(plain.replace("_", " ").replace("&", " and "))]
    return _fillers().sub("", " ".join(said))


@functools.cache
def _fillers() -> re.Pattern[str]:
    fillers = "|".join(" ".join(words(each)) for each in in_any_language("places", "fillers"))
    return re.compile(rf"\b(?:{fillers})\b|[' ]")


@functools.cache
def _zones() -> dict[str, list[str]]:
    countries = {row[0]: row[1] for row in _rows("iso3166.tab")}
    zones: dict[str, list[str]] = defaultdict(list)
    for code, _, zone, *_ in _rows("zone.tab"):
        for name in (zone, zone.rpartition("/")[2], countries[code].partition(" (")[0]):
            zones[_key(name)].append(zone)
    ours: dict[str, list[str]] = defaultdict(list)
    for language in LANGUAGES:
        for zone, names in word_lists(language, "places").get("zones", {}).items():
            for name in names.split(","):
                ours[_key(name)].append(zone)
    return {**zones, **ours}


def _rows(table: str) -> list[list[str]]:
    from importlib.resources import files

    lines = (files("tzdata") / "zoneinfo" / table).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
