"""Searching the web in the user's browser. The assistant itself fetches nothing."""

from urllib.parse import quote_plus

from assistant.desktop.names import bare, looked_up
from assistant.desktop.opening import is_url, launch
from assistant.errors import AssistantError
from assistant.tools.builtin.arguments import tidy
from assistant.tools.context import Context
from assistant.tools.definition import Result, tool


@tool
def web_search(context: Context, query: str, site: str = "") -> Result:
    """Open a web search in the user's browser, optionally on a `site` such as youtube. It returns no results."""
    query, site = tidy(context, query), bare(tidy(context, site))
    if not (address := looked_up("searches", site)):
        query = f"{query} {'site:' * ('.' in site)}{site}".strip()
        address = context.settings.search_url or context.reply("desktop.search_url")
    if "%s" not in address or not is_url(address):
        raise AssistantError(context.reply("desktop.bad_search_url"))
    launch(address := address.replace("%s", quote_plus(query)))
    return Result(context.reply("desktop.searching", query=query), {"url": address})
