"""What a list is called, and which lists and items the user's words mean."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, Literal

from assistant.locales import LANGUAGES, pattern, word_lists
from assistant.store.journal import recently_changed
from assistant.store.lists import ListItem, Lists, NamedList
from assistant.tools.builtin.arguments import Ambiguous, Choice, best_matches, listed, name_key, tidy
from assistant.tools.builtin.references import by_place, is_only, meant
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound


def title(context: Context, name: str) -> str:
    """Such as "the shopping list". The usual name of a well-known list is translated."""
    for known, spellings in _well_known(context.language).items():
        if any(name == _well_known(other).get(known, [""])[0] for other in LANGUAGES):
            name = spellings[0]
    return context.reply("lists.title", name=name)


def bare(context: Context, said: str) -> str:
    around = f"(?i)^{pattern('lists', 'before_name')}|{pattern('lists', 'after_name')}$"
    return re.sub(around, "", tidy(context, said)).strip()


def well_known_as(name: str) -> str | None:
    """ "shopping" or "todo", if the name is one of theirs in some language."""
    lists = (each for language in LANGUAGES for each in _well_known(language).items())
    return next((known for known, spellings in lists if _list_key(name) in map(_list_key, spellings)), None)


def item_key(text: str) -> str:
    """Equal for "Egg" and "the eggs", but not for "C++" and "C#"."""
    return name_key(text) + "".join(each for each in text if each == "#" or unicodedata.category(each)[0] == "S")


def existing_or_new(context: Context, said: str) -> NamedList:
    """The list of that name, or the one used last. One that is not stored yet has the id 0."""
    name, lists = bare(context, said), Lists(context.database).all()
    found = _same_name(name, lists) if name else next(iter(lists), None)
    return found or NamedList(0, name or _well_known(context.language)["shopping"][0], [], [])


def find(context: Context, said: str) -> list[NamedList]:
    """The lists that the name may mean, the last used first; never none."""
    name, lists = bare(context, said), Lists(context.database).all()
    if not lists:
        raise NothingFound(context.reply("lists.none"))
    if not name:
        return lists
    if found := [same] if (same := _same_name(name, lists)) else best_matches(name, lists, lambda each: each.name):
        return found
    raise NothingFound(context.reply("lists.no_such", name=name, names=listed(context, [each.name for each in lists])))


def only(context: Context, lists: Sequence[NamedList]) -> NamedList:
    if len(lists) > 1:
        raise Ambiguous(context, [Choice(title(context, each.name), {"list": each.name}) for each in lists])
    return lists[0]


def is_anywhere(context: Context, said: str) -> bool:
    """Whether the words may mean an open item of some list."""
    lines = [each.items for each in Lists(context.database).all()]
    return is_only(said, "every") or bool(_meant_items(context, said, lines))


def pick(
    context: Context,
    lists: Sequence[NamedList],
    wanted: list[str],
    *,
    among: Literal["open", "done", "both"],
    argument: str = "items",
) -> tuple[list[ListItem], list[str]]:
    """The item that each text means, and the texts that mean none. Where one may mean several, it asks."""
    picked: dict[int, ListItem] = {}
    absent = []
    for text in wanted:
        found = [] if among == "done" else _meant_items(context, text, [each.items for each in lists])
        if among != "open" and not found:
            found = _meant_items(context, text, [each.done for each in lists])
        if len({(item.list_id, item.text) for item in found}) > 1:
            raise Ambiguous(context, [_choice(context, lists, found, item, text, wanted, argument) for item in found])
        picked |= {item.id: item for item in found[-1:]}
        absent += [] if found else [text]
    return list(picked.values()), absent


def _meant_items(context: Context, said: str, lines: Sequence[Sequence[ListItem]]) -> list[ListItem]:
    items = [item for line in lines for item in line]
    if found := [item for item in items if item.text == said]:
        return found
    if is_only(said, "just_mentioned"):
        changed = [row_id for table, row_id in recently_changed(context.database) if table == "list_items"]
        return [item for item in items if changed[-1:] == [item.id]]
    if said.isdecimal() and (found := [line[int(said) - 1] for line in lines if 0 < int(said) <= len(line)]):
        return found
    if by_place(said, items) is not None:
        return [item for line in lines for item in by_place(said, line) or []]
    return meant(said, items, lambda item: item.text)


def _choice(
    context: Context,
    lists: Sequence[NamedList],
    found: list[ListItem],
    item: ListItem,
    said: str,
    wanted: list[str],
    argument: str,
) -> Choice:
    """The call again, with the item's whole text in place of `said`, which is among `wanted`."""
    texts = [item.text if text == said else text for text in wanted]
    args: dict[str, Any] = {argument: texts[0] if argument == "item" else texts}
    if len({each.list_id for each in found}) == 1:
        return Choice(item.text, args)
    name = next(each.name for each in lists if each.id == item.list_id)
    return Choice(f"{item.text} ({title(context, name)})", args | {"list": name})


def _same_name(name: str, lists: Sequence[NamedList]) -> NamedList | None:
    known = well_known_as(name)
    same = [each for each in lists if _list_key(each.name) == _list_key(name)]
    return next(iter(same or [each for each in lists if known and well_known_as(each.name) == known]), None)


def _list_key(name: str) -> str:
    return name_key(name).replace(" ", "")


def _well_known(language: str) -> dict[str, list[str]]:
    return dict(word_lists(language, "lists").get("well_known", {}))
