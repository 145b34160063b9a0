import importlib.metadata
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


def test_the_lock_satisfies_the_project_and_names_no_host():
    lock = (ROOT / "requirements.lock").read_text()
    pins = re.findall(r"^([\w-]+)==(\S+)", lock, re.MULTILINE)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    lists = [project["project"]["dependencies"], *project["project"]["optional-dependencies"].values()]
    for wanted in (Requirement(line) for each in [*lists, *project["dependency-groups"].values()] for line in each):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        assert any(wanted.specifier.filter(versions)), f"Run scripts/lock: {wanted} is not locked."
    assert "://" not in lock


@pytest.fixture
def clone(tmp_path):
    """The real scripts/run, beside a set-up that only leaves a trace and a Python that prints its arguments."""
    root = tmp_path.resolve() / "my clone"
    programs = {
        "scripts/setup": 'cd "$(dirname "$0")/.."; echo setup >&2; [ ! -e offline ] && pwd -P >.venv/installed-for',
        ".venv/bin/python": 'shift 3; printf "%s|" "$PWD" "$@"',
    }
    for name, script in programs.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(f"#!/bin/sh\n{script}\n")
        (root / name).chmod(0o755)
    shutil.copy(ROOT / "scripts/run", root / "scripts")
    return root


def run(root):
    return subprocess.run([root / "scripts/run", "ask", "two words"], cwd="/", capture_output=True, text=True)


def make_stale(root):
    (root / "requirements.lock").touch()
    os.utime(root / ".venv/installed-for", (0, 0))


def test_run_sets_up_only_when_the_lock_or_the_folder_changed(clone):
    assert [run(clone).stderr for _ in range(2)] == ["setup\n", ""]
    make_stale(clone)
    assert [run(clone).stderr for _ in range(2)] == ["setup\n", ""]
    moved = run(clone.rename(clone.with_name("moved")))
    assert (moved.stderr, moved.stdout) == ("setup\n", "/|ask|two words|")


def test_a_failed_set_up_stops_the_first_run_but_no_later_one(clone):
    (clone / "offline").touch()
    assert run(clone).returncode == 1
    (clone / ".venv/installed-for").write_text(f"{clone}\n")
    make_stale(clone)
    result = run(clone)
    assert result.stdout == "/|ask|two words|"
    assert "the installed ones are used" in result.stderr


def test_the_version_is_printed_and_has_its_entry_in_the_changelog(cli):
    assert cli("--version").stdout == f"{importlib.metadata.version('fuse-assistant')}\n"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert f"\n## {project['version']}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
