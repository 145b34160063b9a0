"""A chat model's Markdown, in blocks, so that a growing answer costs only its last one."""

import functools
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown

from assistant.text import printable

# Without HTML, text such as "<name>" stays on the screen.
_PARSER = MarkdownIt("gfm-like", {"html": False, "linkify": False})
_LINK_FINDER = MarkdownIt("gfm-like", {"html": False})
_BLOCK_FINDER = MarkdownIt("gfm-like", {"html": False}).disable(["inline", "linkify"])


@dataclass(frozen=True)
class MarkdownBlock:
    source: str
    is_first: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # A terminal's own hyperlinks could hide where they lead.
        markdown = Markdown("", code_theme="ansi_dark", hyperlinks=False)
        markdown.parsed = _PARSER.parse(self.source)
        for child in [child for token in markdown.parsed for child in token.children or ()]:
            child.content = printable(child.content)  # An entity such as &#x202e; is decoded only now.
            child.type = "hardbreak" if child.type == "softbreak" else child.type
        lines = console.render_lines(markdown, options, pad=False, new_lines=True)
        if filled := [number for number, line in enumerate(lines) if any(each.text.strip() for each in line)]:
            if not self.is_first:
                yield ""
            yield from (segment for line in lines[filled[0] : filled[-1] + 1] for segment in line)


@functools.lru_cache(maxsize=8)
def blocks(source: str) -> list[MarkdownBlock]:
    lines = source.split("\n")
    starts = [token.map[0] for token in _BLOCK_FINDER.parse(source) if token.level == 0 and token.map]
    spans = pairwise([*starts, len(lines)])
    return [MarkdownBlock("\n".join(lines[start:end]), start == starts[0]) for start, end in spans]


@functools.lru_cache(maxsize=8)
def web_links(source: str) -> list[str]:
    """The addresses that it links to on the web. Links of any other kind are never offered."""
    if "://" not in source:
        return []
    inline = [child for token in _LINK_FINDER.parse(source) for child in token.children or ()]
    addresses = [str(token.attrs["href"]) for token in inline if token.type == "link_open"]
    return [each for each in dict.fromkeys(addresses) if each.startswith(("https://", "http://"))]
