"""Finds the sentences of past meetings on a topic, through the index of the documents."""

from dataclasses import dataclass
from pathlib import Path

from assistant.documents.library import Documents
from assistant.meetings.transcripts import MeetingFile, TranscriptLine, is_speaker, is_transcript, parse_line
from assistant.retrieval.encoders import embed
from assistant.retrieval.terms import content_words, index_terms, stem, word_terms
from assistant.text import is_question

_NEAREST_PASSAGES, _READ_PASSAGES = 200, 8
_MOST_QUOTES = 3
# A sentence scores its share of the topic's words plus its nearness in meaning, each up to 1.
_LEAST_SCORE, _NEAR_BEST = 0.65, 0.75


@dataclass(frozen=True)
class Quotation:
    meeting: MeetingFile
    line: TranscriptLine


def said_about(documents: Documents, home: Path, topic: str, speaker: str = "") -> list[Quotation]:
    """The latest meeting first, since it may overrule an earlier one. A question comes with what followed it."""
    passages = [each for each in documents.search(topic, _NEAREST_PASSAGES) if is_transcript(each.path, home)]
    by_passage = [
        [
            Quotation(MeetingFile(Path(passage.path)), line)
            for line in map(parse_line, passage.text.splitlines())
            if line and (not speaker or is_speaker(line.speaker, speaker))
        ]
        for passage in passages
    ]
    found = [each for quotations in list(filter(None, by_passage))[:_READ_PASSAGES] for each in quotations]
    scores = dict(zip(found, _scores(documents, topic, [each.line.text for each in found]), strict=True))
    least = max(_LEAST_SCORE, _NEAR_BEST * max(scores.values(), default=0))
    best = sorted((each for each in scores if scores[each] >= least), key=lambda each: -scores[each])[:_MOST_QUOTES]
    quotations = dict.fromkeys(quoted for each in best for quoted in (each, *([] if speaker else _reply_to(each))))
    return sorted(quotations, key=lambda each: (-each.meeting.started.timestamp(), each.line.seconds))


def _scores(documents: Documents, topic: str, texts: list[str]) -> list[float]:
    wanted = {stem(term) for word in content_words(topic) for term in word_terms(word)}
    shares = [len(wanted.intersection(map(stem, index_terms(text).split()))) / max(len(wanted), 1) for text in texts]
    vectors = documents.index.models.run(embed, [topic, *texts]) if texts else None
    return shares if vectors is None else [float(a + b) for a, b in zip(shares, vectors[1:] @ vectors[0], strict=True)]


def _reply_to(asked: Quotation) -> list[Quotation]:
    lines = asked.meeting.lines() if is_question(asked.line.text) else []
    following = lines[lines.index(asked.line) + 1 :] if asked.line in lines else []
    return [Quotation(asked.meeting, line) for line in following[:1]]
