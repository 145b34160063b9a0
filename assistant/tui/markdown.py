"""A chat model's Markdown, drawn block by block so that a growing answer costs only its last block."""

import functools
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown
from rich.segment import Segment

from assistant.text import printable

# Without HTML, text such as "<name>" stays on the screen.
_PARSER = MarkdownIt("gfm-like", {"html": False, "linkify": False})
_LINK_FINDER = MarkdownIt("gfm-like", {"html": False})
_BLOCK_FINDER = MarkdownIt("gfm-like", {"html": False}).disable(["inline", "linkify"])


@dataclass(frozen=True)
class MarkdownText:
    source: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        lines = self.source.split("\n")
        starts = [token.map[0] for token in _BLOCK_FINDER.parse(self.source) if token.level == 0 and token.map]
        for start, end in pairwise([*starts, len(lines)]):
            if start != starts[0]:
                yield Segment.line()
            yield from _draw("\n".join(lines[start:end]), console, options.max_width)


@functools.lru_cache(maxsize=8)
def web_links(source: str) -> list[str]:
    """The addresses that it links to on the web. Links of any other kind are never offered."""
    inline = [child for token in _LINK_FINDER.parse(source) for child in token.children or ()]
    addresses = [str(token.attrs["href"]) for token in inline if token.type == "link_open"]
    return [each for each in dict.fromkeys(addresses) if each.startswith(("https://", "http://"))]


@functools.lru_cache(maxsize=256)
def _draw(block: str, console: Console, width: int) -> list[Segment]:
    # A terminal's own hyperlinks could hide where they lead.
    markdown = Markdown("", code_theme="ansi_dark", hyperlinks=False)
    markdown.parsed = _PARSER.parse(block)
    for token in markdown.parsed:
        for child in token.children or ():
            child.content = printable(child.content)  # An entity such as &#x202e; is decoded only now.
            if child.type == "softbreak":
                child.type = "hardbreak"
    lines = console.render_lines(markdown, console.options.update_width(width), pad=False, new_lines=True)
    filled = [number for number, line in enumerate(lines) if any(segment.text.strip() for segment in line)]
    return [segment for line in lines[filled[0] : filled[-1] + 1] for segment in line] if filled else []
