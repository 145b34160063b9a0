"""The main screen's keys and buttons, each passed on to the assistant as a request."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input

from assistant import events
from assistant.config import Mode, save_setting
from assistant.errors import AssistantError
from assistant.locales import LANGUAGES, in_any_language, word_lists
from assistant.threads import in_thread
from assistant.tui.activity import TaskBars
from assistant.tui.cards import Card, StepView
from assistant.tui.controls import Control, Used
from assistant.tui.conversation import ConversationScreen
from assistant.tui.day import tick
from assistant.tui.feed import CardFeed
from assistant.tui.guide import mode_summaries
from assistant.tui.panels.dialogs import ArgumentEditor, Confirmation, Help, Picker, TextEditor
from assistant.tui.sources import safe_target
from assistant.tui.today import TodayPanel
from assistant.tui.wording import one_line

if TYPE_CHECKING:
    from assistant.memory.erasing import Eraser
    from assistant.store.runs import Run

Choice = TypeVar("Choice")

_CONTINUED_CARDS = 50
_FOCUS_KEYS = {
    "tab": "cards",
    "f1": "help",
    "f2": "memory",
    "f3": "history",
    "f4": "trace",
    "f5": "devices",
    "f6": "modes",
    "f8": "today",
    "f11": "meetings",
}


class Home(ConversationScreen):
    """The main screen."""

    BINDINGS: ClassVar[list[BindingType]] = [
        # With priority, a key that moves the focus takes effect before the keys typed after it.
        *(Binding(key, action, priority=True) for key, action in _FOCUS_KEYS.items()),
        Binding("escape", "stop"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("f9", "raw_calls"),
        Binding("f10", "meeting"),
        Binding("ctrl+s", "snooze"),
        Binding("ctrl+g", "send_ignored"),
        *(Binding(each.key, f"use('{each.name}')") for each in Control if each is not Control.TRACE),
    ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "help" or self.attached.is_set()

    def request(self, name: str, send: Callable[[], object]) -> None:
        """Runs it beside the keyboard. What the assistant refuses becomes a note."""

        async def attempt() -> None:
            await self.attached.wait()
            try:
                if isinstance(pending := send(), Awaitable):
                    await pending
            except Exception as error:  # No single request is worth the timers and tasks that are running.
                self.show(events.Error(str(error) if isinstance(error, AssistantError) else repr(error)))

        self.run_worker(attempt(), name)

    def ask(self, name: str, panel: Screen[Choice | None], then: Callable[[Choice], object]) -> None:
        def closed(choice: Choice | None) -> None:
            if choice is not None:
                self.request(name, partial(then, choice))

        if self.is_active:
            self.app.push_screen(panel, closed)

    def submit(self, text: str, source: events.Source = "keyboard") -> None:
        self.assistant.submit(text, source)
        self.overheard.display = False
        self.feed.following = True
        self.set_focus(self.prompt)

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        text = submitted.value
        if text.lower() in in_any_language("screen", "quit"):
            self.app.exit()
            return
        if asked := [
            words for each in LANGUAGES if text.lower() in (words := word_lists(each, "screen").get("help", []))
        ]:
            text = asked[0][0]
            self.app.notify("F1 lists every key. Type quit to leave.")
        self.request("submit", partial(self.submit, text))

    def on_today_panel_ticked(self, ticked: TodayPanel.Ticked) -> None:
        async def store() -> None:
            await in_thread(tick, self.assistant.context, ticked.item, done=ticked.done)
            self.today.look_now()

        self.request("tick off", store)

    def on_used(self, used: Used) -> None:
        self.request(used.what.label, partial(self._use, used.what, used.card, used.step))

    def on_card_feed_link_opened(self, opened: CardFeed.LinkOpened) -> None:
        from assistant.desktop.opening import launch

        self.request("open source", lambda: in_thread(lambda: launch(safe_target(opened.link))))

    def on_task_bars_chosen(self, chosen: TaskBars.Chosen) -> None:
        for card in self.feed.cards.values():
            if chosen.step_id in card.steps:
                self.feed.select(card, chosen.step_id)

    def action_use(self, name: str) -> None:
        if Control[name] is Control.CORRECT and self.overheard.shown and not self.feed.selection:
            self.action_fix_ignored()
        else:
            self.feed.use(Control[name])

    def action_cards(self) -> None:
        if not self.prompt.take_completion():
            self.set_focus(self.feed if self.focused is self.prompt else self.prompt)

    def action_today(self) -> None:
        self.place_panel(opening=True)
        self.set_focus(self.prompt if self.focused is self.today.todos else self.today.todos)

    def action_raw_calls(self) -> None:
        self.feed.raw = not self.feed.raw
        self.feed.restyle()

    def action_snooze(self) -> None:
        if self.ringing.display:
            self.request("snooze", partial(self.submit, "snooze"))

    def action_stop(self) -> None:
        if self.ringing.display:
            self.request("dismiss", self.assistant.feedback.silence)
        elif self.focused is self.today.todos:
            self.set_focus(self.prompt)
        elif self.feed.has_focus or not self.feed.following:
            self.set_focus(self.prompt)
            self.feed.scroll_end(animate=False)
        else:
            self.request("stop", self.assistant.cancel)

    def action_page(self, by: int) -> None:
        self.feed.scroll_relative(y=by * (self.feed.size.height - 1), animate=False)

    def action_microphone(self) -> None:
        self.request("toggle microphone", lambda: self.assistant.toggle_microphone())

    def action_dictation(self) -> None:
        self.request("dictation", partial(self.assistant.set_dictation, self.status.dictation == "off"))

    def action_meeting(self) -> None:
        self.request("meeting", partial(self.assistant.set_meeting, not self.status.meeting_path))

    def action_meetings(self) -> None:
        from assistant.desktop.opening import launch
        from assistant.tui.panels.meetings import MeetingsPanel

        panel = MeetingsPanel(self.assistant.settings.home, self.status.meeting_path)
        self.ask("open transcript", panel, lambda chosen: in_thread(launch, safe_target(str(chosen.file.path))))

    def action_send_ignored(self) -> None:
        if self.overheard.shown:
            self.request("send ignored", partial(self.submit, self.overheard.shown, "voice"))
        elif self.overheard.recent:
            self.action_ignored()

    def action_fix_ignored(self) -> None:
        self.ask("fix ignored", TextEditor("Fix and send", self.overheard.shown), self.submit)

    def action_ignored(self) -> None:
        choices = {event.text: Content(one_line(event.text)) for event in reversed(self.overheard.recent)}
        picker = Picker("Send speech that was ignored in the last two minutes", choices)
        self.ask("send ignored", picker, partial(self.submit, source="voice"))

    def action_help(self) -> None:
        self.app.push_screen(Help())

    def action_memory(self) -> None:
        from assistant.tui.panels.memories import MemoryPanel

        self.app.push_screen(MemoryPanel(self.assistant.memory, self._eraser(), self.drop_erased))

    def action_history(self) -> None:
        from assistant.tui.panels.history import HistoryPanel

        self.ask("continue", HistoryPanel(self.assistant.runs, self._eraser(), self.drop_erased), self._continue)

    def action_trace(self) -> None:
        self._trace(self.feed.selection[0].trace_id if self.feed.selection else "")

    def action_devices(self) -> None:
        from assistant.tui.panels.microphones import MicrophonePicker

        microphone = self.status.microphone
        closed = microphone.state == "off" or (microphone.state == "muted" and self.assistant.settings.mode != "push")
        self.ask("choose microphone", MicrophonePicker(microphone.device, measure=not closed), self._choose_device)

    def action_chat_model(self) -> None:
        self.request("offer chat model", self._offer_chat_model)

    def action_modes(self) -> None:
        choices = {
            str(mode): Content.assemble((f"{mode}\n", "bold"), summary)
            for mode, summary in mode_summaries(self.assistant.settings).items()
        }
        self.ask("set mode", Picker("Listening mode", choices, self.assistant.settings.mode), self._set_mode)

    async def _use(self, control: Control, card: Card, step: StepView | None) -> None:
        assistant = self.assistant
        match control, step:
            case Control.APPROVE | Control.DENY, StepView(id=step_id):
                self.set_focus(self.prompt)
                await assistant.approve(step_id, control is Control.APPROVE)
            case Control.APPROVE | Control.DENY, None:
                self.submit("yes" if control is Control.APPROVE else "no")
            case Control.WAIT, StepView() as slow:
                assistant.keep_waiting(slow.id)
                slow.times_out_at = None
            case Control.CANCEL, StepView(id=step_id):
                assistant.abort(step_id)
            case Control.CANCEL, None:
                assistant.cancel(card.trace_id)
            case Control.RETRY, _:
                await assistant.retry(card.trace_id, step.id if step else None)
            case Control.EDIT, StepView() as edited:
                editor = ArgumentEditor(assistant.registry[edited.tool], edited.args)
                self.ask("edit", editor, partial(assistant.retry, card.trace_id, edited.id))
            case Control.CORRECT, _:
                self.ask("correct", TextEditor("Fix and resend", card.text), partial(self._resend, card))
            case Control.COPY, _:
                self.app.copy_to_clipboard(card.answer or card.text)
                self.app.notify("Copied.", timeout=1.5)
            case Control.PASSAGES, _:
                from assistant.tui.panels.passages import PassagePanel

                self.app.push_screen(PassagePanel(assistant.context, card.question))
            case Control.TRACE, _:
                self._trace(card.trace_id)

    async def _offer_chat_model(self) -> None:
        from assistant.agent.chat.installing import offer

        async def install(_: bool) -> None:
            await self.assistant.install_chat_model()
            self.show(events.Notice("The chat model is in use."))

        text = await in_thread(offer, self.assistant.settings)
        self.ask("install chat model", Confirmation("Set up a chat model?", text), install)

    def _eraser(self) -> "Eraser":
        from assistant.memory.erasing import Eraser

        return Eraser(self.assistant.database, self.assistant.memory)

    def _resend(self, misheard: Card, text: str) -> None:
        if misheard.busy or misheard.waiting:
            self.assistant.cancel(misheard.trace_id)
        self.submit(text)

    def _trace(self, trace_id: str) -> None:
        from assistant.tui.panels.history import TracePanel

        self.ask("show card", TracePanel(self.assistant.runs, trace_id), self._show_card)

    def _show_card(self, run: "Run") -> None:
        if run.trace_id not in self.feed.cards:
            self.feed.add(Card.from_run(run))
        self.feed.select(self.feed.cards[run.trace_id], "instruction")

    async def _continue(self, chosen: "Run") -> None:
        await self.assistant.continue_conversation(chosen.trace_id)
        runs = await in_thread(self.assistant.runs.recent, _CONTINUED_CARDS, conversation=chosen.conversation)
        for run in reversed(runs):
            self.feed.add(self.feed.cards.get(run.trace_id) or Card.from_run(run))
        self.feed.following = True
        self.show(events.Notice("This conversation goes on from here."))

    def _choose_device(self, name: str) -> None:
        if self.assistant.listener:
            self.assistant.listener.select(name)
        save_setting(self.assistant.settings.home, "microphone", name or None)

    def _set_mode(self, mode: str) -> None:
        self.assistant.set_mode(cast(Mode, mode))
        self.status.show_mode(self.assistant.settings.mode)
        self.opening.settings = self.assistant.settings
        self.redraw_opening()
