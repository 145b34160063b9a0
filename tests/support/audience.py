"""An audience that writes down what listening tells it."""


class RecordingAudience:
    def __init__(self):
        self.calls = []
        self.heard = []
        self.events = []
        self.awaits_reply = False

    def of_type(self, kind):
        return [event for event in self.events if event.type == kind]

    @property
    def texts(self):
        return [utterance.text for utterance in self.heard]

    @property
    def reasons_held(self):
        return [event.reason for event in self.of_type("held")]

    def anticipate(self, utterance):
        self.calls.append("anticipate")

    def retract(self):
        self.calls.append("retract")

    def hear(self, utterance):
        self.calls.append("hear")
        self.heard.append(utterance)

    def stop(self):
        self.calls.append("stop")

    def waives_minimum(self):
        return self.awaits_reply

    async def settled(self):
        pass
