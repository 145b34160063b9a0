"""Which place a name means, through Open-Meteo's search.

That knows one name of a place in each language: Tokyo is filed only in traditional characters. After a comma it takes
the exact name of a region, which people shorten, and put first in Chinese. So regions are also compared here.
"""

import asyncio
import functools
import re
from collections.abc import Awaitable, Callable
from typing import Any

from assistant.locales import Language, language_of, pattern, word_lists
from assistant.threads import in_thread

Place = dict[str, Any]
# Takes a name and the most results wanted.
Search = Callable[[str, int], Awaitable[list[Place]]]

_MAX_CUTS = 5
_MAX_RESULTS = 100
_REGION_FIELDS = ("admin1", "admin2", "country", "country_code")


async def locate(said: str, search: Search) -> Place | None:
    """Its name, the region if one was named, its country, latitude and longitude."""
    language = language_of(said)
    for town, region in [*([] if re.search("[,，]", said) else [(said, "")]), *_cuts(said, language)[:_MAX_CUTS]]:
        spellings = await in_thread(_spellings, town, language)
        answers = await asyncio.gather(*(search(each, _MAX_RESULTS if region else 1) for each in spellings))
        found = [place for places in answers for place in [x for x in places if _lies_in(x, region, language)][:1]]
        if not found and region:
            # The service knows abbreviations, and towns too small for its first hundred.
            found = await search(f"{town}, {region}", 1)
        if found:
            best = max(found, key=lambda place: place.get("population") or 0)
            names = {
                "name": best.get("name") or town,
                "region": region and best.get("admin1"),
                "country": best.get("country"),
            }
            # The service leaves out a field that is zero.
            position = {axis: best.get(axis, 0) for axis in ("latitude", "longitude")}
            return {key: _shown(str(name or ""), language) for key, name in names.items()} | position
    return None


def _cuts(said: str, language: Language) -> list[tuple[str, str]]:
    """Each way to read it as a town and its region."""
    if len(parts := [each.strip() for each in re.split("[,，]", said) if each.strip()]) > 1:
        pairs = [(parts[0], parts[1])]
    elif len(parts := re.findall(r"[^\s,，]+", said)) > 1:
        pairs = [(" ".join(parts[:cut]), " ".join(parts[cut:])) for cut in range(len(parts) - 1, 0, -1)]
    else:
        pairs = [] if said.isascii() else [(said[:cut], said[cut:]) for cut in range(2, len(said) - 1)]
    if word_lists(language, "weather").get("region_first"):
        return [(second, first) for first, second in pairs] + (pairs if len(parts) > 1 else [])
    return pairs if len(parts) > 1 else [(each, "") for each in parts if each != said]


def _spellings(town: str, language: Language) -> list[str]:
    rules = word_lists(language, "weather")
    # In Chinese, "Beijing" alone finds villages; the capital is filed with the ending for a city.
    ending = rules.get("town_ending", "")
    forms = [town.removesuffix(ending), town.removesuffix(ending) + ending]
    converted = [_converter(table).convert(form) for table in rules.get("spellings", []) for form in forms]
    return list(dict.fromkeys([*forms, *converted]))


def _lies_in(place: Place, region: str, language: Language) -> bool:
    def plain(name: str) -> str:
        return re.sub(f"(?<=..){pattern('weather', 'region_endings')}$", "", _shown(name, language).casefold())

    return not region or plain(region) in (plain(str(place.get(field, ""))) for field in _REGION_FIELDS)


def _shown(name: str, language: Language) -> str:
    table = word_lists(language, "weather").get("shown")
    return str(_converter(table).convert(name)) if table else name


@functools.cache
def _converter(table: str) -> Any:
    import opencc

    return opencc.OpenCC(table)
