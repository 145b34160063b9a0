"""Drafts a post, reviews it in code, and publishes it once you approve."""

import html
import json
import re
import unicodedata
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from assistant import AssistantError, Context, Result, tool
from assistant.text import CJK, count_tokens
from assistant.tools.kit import complete_as, host_of, pack_settings, post_json, save_new

MAX_DRAFTS = 3


@dataclass(frozen=True)
class Rules:
    """The table [packs.publisher]. Lengths are in characters."""

    folder: Path | None = None
    webhook: str = ""
    banned_words: tuple[str, ...] = ()
    max_title: int = 80
    min_body: int = 100
    max_body: int = 5000
    max_tags: int = 5


@dataclass(frozen=True)
class Post:
    title: str
    body: str
    tags: list[str]


@tool(
    phrases=[
        "(write|draft|publish) a [blog] post (about|on) {topic}",
        "(写|发布|发)[一]篇关于{topic}的(文章|帖子|博客)",
    ]
)
async def post_write(context: Context, topic: str) -> Result:
    """Write a post on a topic, revise it until it passes review, and publish it after approval."""
    rules = _rules(context)
    _destination(rules)
    brief = (
        f"Write a post about: {topic}\nWrite in the language of that topic.\n"
        f'Give {{"title": up to {rules.max_title} characters, "body": {rules.min_body} to {rules.max_body} characters '
        f'of Markdown, "tags": a list of up to {rules.max_tags}}}.'
    )
    prompt = brief
    for _ in range(MAX_DRAFTS):
        draft = asdict(await complete_as(context, prompt, Post))
        verdict = await context.call("post_review", **draft)
        if verdict.data["passed"]:
            return await context.call("post_publish", **draft)
        previous = f"\n\nYour draft: {json.dumps(draft, ensure_ascii=False)}"
        fits = count_tokens(previous) < context.settings.context_tokens * 0.4
        prompt = f"{brief}{previous if fits else ''}\n\n{verdict.text} Revise it."
    raise AssistantError(f"Nothing was published: none of {MAX_DRAFTS} drafts passed. {verdict.text}")


@tool(effect="read")
def post_review(context: Context, title: str, body: str, tags: list[str]) -> Result:
    """Check a post's lengths, and look for banned words in it."""
    faults = _faults(Post(title, body, tags), _rules(context))
    text = f"The review failed: {' '.join(faults)}" if faults else "The review passed."
    return Result(text, {"passed": not faults, "faults": faults})


def _reviewed(context: Context, title: str, body: str, tags: list[str], to: str = "") -> dict[str, Any]:
    rules = _rules(context)
    if faults := _faults(Post(title, body, tags), rules):
        raise AssistantError(f"Not published, because the review failed: {' '.join(faults)}")
    return {"to": _destination(rules), "title": title, "tags": tags, "body": body}


@tool(approval=True, prepare=_reviewed, timeout_seconds=60)
def post_publish(context: Context, title: str, body: str, tags: list[str], to: str = "") -> Result:
    """Publish a post that passes review. Leave out `to`: the settings decide it."""
    # The review runs again on the very text that goes out, so no earlier step has to be believed.
    if _reviewed(context, title, body, tags)["to"] != to:
        raise AssistantError("Not published: the destination has changed since the approval. Ask again.")
    rules, today = _rules(context), context.now().date()
    if rules.folder:
        # JSON is also YAML, and keeps a colon or a quotation mark in the title from breaking the front matter.
        fields = {"title": title, "date": str(today), "tags": tags}
        front = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
        path = save_new(rules.folder, f"{today} {title}", ".md", f"---\n{front}---\n\n{body}\n")
        return Result(
            context.say(f"Published “{title}” as {path}.", f"《{title}》已发布到 {path}。"), sources=[str(path)]
        )
    reply = post_json(rules.webhook, {"title": title, "body": body, "tags": tags})
    return Result(context.say(f"{to} accepted “{title}”.", f"{to} 已接收《{title}》。"), {"reply": reply[:500]})


def _rules(context: Context) -> Rules:
    return pack_settings(context, "publisher", Rules)


def _destination(rules: Rules) -> str:
    if bool(rules.folder) == bool(rules.webhook):
        raise AssistantError("Posts need one destination. Set either folder or webhook under [packs.publisher].")
    if rules.folder and not rules.folder.is_dir():
        raise AssistantError(f"There is no folder {rules.folder}. Create it, or correct [packs.publisher].")
    return str(rules.folder or host_of(rules.webhook))


def _faults(post: Post, rules: Rules) -> list[str]:
    sizes = [
        ("title", len(post.title.strip()), 1, rules.max_title, "characters"),
        ("body", len(post.body.strip()), rules.min_body, rules.max_body, "characters"),
        ("post", len(post.tags), 0, rules.max_tags, "tags"),
    ]
    faults = [
        f"The {part} has {size} {unit}; it needs {least} to {most}."
        for part, size, least, most, unit in sizes
        if not least <= size <= most
    ]
    for part, text in {"title": post.title, "body": post.body, "tag list": ", ".join(post.tags)}.items():
        # Once as written, and once as a reader sees it: "guaran**teed**" shows as one word.
        seen = f"{_plain(text)}.{_plain(re.sub(r'<[^<>]*>|[*_~`]', '', text))}"
        faults += [f"The {part} has the banned word “{word}”." for word in rules.banned_words if _occurs(word, seen)]
    return faults


def _plain(text: str) -> str:
    """Without differences of case, width and apostrophe, and without invisible characters."""
    text = unicodedata.normalize("NFKC", html.unescape(text)).casefold().replace("’", "'")
    return "".join(each for each in text if unicodedata.category(each) != "Cf")


def _occurs(word: str, text: str) -> bool:
    """Whole words only ("cure" is not in "secure"), except in scripts that put no spaces between words."""
    letter = rf"[^\W_{CJK}]"
    edge = rf"(?:(?<!{letter})|(?!{letter}))"
    parts = _plain(word).replace("-", " ").split()
    return bool(parts and re.search(edge + r"[\s\u2010-\u2015-]+".join(map(re.escape, parts)) + edge, text))
