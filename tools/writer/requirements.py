"""A product requirements document. The model sorts what was said; code notices what was not, and asks."""

from dataclasses import asdict, dataclass, field

from assistant import Context, NeedsAnswer, Result, tool
from assistant.tools.kit import complete_as
from assistant.wording import joined

from .saving import inline, is_blank

_PROMPT = """Sort this product idea into a requirements document, in the idea's language. Use only what it says: \
leave a list empty if the idea does not cover it.
Give {"title": "a short name", "problem": [...], "users": [...], "features": [...], "success": [how success is \
measured], "out_of_scope": [...]}, each list holding whole sentences.

The idea:
"""
_QUESTIONS = {
    "problem": ("what problem it solves", "它解决什么问题"),
    "users": ("who it is for", "给谁用"),
    "features": ("what it must do", "必须有哪些功能"),
    "success": ("how you will measure success", "如何衡量成功"),
    "out_of_scope": ("what it will not do", "哪些不做"),
}


@dataclass(frozen=True)
class Draft:
    title: str
    problem: list[str] = field(default_factory=list)
    users: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    success: list[str] = field(default_factory=list)
    out_of_scope: list[str] = field(default_factory=list)


@tool(
    phrases=[
        "(write|draft) (a|the) ([product] requirements document|prd) [(for|about) {idea:verbatim}]",
        "[帮我]写[一](份|个)[产品]需求文档[{idea:verbatim}]",
    ]
)
async def requirements_document(context: Context, idea: str, answers: str = "") -> Result:
    """Write a product requirements document from an idea in the user's words. It asks for whatever is missing."""
    idea = f"{idea}\n{answers}".strip()
    draft = asdict(await complete_as(context, _PROMPT + idea, Draft))
    sections = {
        name: "\n".join(f"- {inline(each)}" for each in draft[name] if not is_blank(each)) for name in _QUESTIONS
    }
    if lacking := [context.say(*question) for name, question in _QUESTIONS.items() if not sections[name]]:
        listed = joined(lacking, context.language)
        question = context.say(f"Before I write it, can you tell me {listed}?", f"动笔之前请告诉我：{listed}？")
        raise NeedsAnswer(question, "answers", idea=f"{idea}\n\n{question}")
    title = draft["title"].strip() or context.say("Requirements", "需求文档")
    path = (await context.call("writing_save", kind="requirements", title=title, sections=sections)).text
    return Result(context.say(f"The requirements are in {path}.", f"需求文档已保存到 {path}。"), sources=[path])
