"""Opens applications, folders, files and web sites by the names that people say."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.desktop import opening
from assistant.tools.builtin.arguments import Ambiguous, Choice, best_matches, name_key, tidy
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

if TYPE_CHECKING:
    from assistant.desktop.applications import Application

_MAX_TARGET_CHARACTERS = 2000
_AROUND_NAME = (
    r"(?i)^(?:(?:the|my|a) |我的)"
    r"|(?: (?:app|application|program|folder|directory|website|site)|文件夹|目录|网站|应用|软件)$"
)
_FOLDERS = {
    "downloads": "downloads?|下载",
    "documents": "documents?|文档",
    "desktop": "desktop|桌面",
    "pictures": "pictures?|photos|图片|照片",
    "music": "music|音乐",
    "videos": "videos?|movies|视频",
}
# The menu category of each kind of application.
_KINDS = {
    "WebBrowser": "(?:web |internet )?browser|(?:网页)?浏览器",
    "TerminalEmulator": "terminal|console|终端|命令行",
    "FileManager": "files|file (?:manager|browser|explorer)|文件管理器",
    "TextEditor": "(?:text )?editor|notepad|(?:文本)?编辑器|记事本",
    "Calculator": "calculator|计算器",
    "Email": "e?-?mail|邮件|邮箱",
    "Calendar": "calendar|日历",
    "Player": "(?:music |media |video )?player|(?:音乐|视频)?播放器",
}
_NICKNAMES = {
    "vs code": "visual studio code",
    "vscode": "visual studio code",
    "火狐": "firefox",
    "谷歌浏览器": "chrome",
}
_SITES = {
    "youtube.com": "you ?tube|油管", "google.com": "google|谷歌", "mail.google.com": "gmail",
    "maps.google.com": "google maps", "wikipedia.org": "wikipedia|维基百科", "github.com": "git ?hub",
    "reddit.com": "reddit", "netflix.com": "netflix", "amazon.com": "amazon", "facebook.com": "facebook",
    "baidu.com": "baidu|百度", "bilibili.com": "bilibili|哔哩哔哩|b站", "zhihu.com": "知乎", "taobao.com": "淘宝",
    "weibo.com": "微博", "jd.com": "京东",
}  # fmt: skip
# Some country codes are far more often a file's ending.
_DOMAIN = (
    r"(?i)(?:[a-z\d][a-z\d-]*\.)+(?:com|org|net|edu|gov|info|dev|app|xyz|(?!md|py|sh|js|ts|rs|gz|db)[a-z]{2})"
    r"(?::\d+)?(?:[/?#]\S*)?"
)


@tool
def open(context: Context, target: str) -> Result:
    """Open an application, a folder, a file or a web address."""
    target = tidy(context, target, _MAX_TARGET_CHARACTERS)
    name = re.sub(_AROUND_NAME, "", target).strip()
    place = target if opening.is_url(target) else named_path(target, name)
    if not place and (application := _application(context, name)):
        application.start()
        place = application.names[0]
    elif place := place or _site(name) or _path_nearby(context, name):
        opening.launch(place)
    else:
        raise NothingFound(
            context.say(
                f"I found no application, folder or site called {name}. Give its full name, path or address.",
                f"没有找到叫“{name}”的应用、文件夹或网站。请说出全名、路径或网址。",
            )
        )
    return Result(context.say(f"Opened {place}.", f"已打开{place}。"))


def named_path(target: str, name: str) -> str:
    import platformdirs

    if re.match(r"~$|/|(?:~|\.\.?|[A-Za-z]:)[\\/]", target):
        return target
    if re.fullmatch("home|主|主目录|家", name, re.IGNORECASE):
        return str(Path.home())
    folder = _looked_up(name, _FOLDERS)
    return folder and str(getattr(platformdirs, f"user_{folder}_path")())


def _application(context: Context, name: str) -> "Application | None":
    from assistant.desktop.applications import default_browser, installed

    applications = installed()
    name = _NICKNAMES.get(name.lower(), name)
    found = [each for each in applications if name_key(name) in map(name_key, each.names)]
    if not found and (kind := _looked_up(name, _KINDS)):
        # Only Linux's menu has categories. Elsewhere "计算器" finds the application that is called Calculator.
        found = [each for each in applications if kind in (each.kinds or [_looked_up(each.names[0], _KINDS)])]
        if kind == "WebBrowser" and len(found) > 1:
            preferred = default_browser()
            found = [each for each in found if Path(each.address).name == preferred] or found
    # "Google" is the site, although Google Chrome has that word.
    if not found and name and not _site(name):
        named = [(each, label) for each in applications for label in each.names]
        found = [each for each, _ in best_matches(name, named, lambda pair: pair[1])]
    distinct = {each.names[0]: each for each in found}
    if len(distinct) > 1:
        raise Ambiguous(context, [Choice(each, {"target": each}) for each in sorted(distinct)])
    return next(iter(distinct.values()), None)


def _site(name: str) -> str:
    spelled = re.sub(r" dot | ?点 ?(?=[a-z])", ".", name).replace(" slash ", "/").rstrip(".")
    address = _looked_up(name, _SITES) or spelled
    if re.fullmatch(r"localhost(?::\d+)?(?:/\S*)?", address):
        return f"http://{address}"
    return f"https://{address}" if re.fullmatch(_DOMAIN, address) else ""


def _path_nearby(context: Context, name: str) -> str:
    """A file or folder of that name in the current folder, or directly in one of the user's."""
    import platformdirs

    folders = [Path.cwd(), Path.home(), *(getattr(platformdirs, f"user_{each}_path")() for each in _FOLDERS)]
    wanted = name.casefold()
    found = {
        str(path.resolve())
        for folder in folders
        for path in folder.glob("*")
        if wanted in (path.name.casefold(), path.stem.casefold())
    }
    if len(found) > 1:
        raise Ambiguous(context, [Choice(each, {"target": each}) for each in sorted(found)])
    return found.pop() if found else ""


def _looked_up(name: str, patterns: dict[str, str]) -> str:
    return next((key for key, pattern in patterns.items() if re.fullmatch(pattern, name, re.IGNORECASE)), "")
