"""Times the desktop's tools that read: the look for a call, the search for a file, and the machine's status.

Run it with the development environment: python scripts/benchmarks/desktop.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from assistant.config import load_settings
from assistant.desktop.calls import other_recorders
from assistant.store.database import Database
from support.everyday import Tools
from support.rigs import PulseServer, wait_for

FILES_IN_A_FOLDER = 50


def milliseconds(work, times=3, clock=time.perf_counter):
    def once():
        started = clock()
        work()
        return (clock() - started) * 1000

    return statistics.median(once() for _ in range(times))


def calls():
    with PulseServer() as pulse:
        os.environ["PULSE_SERVER"] = pulse.address
        for label, is_call in (("with only our own capture", False), ("during a call", True)):
            with subprocess.Popen(["parec"], stdout=subprocess.DEVNULL, start_new_session=is_call) as recorder:
                wait_for(lambda: pulse.pactl("list", "short", "source-outputs").stdout, "the recording")
                assert bool(other_recorders()) == is_call
                cost = milliseconds(other_recorders, 200, time.process_time)
                recorder.kill()
            wait_for(lambda: not pulse.pactl("list", "short", "source-outputs").stdout, "its end")
            print(f"| Looking for a call, {label} | {cost:.1f} of processor time |")


def files(tools, home):
    made = 0
    for count in (20_000, 200_000):
        for number in range(made, count):
            folder = home / str(number // 2500) / str(number // FILES_IN_A_FOLDER)
            if number % FILES_IN_A_FOLDER == 0:
                folder.mkdir(parents=True)
            os.close(os.open(folder / f"report {number}.{'pdf' if number % 10 == 0 else 'txt'}", os.O_CREAT))
        made = count
        for label, args in (("by name", {"name": "report 19990"}), ("the largest of all", {"order": "largest"})):
            print(f"| {count:,} files, {label} | {milliseconds(lambda args=args: tools.file_find(**args)):.0f} |")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, ASSISTANT_HOME=f"{folder}/.assistant")
        settings = load_settings()
        tools = Tools(settings, Database(settings.database_path))
        print("| Median | ms |\n| --- | --- |")
        calls()
        for topic in ("memory", "port", "cpu"):
            print(f"| Status: {topic} | {milliseconds(lambda topic=topic: tools.system_status(topic=topic)):.0f} |")
        files(tools, Path(folder))


if __name__ == "__main__":
    main()
