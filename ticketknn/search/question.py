"""Read a query once: check it, redact it, split it into lines and featurize it."""

from typing import NamedTuple

from ticketknn.errors import InputError
from ticketknn.features import featurizer, identity
from ticketknn.features.clauses import reads_like_a_program
from ticketknn.features.featurizer import TEXT_BLOCKS, Field, Subject, term
from ticketknn.features.reading import MOST_CHARACTERS, Reading, read_text_line
from ticketknn.knn import Row
from ticketknn.results import Query, Result
from ticketknn.search.confidence import Voice
from ticketknn.search.profile import Shape
from ticketknn.search.snapshot import Snapshot
from ticketknn.text.alerts import read_alerts
from ticketknn.text.line import Line
from ticketknn.text.reader import read_line
from ticketknn.text.scrubbing import scrub_status, scrub_text
from ticketknn.text.traces import is_boilerplate
from ticketknn.text.words import split_words

LONGEST_ERROR = 8
"""A text with more lines than this is taken for a report, unless it is a trace."""
ANY_FAILURE = frozenset(split_words("error exception failed failure fatal warning occurred").words)


class Question(NamedTuple):
    """A query in the form that every step of a search takes."""

    text: str
    """The query's text, redacted."""
    subject: Subject
    header: Line
    """The first line, with what its log header said."""
    logged: bool
    row: Row
    """The query's value for each block that it has."""
    readable: float = 1.0
    """The share of the query's words that the model could read."""

    @property
    def has_text(self) -> bool:
        return not self.row.keys().isdisjoint(TEXT_BLOCKS)

    @property
    def shape(self) -> Shape:
        return "line" if len(self.subject.reading.lines) == 1 else "prose"

    @property
    def voice(self) -> Voice:
        reading = self.subject.reading
        if len(reading.lines) > LONGEST_ERROR and not self.logged:
            return "error" if reading.traces and reading.lines[0].is_error else "report"
        is_headed = self.header.level or self.header.stamp
        if self.logged or is_headed or reads_like_a_program(self.header.message):
            return "error"
        return "typed" if len(reading.lines) == 1 else "error" if reading.traces else "report"

    @property
    def says_nothing(self) -> bool:
        """Whether the query is one line that any failure could print, such as "Exception:"."""
        first, *others = self.subject.reading.lines or [read_text_line("")]
        words = {word for word in first.words if len(word) > 1 or not word.isascii()}
        return not others and (is_boilerplate(first.message) or words <= ANY_FAILURE)

    def unanswered(self) -> Result:
        """A result that says how the query was read, and has no matches yet."""
        reading, service, status = self.subject
        lines = reading.lines
        text = lines[0].message if len(lines) == 1 else self.text
        pattern = " ".join(line.pattern for line in reading.condensed or lines)
        return Result(Query(text, service, status), pattern, self.header.level, self.header.time)


def ask(snapshot: Snapshot | None, query: Query) -> Question:
    """Without a snapshot the history is empty, and the query is only read."""
    if len(query.text) > MOST_CHARACTERS:
        raise InputError(
            f"A query can have {MOST_CHARACTERS:,} characters, not {len(query.text):,}."
        )
    text = scrub_text(query.text).strip()
    if not text:
        raise InputError("The query is empty.")
    service, status = scrub_text(query.service or "") or None, scrub_status(query.status)
    alerts = [] if query.logged else read_alerts(text)
    if alerts:
        text, service = alerts[0].text, service or alerts[0].service
    header = Line(text) if query.logged else read_line(text.partition("\n")[0])
    subject = Subject.of(Reading(text, ""), service, status)
    question = Question(text, subject, header, query.logged or bool(alerts), {})
    if snapshot is None:
        return question
    subject = _with_leading_service(snapshot, subject)
    passage = snapshot.embedder.passage(subject.reading)
    vector = snapshot.embedder.embed([passage.text])[0] if passage.text else None
    row = featurizer.query_row(subject, vector)
    return question._replace(subject=subject, row=row, readable=passage.readable)


def _with_leading_service(snapshot: Snapshot, subject: Subject) -> Subject:
    """Take a line's first word as its service, if the history has a service of that name."""
    lines = subject.reading.lines
    lead = identity.split_lead(lines[0]) if len(lines) == 1 else None
    if not lead or not len(snapshot.holders(term(Field.SERVICE, lead[0]))):
        return subject
    named, written_status, rest = lead
    is_header = not len(snapshot.line_holders(lines[0].key)) and (
        written_status or len(snapshot.line_holders(read_text_line(rest).key))
    )
    reading = Reading(rest, "") if is_header else subject.reading
    return Subject(reading, subject.service or named, subject.status or written_status)
