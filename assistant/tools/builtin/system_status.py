"""How this computer is doing, and what it is playing."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from assistant import wording
from assistant.desktop import media
from assistant.desktop.programs import NotAvailable, desktop_kind
from assistant.errors import AssistantError
from assistant.tools.builtin.arguments import listed
from assistant.tools.context import Context
from assistant.tools.definition import Result, tool

Topic = Literal["overview", "battery", "disk", "memory", "cpu", "address", "port", "playing", "uptime"]

_NAMED_PROGRAMS = 3


@tool(effect="read", outside_text=True)
def system_status(context: Context, topic: Topic = "overview", port: int = 0) -> Result:
    """This computer's battery, disk, memory, busiest programs, IP address, open ports, or the song that is playing."""
    if topic == "port" or port:
        return _ports(context, port)
    if topic != "overview":
        return _TOPICS[topic](context)
    parts = {name: _TOPICS[name](context) for name in ("battery", "disk", "memory", "cpu")}
    data = {name: part.data for name, part in parts.items() if part.data}
    return Result("\n".join(parts[name].text for name in data), data)


def _battery(context: Context) -> Result:
    import psutil

    if not (battery := psutil.sensors_battery()):
        return Result(context.reply("system.no_battery"))
    percent, minutes = round(battery.percent), battery.secsleft // 60
    state = "plugged" if battery.power_plugged else "lasts" if minutes > 0 else "level"
    left = wording.duration(max(0, minutes) * 60, context.language)
    text = context.reply(f"system.battery_{state}", percent=percent, left=left)
    return Result(text, {"percent": percent, "plugged": bool(battery.power_plugged)})


def _disk(context: Context) -> Result:
    import psutil

    home, root = (psutil.disk_usage(str(path)) for path in (Path.home(), Path.home().anchor))
    disks = {"disk": home} | ({"system_disk": root} if root.total != home.total else {})
    parts = [
        context.reply(f"system.{name}", free=wording.size(disk.free), total=wording.size(disk.total))
        for name, disk in disks.items()
    ]
    return Result(wording.sentences(parts, context.language), {"free_bytes": home.free, "total_bytes": home.total})


def _memory(context: Context) -> Result:
    import psutil

    from assistant.desktop.machine import memory_by_program

    memory, largest = psutil.virtual_memory(), memory_by_program().most_common(_NAMED_PROGRAMS)
    text = context.reply(
        "system.memory",
        used=wording.size(memory.total - memory.available),
        total=wording.size(memory.total),
        programs=listed(context, [f"{name} ({wording.size(size)})" for name, size in largest]),
    )
    return Result(text, {"free_bytes": memory.available, "total_bytes": memory.total, "largest": dict(largest)})


def _cpu(context: Context) -> Result:
    from assistant.desktop.machine import processor_use

    percent, programs = processor_use()
    busiest = {name: share for name, share in programs.most_common(_NAMED_PROGRAMS) if share}
    parts = [context.reply("system.cpu", percent=round(percent))]
    if named := [f"{name} ({share}%)" for name, share in busiest.items()]:
        parts.append(context.reply("system.busiest", programs=listed(context, named)))
    return Result(wording.sentences(parts, context.language), {"percent": percent, "busiest": busiest})


def _address(context: Context) -> Result:
    from assistant.desktop.machine import addresses

    if not (found := addresses()):
        return Result(context.reply("system.no_address"))
    named = listed(context, [f"{address} ({interface})" for interface, address in found])
    return Result(context.reply("system.address", count=len(found), addresses=named), dict(found))


def _ports(context: Context, port: int) -> Result:
    from assistant.desktop.machine import open_ports

    if not 0 <= port <= 65_535:
        raise AssistantError(context.reply("system.port_range"))
    found = [each for each in open_ports() if port in (0, each.number)]
    if not found:
        return Result(context.reply("system.port_free" if port else "system.no_ports", port=port), [])
    lines = [context.reply("system.port" if each.program else "system.port_hidden", **each._asdict()) for each in found]
    return Result("\n".join(lines), [each._asdict() for each in found])


def _playing(context: Context) -> Result:
    if desktop_kind() in ("macos", "windows"):
        raise NotAvailable("track")
    players = media.players()
    meant = [each for each in players if each.state == "playing"]
    meant = meant or [each for each in players if each.state == "paused" and each.title]
    lines = []
    for player in meant:
        track = context.reply("system.track" if player.title else "system.untitled", title=player.title)
        if player.artists:
            track = context.reply("system.track_by", track=track, artists=listed(context, player.artists))
        lines.append(context.reply(f"system.{player.state}", track=track, player=player.name))
    data = [{"player": each.name, "state": each.state, "title": each.title, "artists": each.artists} for each in meant]
    return Result("\n".join(lines) or context.reply("desktop.nothing_playing"), data)


def _uptime(context: Context) -> Result:
    import time

    import psutil

    seconds = int(time.time() - psutil.boot_time())
    length = wording.duration(max(60, seconds - seconds % 60), context.language)
    return Result(context.reply("system.uptime", length=length), {"seconds": seconds})


_TOPICS: dict[str, Callable[[Context], Result]] = {
    "battery": _battery,
    "disk": _disk,
    "memory": _memory,
    "cpu": _cpu,
    "address": _address,
    "playing": _playing,
    "uptime": _uptime,
}
