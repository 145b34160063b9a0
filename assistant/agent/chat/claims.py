"""How answers say, in English and Chinese, that something was done, and that it was not."""

import re
from collections.abc import Sequence

from assistant.agent.chat.wishes import Wish
from assistant.text import is_question
from assistant.tools.definition import Tool
from assistant.tools.registry import BUILT_IN, Registry

_DONE = """(?:set|started|created|scheduled|added|saved|noted|stored|recorded|written|sent|emailed|messaged|texted
    |posted|published|deleted|removed|cancell?ed|cleared|erased|forgotten|opened|launched|closed|typed|ran|run|executed
    |booked|ordered|paid|refunded|updated|changed|moved|renamed|installed|paused|resumed|stopped|muted|turned|switched
    |put|made|placed|called|reserved|locked|unlocked|completed|finished|done|taken[ ]care)"""
_THING = "(?:timer|reminder|alarm|note|list|e-?mail|message|file|folder|command|order|post|volume)s?"
_THING_ZH = "(?:计时器|定时器|提醒|闹钟|笔记|清单|邮件|消息|文件|命令|订单|音量)"
_DONE_ZH = """(?:设置|设定|设|定|创建|添加|加|保存|记|发送|发布|发|删除|删|取消|清空|忘|打开|启动|开始|关闭|关|输入
    |执行|运行|预订|订|支付|退款|更新|修改|改|暂停|恢复|调|安排|完成)"""
_OBJECT_ZH = "(?:[把将].{1,20}?)?"
_BARE_CLAIMS = (
    # OK, done. But not: saved games are small.
    r"""^\W*(?:(?:ok|okay|sure|alright|great)\W+)?(?:(?:all|it's|that's|you're\ all|consider\ it)\ (?:done|set)
        |done|noted|sent|saved|added|deleted|removed|opened|published|cancell?ed)\b(?!\ \w+\ (?:is|are|can)\b)""",
    # Tea timer started.
    rf"^\W*(?:\w+[\ -]){{0,3}}(?:timer|reminder|alarm|note|e-?mail|message|file)s?\ {_DONE}\b",
)
_CLAIMS = (
    *_BARE_CLAIMS,
    # I have just sent it.
    rf"\b(?:i|we)(?:'ve|\ have)?(?:\ (?:just|now|already|also|successfully|gone\ ahead\ and))*\ {_DONE}\b",
    # Your timer is set. It has been sent. But not: it was published in 1991.
    rf"""\b(?:your|the\ (?:\S+\ ){{0,3}}?{_THING}|it)\b [^.,;]{{0,60}}?
        (?:\b(?:has|have)\ (?:now\ )?been | \b(?:is|are)\ now | (?<!\bit)\ (?:is|are|was|were))
        (?:\ now|\ successfully|\ all)?\ (?:{_DONE}|running)\b""",
    # Milk is now on your list. The email went out.
    rf"\b(?:is|are)\ now\ (?:on|in|off)\ your\b | \b{_THING}\ (?:went\ out|is\ on\ its\ way)",
    rf"\bsuccessfully\ {_DONE}\b | \b{_DONE}\ successfully\b | \bi(?:'ll|\ will)\ (?:remind|remember|wake)\b",
    rf"""(?:^|[我，,、]|{_THING_ZH})已经?(?:成功)?(?:[为帮给替][你您])?
        {_OBJECT_ZH}{_DONE_ZH}""",
    rf"[为帮给替][你您]{_OBJECT_ZH}{_DONE_ZH}.{{0,2}}了 | {_DONE_ZH}(?:好了|成功) | 搞定 | 记住了 | 我会.{{0,12}}提醒",
)
_CLAIM = "(?ix)" + "|".join(_CLAIMS)
_BARE_CLAIM = "(?ix)" + "|".join(_BARE_CLAIMS)
_NAMES_A_THING = rf"(?i)\b{_THING}\b|\bremind you\b|{_THING_ZH}"
_PERSONAL = r"(?i)\b(?:i|we|your?|ha(?:s|ve) been)\b|[我你您]|^\W*(?:好的?\W*)?已"
_OWN_ACT = r"(?i)\b(?:i|we)\b|我|[为帮][你您]|^\W*done"
_ADMISSION = r"""(?ix) n't\b | \b(?:not|cannot|unable|failed|sorry|denied|error|unknown|nothing)\b | timed\ out
    | 无法 | 不能 | 没 | 未 | 失败 | 抱歉 | 不知道 | 找不到"""
_NOTHING_FOUND = r"""(?ix) (?:n't|not|unable\ to)\ (?:\w+\ )?(?:find|know|say|mention|contain|cover) | found\ no
    | nothing | 找不到 | 没有?(?:找到|提到) | 不知道"""
_CLAUSE_END = r"[,;，；—]|\b(?:but|and)\b|但是?"

# What a claim speaks of, and the starts of the names of the tools that can make it true.
_OWN_SUBJECTS = {
    r"\btimers?\b|计时|定时": ("timer_",),
    r"\bremind(?:ers?| you)\b|\balarms?\b|提醒|闹钟": ("reminder_", "timer_"),
}
# Any tool that the user added may do these too.
_OPEN_SUBJECTS = {
    r"\bvolume\b|\bmuted\b|音量": ("volume",),
    r"\b(?:opened|launched)\b|打开": ("open",),
    r"\b(?:deleted|removed|erased|cleared)\b|删除|清空": (
        "list_remove", "note_remove", "timer_cancel", "reminder_cancel", "forget", "undo",
    ),
    r"\b(?:added|put)\b.*\blist\b|加.*清单": ("list_add", "undo"),
    r"\b(?:saved|made|written|added|created) (?:\w+ ){0,3}note\b|[记存].*笔记": ("note_add", "undo"),
    r"\b(?:sent|emailed|messaged|texted|posted|published|booked|ordered|paid|refunded)\b|发送|发布|预订|支付|退款": (),
}  # fmt: skip


def is_false_claim(sentence: str, wish: Wish, succeeded: Sequence[Tool], registry: Registry) -> bool:
    """Whether the sentence reports an action that none of the tools that succeeded can have taken."""
    sentence = _plain(sentence)
    if not is_claim(sentence, wish):
        return False
    # A reading can show a state ("your order has been sent") and be "done" itself, but it never acts on anything.
    needs_change = re.search(_OWN_ACT, sentence) and (wish == "action" or re.search(_NAMES_A_THING, sentence))
    tools = [tool for tool in succeeded if tool.effect != "read" or not needs_change]
    can_do_anything = any(registry.origins[tool.name] != BUILT_IN or tool.outside_text for tool in tools)
    claimed = " ".join(clause for clause in re.split(_CLAUSE_END, sentence) if not re.search(_ADMISSION, clause))
    return not tools or any(
        re.search(subject, claimed, re.IGNORECASE) and not any(tool.name.startswith(names) for tool in tools)
        for subject, names in (_OWN_SUBJECTS if can_do_anything else _OWN_SUBJECTS | _OPEN_SUBJECTS).items()
    )


def is_claim(sentence: str, wish: Wish = "action") -> bool:
    sentence = _plain(sentence)
    if wish == "translation" or is_question(sentence) or not re.search(_CLAIM, sentence):
        return False
    if wish != "words":
        return True
    # Stories and explanations are full of deeds: "I opened the door", "the file is added".
    about_us = re.search(_PERSONAL, sentence) and re.search(_NAMES_A_THING, sentence)
    return bool(about_us or re.search(_BARE_CLAIM, sentence))


def only_admits_failure(sentence: str) -> bool:
    sentence = _plain(sentence)
    clauses = [clause for clause in re.split(_CLAUSE_END, sentence) if len(clause.split()) > 1 or not clause.isascii()]
    return bool(clauses) and all(re.search(_ADMISSION, each) for each in clauses) and not is_claim(sentence)


def finds_nothing(sentence: str) -> bool:
    return bool(re.search(_NOTHING_FOUND, _plain(sentence)))


def _plain(sentence: str) -> str:
    return sentence.replace("’", "'").replace("*", "").strip()
