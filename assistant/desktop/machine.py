"""Facts about this computer: what keeps it busy, its addresses and its open ports."""

import ipaddress
import os
import socket
import time
from collections import Counter
from typing import NamedTuple

import psutil

from assistant.desktop.programs import NotAvailable, program_name

_SAMPLE_SECONDS = 0.5


class OpenPort(NamedTuple):
    number: int
    # Empty and zero if the process is another user's.
    program: str
    process_id: int


def processor_use() -> tuple[float, Counter[str]]:
    """The percentage of all cores that is in use, and each program's part of it. Takes half a second."""
    before, started = _processor_seconds(), time.monotonic()
    percent = psutil.cpu_percent(_SAMPLE_SECONDS)
    after = _processor_seconds()
    available_seconds = (time.monotonic() - started) * (os.cpu_count() or 1)
    programs: dict[str, float] = {}
    for (process_id, name), seconds in after.items():
        used = seconds - before.get((process_id, name), seconds)
        programs[name] = programs.get(name, 0) + 100 * used / available_seconds
    return percent, Counter({name: min(100, round(share)) for name, share in programs.items()})


def memory_by_program() -> Counter[str]:
    """In bytes. What processes share is left out, or a browser's would be counted once for each tab."""
    programs: Counter[str] = Counter()
    for process in psutil.process_iter(["name", "memory_info"]):
        if memory := process.info["memory_info"]:
            programs[process.info["name"]] += memory.rss - getattr(memory, "shared", 0)
    return programs


def addresses() -> list[tuple[str, str]]:
    """Each connected interface with its address, IPv4 if it has one. The busiest is first, ahead of bridges."""
    traffic, states, found = psutil.net_io_counters(pernic=True), psutil.net_if_stats(), []
    for name, entries in psutil.net_if_addrs().items():
        own = [
            ipaddress.ip_address(each.address) for each in entries if each.family in (socket.AF_INET, socket.AF_INET6)
        ]
        usable = [each for each in own if not (each.is_loopback or each.is_link_local)]
        if usable and name in states and states[name].isup:
            found.append((name, str(min(usable, key=lambda each: each.version))))
    return sorted(found, key=lambda each: -getattr(traffic.get(each[0]), "bytes_recv", 0))


def open_ports() -> list[OpenPort]:
    """The ports on which a program waits for others, lowest first."""
    try:
        sockets = psutil.net_connections()
    except psutil.AccessDenied:
        raise NotAvailable("ports") from None
    found = {
        (each.laddr.port, each.pid or 0)
        for each in sockets
        if each.laddr and (each.status == psutil.CONN_LISTEN or (each.type == socket.SOCK_DGRAM and not each.raddr))
    }
    return [OpenPort(number, program_name(process_id), process_id) for number, process_id in sorted(found)]


def _processor_seconds() -> dict[tuple[int, str], float]:
    processes = psutil.process_iter(["name", "cpu_times"])
    # On Windows, process 0 counts the idle time.
    return {
        (each.pid, each.info["name"]): times.user + times.system
        for each in processes
        if each.pid and (times := each.info["cpu_times"])
    }
