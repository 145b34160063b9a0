"""Rules that a chat model's answer must pass, whatever its prompt said."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from assistant.agent.report import failed_steps, not_done, outcome_of, sources_of
from assistant.agent.turn import NOT_STARTED, Ending, Turn
from assistant.store.runs import Step
from assistant.tools.builtin.chat import full_text
from assistant.tools.registry import BUILT_IN, Registry

SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s)|(?<=[。！？\n])")

_DONE = (
    "set|started|created|scheduled|added|saved|noted|stored|recorded|written|sent|emailed|messaged|texted|posted|published"
    "|deleted|removed|cancell?ed|cleared|erased|forgotten|opened|launched|closed|typed|ran|run|executed|booked|ordered|paid"
    "|refunded|updated|changed|moved|renamed|installed|paused|resumed|stopped|muted|turned|switched|put|made|placed|called"
    "|reserved|locked|unlocked|completed|finished|done|taken care"
)
_CHINESE_DONE = "设置|设定|设|定|创建|添加|加|保存|记|发送|发布|发|删除|删|取消|清空|忘|打开|启动|开始|关闭|关|输入|执行|运行|预订|订|支付|退款|更新|修改|改|暂停|恢复|调|安排|完成"
_CLAIM = re.compile(
    rf"""\b(?:i|we)(?:'ve|\ have)?(?:\ (?:just|now|already|also|successfully|gone\ ahead\ and))*\ (?:{_DONE})\b
    | \b(?:your|the\ (?:\S+\ ){{0,3}}?(?:timer|reminder|alarm|note|list|e-?mail|message|file|folder|command|order|post|volume)s?|it)\b
      [^.,;]{{0,60}}?(?:\b(?:has|have)\ (?:now\ )?been|\b(?:is|are)\ now|(?<!\bit)\ (?:is|are|was|were))(?:\ now|\ successfully|\ all)?\ (?:{_DONE}|running)\b
    | ^\W*(?:(?:ok|okay|sure|alright|great)\W+)?(?:(?:all\ |it's\ |that's\ |you're\ all\ )(?:done|set)|done|noted|sent|saved|added|deleted|removed|opened|published|cancell?ed)\b
    | ^\W*(?:\w+[\ -]){{0,3}}(?:timer|reminder|alarm|note|e-?mail|message|file)s?\ (?:{_DONE})\b
    | \bsuccessfully\ (?:{_DONE})\b | \b(?:{_DONE})\ successfully\b | \bi(?:'ll|\ will)\ (?:remind|remember|wake)\b
    | (?:^|[我，,、]|计时器|定时器|提醒|闹钟|邮件|消息|文件|命令|订单|音量)(?:已经?)(?:成功)?(?:[为帮给替][你您])?(?:[把将].{{1,20}}?)?(?:{_CHINESE_DONE})
    | [为帮给替][你您](?:[把将].{{1,20}}?)?(?:{_CHINESE_DONE}).{{0,2}}了 | (?:{_CHINESE_DONE})(?:好了|成功) | 搞定 | 记住了 | 我会.{{0,12}}提醒""",
    re.IGNORECASE | re.VERBOSE,
)
_ADMISSION = re.compile(
    r"n't\b|\b(?:not|cannot|unable|failed|sorry|denied|error|unknown|nothing)\b|timed out|无法|不能|没有?|未|失败|抱歉|不知道|找不到",
    re.I,
)
_CLAUSE_END = re.compile(r"[,;，；]|\b(?:but|and)\b|但是?")
# What a claim speaks of, and the built-in tools that can make it true.
_SUBJECTS = {
    r"\btimers?\b|计时|定时": ("timer_",),
    r"\bremind(?:ers?| you)\b|\balarms?\b|提醒|闹钟": ("reminder_", "timer_"),
    r"\bvolume\b|\bmuted\b|音量": ("volume", "shell"),
    r"\b(?:opened|launched)\b|打开": ("open", "shell"),
    r"\b(?:deleted|removed|erased)\b|删除": (
        "list_remove",
        "forget",
        "undo",
        "shell",
        "timer_cancel",
        "reminder_cancel",
    ),
    r"\b(?:sent|emailed|messaged|texted|posted|published|booked|ordered|paid|refunded)\b|发送|发布|预订|支付|退款": (
        "shell",
    ),
}
_OWN_SUBJECTS = ("timer_", "reminder_", "volume")
_FILE = r"[\w.-]{1,100}\.(?:md|txt|html?|pdf|docx|csv|xlsx|srt|vtt)(?![A-Za-z0-9])"
_CITING = re.compile(r"[\[(（]|\b(?:source|according to|from|per|see|says|states)\b|来源|根据|见", re.IGNORECASE)
_PAGE = re.compile(r"\b(?:page|p\.) ?(\d+)|第 ?(\d+) ?页", re.IGNORECASE)


@dataclass
class Checks:
    turn: Turn
    registry: Registry

    def may_stream(self) -> bool:
        """Otherwise only the whole answer can be judged."""
        return not self._failed_changes() and not self._documents()

    def fault_in_sentence(self, sentence: str) -> str:
        if self._is_false_claim(sentence):
            return f'No tool did this: "{sentence.strip()}" Call the tool, or say that it was not done.'
        known = " ".join([self.turn.run.text, *sources_of(self.turn), *(full_text(step) for step in self._successes())])
        for name in re.findall(_FILE, sentence, re.ASCII | re.IGNORECASE):
            if name.casefold() not in known.casefold() and (self._documents() or _CITING.search(sentence)):
                return f"You did not read {name}. Cite only what a tool returned."
        return ""

    def fault_in(self, answer: str) -> str:
        """What to tell the model; empty if the answer may be given."""
        if self._failed_changes():
            return ""
        if fault := next(filter(None, map(self.fault_in_sentence, SENTENCE_END.split(answer))), ""):
            return fault
        if documents := self._documents():
            read = " ".join([*documents, *(full_text(step) for step in self._successes())])
            if unread := _pages(answer) - _pages(read):
                return f"You did not read page {min(unread)}. Cite only what a tool returned."
            if not self._cited(answer) and not self._finds_nothing(answer):
                return f"Name the source of your answer, one of: {'; '.join(documents)}. If none has it, say so."
        return ""

    def ending(self, answer: str) -> Ending:
        """Code, not the model, has the last word on what failed."""
        turn, failed = self.turn, failed_steps(self.turn)
        sentences = [each for each in SENTENCE_END.split(answer.strip()) if each.strip()]
        lines = [answer.strip()]
        if self._failed_changes():
            # No rule knows every way to say "done", so only what plainly says otherwise is kept.
            sentences = [each for each in sentences if _is_question(each) or _only_admits(each)]
            lines = [*(step.result for step in self._successes()), "".join(sentences).strip()]
        asks = sentences and _is_question(sentences[-1]) and (failed or _is_question(sentences[0]))
        if asks and all(step.data == NOT_STARTED for step in failed):
            return Ending("question", "\n\n".join(lines))
        lines += not_done(turn, [step for step in failed if self.registry.get(step.tool)])
        if partial := {step.tool for step in self._successes() if step.partial}:
            names = ", ".join(sorted(partial))
            lines.append(turn.say(f"The result of {names} is partial.", f"{names} 的结果不完整。"))
        documents = self._documents()
        sources = [*self._cited(answer), *(each for each in sources_of(turn) if each not in documents)]
        return Ending(outcome_of(turn), "\n\n".join(filter(None, lines)), sources)

    def _is_false_claim(self, sentence: str) -> bool:
        sentence = sentence.replace("’", "'").replace("*", "").strip()
        if _is_question(sentence) or not _CLAIM.search(sentence):
            return False
        steps = self._successes()
        if _is_question(self.turn.run.text):
            steps += [step for run in self.turn.history for step in run.steps if step.status == "success"]
        tools = [tool for step in steps if (tool := self.registry.get(step.tool))]
        changes = [tool for tool in tools if tool.effect != "read"]
        # A reading can show a state ("your order has been sent"), but never that the assistant acted.
        if not re.search(r"\b(?:I|we)\b|我|[为帮][你您]|^\W*done", sentence, re.IGNORECASE):
            changes = tools
        added = any(self.registry.origins[tool.name] != BUILT_IN or tool.outside_text for tool in changes)
        claims = [clause for clause in _CLAUSE_END.split(sentence) if not _ADMISSION.search(clause)]
        for subject, names in _SUBJECTS.items():
            possible = any(tool.name.startswith(names) for tool in changes) or (added and names[0] not in _OWN_SUBJECTS)
            if not possible and any(re.search(subject, clause, re.IGNORECASE) for clause in claims):
                return True
        return not changes

    def _successes(self) -> list[Step]:
        return [step for step in self.turn.steps if step.status == "success"]

    def _failed_changes(self) -> list[Step]:
        failed = failed_steps(self.turn)
        return [step for step in failed if (tool := self.registry.get(step.tool)) and tool.effect != "read"]

    def _documents(self) -> list[str]:
        return list(
            dict.fromkeys(each for step in self._successes() if step.tool.startswith("docs_") for each in step.sources)
        )

    def _cited(self, answer: str) -> list[str]:
        """The passages whose file the answer names; only those whose heading or page it names too, if any."""
        text = answer.casefold()
        places = {source: source.casefold().partition(" # ") for source in self._documents()}
        named = [source for source, (path, _, _) in places.items() if PurePath(path).name in text]
        return [source for source in named if places[source][2].rpartition(" > ")[2] in text] or named

    def _finds_nothing(self, answer: str) -> bool:
        nothing = r"(?:n't|not|cannot|unable to) (?:\w+ )?(?:find|know|say|mention|contain|cover)|found no|nothing|找不到|没有?(?:找到|提到)|不知道"
        return bool(re.search(nothing, SENTENCE_END.split(answer.strip())[0].replace("’", "'"), re.IGNORECASE))


def _is_question(sentence: str) -> bool:
    return sentence.rstrip().endswith(("?", "？"))


def _only_admits(sentence: str) -> bool:
    clauses = [
        clause
        for clause in re.split(r"[,;，；—]|\b(?:but|and)\b|但是?", sentence)
        if len(clause.split()) > 1 or not clause.isascii()
    ]
    return bool(clauses) and all(_ADMISSION.search(clause) for clause in clauses) and not _CLAIM.search(sentence)


def _pages(text: str) -> set[str]:
    return {english or chinese for english, chinese in _PAGE.findall(text)}
