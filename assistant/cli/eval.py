"""assistant eval: how often the chat model chooses the expected calls."""

import argparse
import asyncio
from pathlib import Path

from assistant.agent.evaluation import SHIPPED_CASES, calls_chosen, passes, read_cases
from assistant.cli.output import show, show_json
from assistant.cli.session import session
from assistant.commands.parser import Call
from assistant.config import load_settings
from assistant.store.runs import describe


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, default=SHIPPED_CASES, help="cases (default: the shipped set)")
    parser.add_argument("--json", action="store_true", help="print one object a case, then the totals")


def run(args: argparse.Namespace) -> int:
    asyncio.run(_evaluate(args))
    return 0


async def _evaluate(args: argparse.Namespace) -> None:
    cases, passed = read_cases(args.file), 0
    async with session(load_settings(vars(args)), as_json=False) as (assistant, _):
        await assistant.mcp.connect(patient=True)
        for case in cases:
            chosen = await calls_chosen(assistant.chat, case)
            passed += (is_right := passes(case.calls, chosen))
            if args.json:
                show_json(
                    {
                        "text": case.text,
                        "passed": is_right,
                        "calls": [{"tool": call.tool, "args": call.args} for call in chosen],
                    }
                )
            elif is_right:
                show(f"pass  {case.text}")
            else:
                show(f"FAIL  {case.text}\n      expected {_listed(case.calls)}\n      got      {_listed(chosen)}")
    if args.json:
        show_json({"passed": passed, "total": len(cases), "rate": passed / len(cases)})
    else:
        show(f"{passed}/{len(cases)} passed ({passed / len(cases):.0%})")


def _listed(calls: list[Call]) -> str:
    return ", ".join(describe(call.tool, call.args) for call in calls) or "no call"
