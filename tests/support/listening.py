"""Writes down the events that listening yields."""

from contextlib import aclosing

from assistant.listening.utterances import FuseFired, SpeechPaused, SpeechRetracted, StopWord

CALLS = {SpeechPaused: "pause", SpeechRetracted: "retract", FuseFired: "fire", StopWord: "stop"}


class EventLog:
    def __init__(self):
        self.calls = []
        self.heard = []
        self.events = []

    def add(self, event):
        if isinstance(event, FuseFired):
            self.heard.append(event.utterance)
        self.calls.append(CALLS[type(event)]) if type(event) in CALLS else self.events.append(event)

    async def read(self, listener):
        async with aclosing(listener.events()) as events:
            async for event in events:
                self.add(event)

    def of_type(self, kind):
        return [event for event in self.events if event.type == kind]

    @property
    def texts(self):
        return [utterance.text for utterance in self.heard]

    @property
    def reasons_held(self):
        return [event.reason for event in self.of_type("held")]
