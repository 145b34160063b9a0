"""assistant models: list, pull and remove, and set up the embedded chat model."""

import argparse
from dataclasses import asdict

from assistant.cli.options import confirmed
from assistant.cli.output import note, progress_bar, show, show_json, warn
from assistant.config import Settings, load_settings, models_folder
from assistant.errors import AssistantError
from assistant.models.cache import ensure, folder_of, is_cached, remove
from assistant.models.catalogue import catalogue, entry_for


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_list, json=False)
    commands = parser.add_subparsers(metavar="COMMAND")
    listing = commands.add_parser("list", help="show the catalogue, and what is downloaded (the default)")
    listing.add_argument("--json", action="store_true", help="print one JSON list, with sources and revisions")

    pull = commands.add_parser("pull", help="download models now, for use offline")
    pull.add_argument("names", nargs="*", metavar="NAME", help="default: all that your settings need")
    pull.set_defaults(action=_pull)

    chat = commands.add_parser("chat", help="install, download and select the chat model that needs no server")
    chat.add_argument("--yes", action="store_true", help="do not ask first")
    chat.set_defaults(action=_chat)

    removing = commands.add_parser("remove", help="delete downloaded models")
    removing.add_argument("names", nargs="+", metavar="NAME")
    removing.set_defaults(action=_remove)


def run(args: argparse.Namespace) -> int:
    return int(args.action(args))


def needed_by(settings: Settings) -> list[str]:
    """The catalogue's models that these settings may load."""
    from assistant.speech.loading import models_needed

    names = [*models_needed(settings), "embedder", "embedder-english", "reranker", "reranker-multilingual"]
    names += ["reader", "reader-large"]
    if settings.speak:
        names += [settings.voice] if settings.voice else ["piper-en", "piper-zh"]
    if settings.llm_url.lower() == "local":
        names.append(settings.llm_model or "chat")
    return [name for name in dict.fromkeys(names) if name in catalogue()]


def _list(args: argparse.Namespace) -> int:
    entries = catalogue().values()
    if args.json:
        show_json([asdict(each) | {"cached": is_cached(each.name), "folder": folder_of(each.name)} for each in entries])
        return 0
    width = max(len(each.name) for each in entries) + 2
    show(f"{'NAME':{width}}{'HERE':6}{'DOWNLOAD':>8}{'ON DISK':>10}  {'LICENCE':12}USE")
    for each in entries:
        here = "yes" if is_cached(each.name) else "no"
        sizes = f"{each.download_mb:5,} MB{each.disk_mb:7,} MB"
        show(f"{each.name:{width}}{here:6}{sizes}  {each.licence:12}{each.about}")
    note(f"Models are kept in {models_folder()}")
    return 0


def _pull(args: argparse.Namespace) -> int:
    failed = False
    for entry in [entry_for(name) for name in args.names or needed_by(load_settings())]:
        try:
            with progress_bar() as progress:
                folder = ensure(entry.name, progress)
            show(f"{entry.name} is ready in {folder}")
        except AssistantError as error:
            failed = True
            warn(str(error))
    return int(failed)


def _chat(args: argparse.Namespace) -> int:
    from assistant.agent.chat.installing import install, offer

    note(offer(settings := load_settings()))
    if not args.yes and not confirmed("Go ahead?"):
        raise AssistantError("Nothing was installed. In a script, confirm with --yes.")
    with progress_bar() as progress:
        install(settings, progress)
    show('The chat model is in use. Try: assistant ask "why is the sky blue?"')
    return 0


def _remove(args: argparse.Namespace) -> int:
    for entry in [entry_for(name) for name in args.names]:
        show(f"Removed {entry.name}." if remove(entry.name) else f"{entry.name} is not downloaded.")
    return 0
