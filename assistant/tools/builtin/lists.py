"""Shopping lists, to-do lists and any others."""

import re
from collections.abc import Sequence
from datetime import datetime

from assistant import wording
from assistant.errors import AssistantError
from assistant.locales import Message
from assistant.store.journal import Change
from assistant.store.lists import ListItem, Lists, NamedList
from assistant.tools.builtin import list_names as names
from assistant.tools.builtin.arguments import bounds, local_days, new_name, tidy
from assistant.tools.builtin.references import is_only, meant
from assistant.tools.builtin.reminder_names import matching
from assistant.tools.builtin.reminders import tick_off
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

MAX_ITEMS_AT_ONCE = 200


@tool(effect="undoable")
def list_add(context: Context, items: list[str], list: str = "") -> Result:
    """Add items to a list, which is made if it is new. No name means the list used last."""
    if not (items := _checked(context, items)):
        raise AssistantError(context.reply("lists.nothing_to_add"))
    with context.database.write():
        target = names.existing_or_new(context, list)
        present = {names.item_key(item.text) for item in target.items}
        new = [item for item in items if names.item_key(item) not in present]
        title, parts = names.title(context, target.name), []
        if new:
            said = Message("lists.added", items=wording.joined(new, context.language), list=title)
            parts.append(context.tell(said))
            with context.undoable(said) as change:
                list_id = _stored_id(context, change, target)
                for item in new:
                    change.insert("list_items", {"list_id": list_id, "text": item})
        if old := [item for item in items if item not in new]:
            parts.append(context.reply("lists.already_on", items=wording.joined(old, context.language), list=title))
        if target.id:
            Lists(context.database).mark_used(target.id, context.now().timestamp())
    return Result(wording.sentences(parts, context.language), unchanged=not new)


@tool(effect="undoable")
def list_check(context: Context, items: list[str], list: str = "", done: bool = True) -> Result:
    """Tick items off, by their words or places, and keep them as done; or with `done` false, open them again."""
    if not (items := _checked(context, items)):
        raise AssistantError(context.reply("lists.nothing_named"))
    with context.database.write():
        is_elsewhere = done and not list and len(items) == 1 and not names.is_anywhere(context, items[0])
        if is_elsewhere and (found := [each for each in matching(context, items[0]) if each.kind == "reminder"]):
            return tick_off(context, found)
        lists = names.find(context, list)
        absent: Sequence[str] = ()
        if len(items) == 1 and is_only(items[0], "every"):
            whole = names.only(context, [each for each in lists if (each.items if done else each.done)] or lists)
            picked = whole.items if done else whole.done
        else:
            picked, absent = names.pick(context, lists, items, among="open" if done else "done")
        if not picked and (others := names.pick(context, lists, items, among="done" if done else "open")[0]):
            texts = wording.joined((item.text for item in others), context.language)
            return Result(
                context.reply("lists.already_done" if done else "lists.still_open", items=texts), unchanged=True
            )
        said = _about_items(context, "lists.checked" if done else "lists.unchecked", lists, picked, absent or items)
        with context.undoable(said) as change:
            for item in picked:
                change.update("list_items", item.id, {"done_at": context.now().timestamp() if done else None})
    return _with_absent(context, said, lists, absent)


@tool(effect="undoable")
def list_remove(
    context: Context,
    list: str = "",
    items: list[str] = [],  # noqa: B006
    all: bool = False,
    keep: list[str] = [],  # noqa: B006
    done: bool = False,
) -> Result:
    """Remove items from a list; or clear it with `all`, except for `keep`; or remove those that are `done`."""
    items, keep = _checked(context, items), _checked(context, keep)
    with context.database.write():
        lists = names.find(context, list)
        absent: Sequence[str] = ()
        if items:
            picked, absent = names.pick(context, lists, items, among="both")
        elif keep:
            kept, unknown = names.pick(context, lists, keep, among="both", argument="keep")
            if unknown:
                raise NothingFound(_not_on(context, lists, unknown))
            whole = names.only(context, [each for each in lists if any(item.list_id == each.id for item in kept)])
            picked = [item for item in whole.items if item not in kept]
        elif done:
            picked = [item for each in lists for item in each.done]
        else:
            return _clear(context, names.only(context, lists), confirmed=all)
        said = _about_items(context, "lists.removed", lists, picked, absent)
        with context.undoable(said) as change:
            for item in picked:
                change.delete("list_items", item.id)
    return _with_absent(context, said, lists, absent)


@tool(effect="undoable")
def list_edit(
    context: Context, item: str, to: str = "", position: str = "", to_list: str = "", list: str = ""
) -> Result:
    """Replace an item's words with `to`, move it `to_list`, or give it a `position`.

    A position is top, bottom, up, down, a number, "before:ITEM" or "after:ITEM".
    """
    item, to = tidy(context, item), tidy(context, to)
    if not (to or position or to_list):
        raise AssistantError(context.reply("lists.no_edit"))
    with context.database.write():
        lists = names.find(context, list)
        picked, absent = names.pick(context, lists, [item], among="open", argument="item")
        if absent:
            raise NothingFound(_not_on(context, lists, absent))
        old = picked[0]
        target = names.existing_or_new(context, to_list) if to_list else next(x for x in lists if x.id == old.list_id)
        line = [each for each in target.items if each != old]
        stays_at = target.items.index(old) if old in target.items else len(line)
        line.insert(index := _index(context, position, line, stays_at) if position else stays_at, old)
        reply = "lists.replaced" if to else "lists.placed" if position else "lists.moved"
        said = Message(reply, old=old.text, new=to, list=names.title(context, target.name), number=index + 1)
        with context.undoable(said) as change:
            # The items trade their positions, so none is ever beyond that of an item added later.
            for each, place in zip(line, sorted(each.position for each in line), strict=True):
                if place != each.position:
                    change.update("list_items", each.id, {"position": place})
            # Last, so that "that one" means it.
            edited = {"text": to or old.text, "list_id": _stored_id(context, change, target)}
            change.update("list_items", old.id, edited)
    return Result(context.tell(said))


@tool(effect="undoable")
def list_rename(context: Context, to: str, list: str = "") -> Result:
    """Give a list another name."""
    to = new_name(context, names.bare(context, to))
    with context.database.write():
        old = names.only(context, names.find(context, list))
        if names.existing_or_new(context, to).id not in (0, old.id):
            raise AssistantError(context.reply("lists.name_taken", list=names.title(context, to)))
        said = Message("lists.renamed", old=names.title(context, old.name), new=names.title(context, to))
        with context.undoable(said) as change:
            change.update("lists", old.id, {"name": to})
    return Result(context.tell(said))


@tool(effect="read")
def list_show(
    context: Context, list: str = "", item: str = "", done: bool = False, day: str = "", until: str = ""
) -> Result:
    """What is on a list or on all, or whether an `item` is; or what was `done`, from an ISO `day` `until` another."""
    if done or day:
        return Result(_done(context, names.find(context, list) if list else Lists(context.database).all(), day, until))
    lists = names.find(context, list)
    if not (item := tidy(context, item)):
        data = {each.name: [item.text for item in each.items] for each in lists}
        return Result("\n".join(_contents(context, each) for each in lists), data)
    for reply, line in (("lists.is_on", "items"), ("lists.is_done", "done")):
        if found := meant(item, (one for each in lists for one in getattr(each, line)), lambda one: one.text):
            return Result(context.tell(_about_items(context, reply, lists, found, [])))
    return Result(context.reply("lists.is_not_on", items=item, list=_where(context, lists)))


def _clear(context: Context, whole: NamedList, *, confirmed: bool) -> Result:
    if not confirmed:
        raise AssistantError(context.reply("lists.which_item", contents=_contents(context, whole)))
    items = [*whole.items, *whole.done]
    said = Message("lists.cleared", list=names.title(context, whole.name), count=len(items))
    with context.undoable(said) as change:
        for item in items:
            change.delete("list_items", item.id)
        if not items:
            change.delete("lists", whole.id)
    return Result(context.tell(said))


def _index(context: Context, position: str, others: list[ListItem], current: int) -> int:
    places = {"top": 0, "bottom": len(others), "up": current - 1, "down": current + 1}
    side, _, neighbour = tidy(context, position).partition(":")
    if side in places or re.fullmatch("[0-9]{1,6}", side):
        return min(max(places[side] if side in places else int(side) - 1, 0), len(others))
    if side in ("before", "after") and len(found := meant(neighbour.strip(), others, lambda each: each.text)) == 1:
        return others.index(found[0]) + (side == "after")
    raise AssistantError(context.reply("lists.no_position", position=neighbour or side))


def _stored_id(context: Context, change: Change, target: NamedList) -> int:
    return target.id or change.insert("lists", {"name": target.name, "used_at": context.now().timestamp()})


def _checked(context: Context, items: list[str]) -> list[str]:
    if len(items) > MAX_ITEMS_AT_ONCE:
        raise AssistantError(context.reply("lists.too_many", limit=MAX_ITEMS_AT_ONCE))
    tidied = filter(None, (tidy(context, item) for item in items))
    return list({names.item_key(item): item for item in tidied}.values())


def _about_items(
    context: Context, reply: str, lists: Sequence[NamedList], items: Sequence[ListItem], absent: Sequence[str]
) -> Message:
    """The reply with the items and the lists that they are on. Having none is an error."""
    if not items:
        raise NothingFound(_not_on(context, lists, absent) if absent else context.reply("lists.no_such_items"))
    titles = (names.title(context, each.name) for each in lists if any(item.list_id == each.id for item in items))
    texts = wording.joined((item.text for item in items), context.language)
    return Message(reply, items=texts, list=wording.joined(titles, context.language))


def _with_absent(context: Context, said: Message, lists: Sequence[NamedList], absent: Sequence[str]) -> Result:
    parts = [context.tell(said), _not_on(context, lists, absent) if absent else ""]
    return Result(wording.sentences(parts, context.language), partial=bool(absent))


def _not_on(context: Context, lists: Sequence[NamedList], absent: Sequence[str]) -> str:
    return context.reply("lists.not_on", list=_where(context, lists), items=wording.joined(absent, context.language))


def _where(context: Context, lists: Sequence[NamedList]) -> str:
    return names.title(context, lists[0].name) if len(lists) == 1 else context.reply("lists.any_list")


def _contents(context: Context, shown: NamedList) -> str:
    title, count = wording.capitalised(names.title(context, shown.name)), len(shown.items)
    if not count:
        return context.reply("lists.all_done" if shown.done else "lists.empty", list=title)
    items = wording.joined((item.text for item in shown.items), context.language)
    return context.reply("lists.has_many" if count > 3 else "lists.has", list=title, items=items, count=count)


def _done(context: Context, lists: Sequence[NamedList], day: str, until: str) -> str:
    first, last = local_days(context, day, until)
    start, end = map(datetime.timestamp, bounds(context, first, last))
    is_dated, lines = bool(day or until), []
    when = (
        wording.on_days(first, last, context.now().date(), context.language)
        if is_dated
        else context.reply("lists.so_far")
    )
    for each in lists:
        if texts := [item.text for item in each.done if not is_dated or start <= (item.done_at or 0) < end]:
            items = wording.joined(texts, context.language)
            lines.append(context.reply("lists.done", when=when, list=names.title(context, each.name), items=items))
    return "\n".join(lines) or context.reply("lists.nothing_done", when=when)
