"""Shopping lists, to-do lists and any others."""

import re
from collections.abc import Sequence

from assistant import wording
from assistant.errors import AssistantError
from assistant.store.journal import undoable
from assistant.store.lists import Item, Lists, NamedList
from assistant.tools.builtin.arguments import Ambiguous, Choice, best_matches, listed, name_key, tidy
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

MAX_ITEMS_AT_ONCE = 200

_AROUND_NAME = re.compile(r"^(?:(?:my|the|our) |我的)|(?:\blists?|的?(?:清单|列表|单子))$", re.IGNORECASE)
_SAME_LISTS = ({"shopping", "grocery", "购物", "购物单", "采购"}, {"do", "todo", "task", "待办", "待办事项", "任务"})
_IN_ENGLISH = {"购物": "shopping", "待办": "to-do"}
_IN_CHINESE = {"shopping": "购物", "to-do": "待办", "todo": "待办"}


@tool(effect="undoable")
def list_add(context: Context, items: list[str], list: str = "") -> Result:
    """Add items to a list, which is made if it is new. No name means the list used last."""
    items, now_seconds = _checked(context, items), context.now().timestamp()
    if not items:
        raise AssistantError(context.say("Name something to add.", "请说要添加什么。"))
    with context.database.write():
        name, lists = _bare_name(context, list), Lists(context.database).all()
        existing = _same_name(name, lists) if name else next(iter(lists), None)
        name = existing.name if existing else name or context.say("shopping", "购物")
        present = {name_key(item.text) for item in existing.items} if existing else set()
        new = [item for item in items if name_key(item) not in present]
        title, parts = _title(context, name), []
        if new:
            added = wording.joined(new, context.language)
            parts.append(context.say(f"Added {added} to {title}.", f"已把{added}加到{title}。"))
            with undoable(context.database, parts[0]) as change:
                list_id = existing.id if existing else change.insert("lists", {"name": name, "used_at": now_seconds})
                for item in new:
                    change.insert("list_items", {"list_id": list_id, "text": item})
        if old := [item for item in items if item not in new]:
            known = wording.joined(old, context.language)
            parts.append(context.say(f"Already on {title}: {known}.", f"{title}上已经有{known}。"))
        if existing:
            Lists(context.database).mark_used(existing.id, now_seconds)
    return Result(wording.sentences(parts, context.language))


@tool(effect="undoable")
def list_remove(context: Context, list: str = "", items: list[str] = [], all: bool = False) -> Result:  # noqa: B006
    """Remove items from a list, or clear it with `all`."""
    items = _checked(context, items)
    with context.database.write():
        lists = _find(context, list)
        if items:
            return _remove_items(context, lists, items)
        if len(lists) > 1:
            raise Ambiguous(context, [Choice(_title(context, each.name), {"list": each.name}) for each in lists])
        if not all:
            raise AssistantError(
                _contents(context, lists[0])
                + context.say(" Name an item, or say to clear it.", "请说删除哪一项，或者说清空。")
            )
        title, count = _title(context, lists[0].name), len(lists[0].items)
        said = context.say(f"Cleared {title} ({wording.counted(count, 'item')}).", f"已清空{title}（{count}项）。")
        with undoable(context.database, said) as change:
            for item in lists[0].items:
                change.delete("list_items", item.id)
            if not count:
                change.delete("lists", lists[0].id)
    return Result(said)


@tool(effect="read")
def list_show(context: Context, list: str = "") -> Result:
    """What is on a list, or on all lists."""
    return Result("\n".join(_contents(context, each) for each in _find(context, list)))


def _remove_items(context: Context, lists: list[NamedList], wanted: list[str]) -> Result:
    entries = [(each, item) for each in lists for item in each.items]
    removed: dict[str, dict[int, Item]] = {}
    absent = []
    for text in wanted:
        if text.isdecimal() and all(item.text != text for _, item in entries):
            found = [(each, each.items[int(text) - 1]) for each in lists if 0 < int(text) <= len(each.items)]
        else:
            found = best_matches(text, entries, lambda entry: entry[1].text)
        if len(found) > 1:
            raise Ambiguous(context, _choices(context, found, text, wanted))
        if not found:
            absent.append(text)
        for each, item in found:
            removed.setdefault(_title(context, each.name), {})[item.id] = item
    parts = []
    for title, items in removed.items():
        texts = wording.joined((item.text for item in items.values()), context.language)
        parts.append(context.say(f"Removed {texts} from {title}.", f"已从{title}删除{texts}。"))
    with undoable(context.database, wording.sentences(parts, context.language)) as change:
        for item_id in (item_id for items in removed.values() for item_id in items):
            change.delete("list_items", item_id)
    if absent:
        where = _title(context, lists[0].name) if len(lists) == 1 else context.say("any list", "清单")
        texts = wording.joined(absent, context.language)
        parts.append(context.say(f"Not on {where}: {texts}.", f"{where}上没有{texts}。"))
    if not removed:
        raise NothingFound(parts[0])
    return Result(wording.sentences(parts, context.language), partial=bool(absent))


def _choices(context: Context, found: list[tuple[NamedList, Item]], said: str, wanted: list[str]) -> list[Choice]:
    """One for each item that `said`, which is among `wanted`, may mean."""
    on_several_lists = len({each.id for each, _ in found}) > 1
    choices = []
    for each, item in found:
        items = [item.text if text == said else text for text in wanted]
        if on_several_lists:
            choices.append(Choice(f"{item.text} ({_title(context, each.name)})", {"items": items, "list": each.name}))
        else:
            choices.append(Choice(item.text, {"items": items}))
    return choices


def _find(context: Context, said: str) -> list[NamedList]:
    """The lists that the name may mean; never none."""
    name, lists = _bare_name(context, said), Lists(context.database).all()
    if not lists:
        raise NothingFound(context.say("You have no lists.", "你还没有清单。"))
    if not name:
        return lists
    if found := [same] if (same := _same_name(name, lists)) else best_matches(name, lists, lambda each: each.name):
        return found
    names = listed(context, [each.name for each in lists])
    raise NothingFound(context.say(f"There is no {name} list. Lists: {names}.", f"没有{name}清单。现有的是：{names}。"))


def _same_name(name: str, lists: Sequence[NamedList]) -> NamedList | None:
    keyed = {name_key(each.name).replace(" ", ""): each for each in lists}
    key = name_key(name).replace(" ", "")
    synonyms = next((names for names in _SAME_LISTS if key in names), set())
    return keyed.get(key) or next((each for other, each in keyed.items() if other in synonyms), None)


def _bare_name(context: Context, said: str) -> str:
    return _AROUND_NAME.sub("", tidy(context, said)).strip()


def _checked(context: Context, items: list[str]) -> list[str]:
    if len(items) > MAX_ITEMS_AT_ONCE:
        raise AssistantError(
            context.say(f"Give at most {MAX_ITEMS_AT_ONCE} items at once.", f"一次最多{MAX_ITEMS_AT_ONCE}项。")
        )
    tidied = filter(None, (tidy(context, item) for item in items))
    return list({name_key(item): item for item in tidied}.values())


def _title(context: Context, name: str) -> str:
    return context.say(f"the {_IN_ENGLISH.get(name, name)} list", f"{_IN_CHINESE.get(name, name)}清单")


def _contents(context: Context, shown: NamedList) -> str:
    title = wording.capitalised(_title(context, shown.name))
    if not shown.items:
        return context.say(f"{title} is empty.", f"{title}是空的。")
    items = wording.joined((item.text for item in shown.items), context.language)
    return context.say(f"{title} has {items}.", f"{title}：{items}。")
