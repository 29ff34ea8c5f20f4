"""From a stream to events: join each line to its event, keep or drop it, and count it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, count, islice, pairwise
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, BinaryIO

from ticketknn.logs.columns import rows_on_one_line
from ticketknn.logs.days import DateOrder
from ticketknn.logs.drafts import LINE_BREAK, Draft
from ticketknn.logs.envelopes import as_json_lines, records_on_one_line
from ticketknn.logs.kinds import Found, Kind, Known, Recalled
from ticketknn.logs.layouts import LogReader
from ticketknn.logs.reports import reports_as_json_lines
from ticketknn.logs.settings import LogFormat
from ticketknn.logs.streams import read_text, whole_lines
from ticketknn.logs.totals import Totals
from ticketknn.logs.wrapped import LongLines, is_other_json, lines_in
from ticketknn.text.line import Line
from ticketknn.text.secrets import redact
from ticketknn.text.structured import WITHHELD, parse_record

if TYPE_CHECKING:
    from ticketknn.logs.memory import Memory

SHORT_LOG = 600
CHARACTERS_PER_LINE = 400
"""A log is read in full until it is longer than `SHORT_LOG`, in lines and in characters.

Up to there, that is quicker than to import numpy, which `Memory` needs, and to learn the kinds.
"""
REST = 50_000
"""Where hardly any lines are alike, this many are read in full before `Memory` is tried again."""
SHORTEST_RUN = 24
"""A run of plain lines has at least this many."""
FEW_EVENTS = 5
FEW_LINES = 100
"""An input with no more than these, and no level, was picked by hand: every event is kept."""
LONGEST_GAP = 2000
"""How many lines from other sources may stand between two lines of one event."""
MOST_WAITING = 200_000
"""How many events may wait for a date that shows whether the log has the day first."""
EDGE_LINES = 8

_kind_of, _number_of = itemgetter(0), itemgetter(1)


class Scanner:
    """Reads one log. The events that are kept collect until the caller takes them.

    Each source has one open event. It is a `Draft` if it is being read in full, and otherwise
    a line of a known kind, which becomes a draft only if another line may continue it.
    """

    def __init__(self, log_format: LogFormat, totals: Totals) -> None:
        self.dates = DateOrder()
        self.edges: list[str] = []
        """The stamps of the first and the last lines of the latest block."""
        self.number = 0
        """The number of the last line read."""
        self.found: list[Found] = []
        """The events that have ended, and have not been taken."""
        self._reader = LogReader(log_format)
        self._format = log_format
        self._totals = totals
        self._memory: Memory | None = None
        self._characters = self._rests_until = 0
        self._drafts: dict[str, Draft] = {}
        self._known: list[Known] = []
        """Recent lines of known kinds, in order."""
        self._latest: dict[str, Known] = {}
        """Of those, each source's last, if the source has no draft."""
        self._reopened: set[int] = set()
        """The numbers of those that have become drafts."""
        self._ended: Counter[Kind] = Counter()
        """The lines of known kinds that have ended, and are not in the totals yet."""
        self._long_lines = LongLines()
        self._few: list[Draft] | None = []
        """The dropped events, for as long as the input may have been picked by hand."""
        self._counted = 0

    @property
    def first_unfinished(self) -> int:
        """No event that starts before this line is still to come."""
        drafts = (*self._drafts.values(), *(self._few or ()))
        numbers = [*(draft.number for draft in drafts), *map(_number_of, self._known[:1])]
        return min(numbers, default=self.number + 1)

    def blocks(self, stream: BinaryIO) -> Iterator[str]:
        """A log as blocks of whole, clean lines. An empty block is a moment of silence."""
        lines = reports_as_json_lines(whole_lines(as_json_lines(read_text(stream))))
        return rows_on_one_line(records_on_one_line(lines), self._reader)

    def feed(self, block: str) -> None:
        raws = block.split("\n")[:-1]
        if self._reader.learn(raws):
            self._memory = None
        self.edges = [*self._first_stamp(raws), *self._first_stamp(raws[: -EDGE_LINES - 1 : -1])]
        self.dates.see(self.edges, block)
        last = self.number + len(raws)
        self._take_block(self._recall(block, raws))
        self.number = last
        self.close_idle(last - LONGEST_GAP, last - LONGEST_GAP)

    def close_idle(self, idle_since: int, traceback_idle_since: int) -> None:
        """End the events that have had no line after the given line numbers."""
        for source, draft in list(self._drafts.items()):
            if draft.last <= (traceback_idle_since if draft.awaits_exception else idle_since):
                self._close(source)
        latest = self._latest.items()
        self._latest = {source: x for source, x in latest if x[1] + x[0].span > idle_since}
        first_open = min(map(_number_of, self._latest.values()), default=self.number + 1)
        cut = bisect_left(self._known, first_open, key=_number_of)
        ended, self._known = self._known[:cut], self._known[cut:]
        if self._reopened:
            ended = [known for known in ended if known[1] not in self._reopened]
            self._reopened = {number for number in self._reopened if number >= first_open}
        self._end(ended, list(map(_kind_of, ended)))
        for kind, events in self._ended.items():
            self._count_further_lines(kind, events)
            if not kind.event:
                self._count_dropped(kind.draft, events)
        self._ended.clear()
        self._totals.lines += self.number - self._counted
        self._counted = self.number

    def finish(self) -> None:
        for parts in self._long_lines.values():
            self._totals.continuation -= 1
            self._read("".join(parts))
        self._long_lines.clear()
        self.close_idle(self.number, self.number)
        for draft in self._few or ():
            self._count_dropped(draft, -1)
            self._keep(draft)

    def take(self, *, may_wait: bool) -> list[Found]:
        """The events that have ended. They may be kept back until their dates can be read."""
        self.dates.see(found[4] for found in self.found[-1:])
        if self.dates.is_open and may_wait and len(self.found) < MOST_WAITING:
            return []
        found, self.found = self.found, []
        if found:
            self.dates.settle()
        return found

    def text_of(self, found: Found) -> str:
        """An event's own text. One that was only spelled out is read in full if it has a secret."""
        kind, number, raw, _, _, text = found
        if kind.draft.number or (text and text == redact(text)):
            return text
        return self._read_again(number, raw).finish().text

    def _first_stamp(self, raws: list[str]) -> Iterator[str]:
        return islice(filter(None, (self._reader.read(raw).stamp for raw in raws[:EDGE_LINES])), 1)

    def _recall(self, block: str, raws: list[str]) -> Recalled:
        numbers = range(self.number + 1, self.number + 1 + len(raws))
        self._characters += len(block)
        is_long = min(self.number + len(raws), self._characters / CHARACTERS_PER_LINE) > SHORT_LOG
        if (
            raws
            and is_long
            and self.number >= self._rests_until
            and not self._format.looks_at_digits
        ):
            from ticketknn.logs.memory import Memory

            if not self._memory or self._memory.is_full:
                self._memory = Memory(self._reader)
            if self._memory.pays:
                return self._memory.recall(block, raws, numbers)
            self._memory, self._rests_until = None, self.number + REST
        return Recalled([None] * len(raws), numbers, raws, [None] * len(raws))

    def _take_block(self, lines: Recalled) -> None:
        """Take a block's lines, and the long runs of plain lines among them in one step each.

        A run's first two lines are taken singly, as an open event may take them. If the second
        starts an event, so does each later one. The last stays open for what follows the run.
        """
        kinds, done = lines.kinds, 0
        odd = {kind for kind in set(kinds) if not (kind and kind.is_plain)}
        stops = list(compress(count(), map(odd.__contains__, kinds))) if odd else []
        for before, stop in pairwise([-1, *stops, len(kinds)]):
            if stop - before > SHORTEST_RUN:
                self._take_lines(lines.rows(done, before + 3))
                done = before + 3
                if (last := self._latest.get("")) and last[1] == lines.numbers[done - 1]:
                    self._end(lines.rows(done, stop - 1), kinds[done : stop - 1])
                    done = stop - 1
        self._take_lines(lines.rows(done, len(kinds)))

    def _end(self, ended: Iterable[Known], kinds: list[Kind]) -> None:
        """Count lines of known kinds that no further line will join, and keep their events."""
        kept = compress(ended, map(attrgetter("event"), kinds))
        self.found += [(kind, number, raw, *spell(raw)) for kind, number, raw, spell in kept]
        self._ended.update(kinds)

    def _take_lines(self, lines: Iterable[Known]) -> None:
        """Take each line by its kind, if that shows it to start an event, and else in full."""
        drafts, latest, remember = self._drafts, self._latest, self._known.append
        in_full = self._few is not None or bool(self._long_lines)
        for known in lines:
            kind, number, raw, spell = known
            if kind and not in_full:
                source = spell(raw)[0] if kind.has_source else ""
                if last := latest.get(source):
                    is_new = (kind.opens and not last[0].may_go_on) or not last[0].takes[kind]
                elif is_new := source not in drafts or not kind.may_join(drafts[source]):
                    self._close(source)
                if is_new:
                    latest[source] = known
                    remember(known)
                    continue
            for offset, line in enumerate(raw.split(LINE_BREAK)):
                self.number = number + offset
                self._take_line(line)
            in_full = self._few is not None or bool(self._long_lines)

    def _take_line(self, raw: str) -> None:
        if (whole := self._long_lines.join(raw)) is None:
            self._totals.continuation += 1
        else:
            self._read(whole)

    def _read(self, raw: str) -> None:
        line = self._reader.read(raw)
        if is_other_json(line):
            self._read_json(raw, line)
        elif line.message or line.headed:
            self._place(raw, line)
        else:
            self._totals.blank += 1
            if draft := self._draft(line.source):
                draft.pause()

    def _read_json(self, raw: str, line: Line) -> None:
        """Each record that the JSON holds counts as a line."""
        document = parse_record(line.message)
        if records := list(lines_in(document, line, self._reader.fields)):
            self._totals.lines += len(records) - 1
            for record in records:
                self._place("", record)
        elif document is None and not line.indented and not self._keeps(Draft(0, raw, line)):
            self._totals.unreadable += 1
        else:
            self._place(raw, line)

    def _place(self, raw: str, line: Line) -> None:
        self._totals.withheld += line.message == WITHHELD
        new, last = Draft(self.number, raw, line), self._latest.get(line.source)
        is_apart = last and not last[0].may_go_on and new.opens
        if not is_apart and (draft := self._draft(line.source)) and draft.takes(line):
            draft.add(line)
            draft.last = self.number
            self._totals.continuation += 1
        else:
            self._close(line.source)
            self._drafts[line.source] = new

    def _draft(self, source: str) -> Draft | None:
        """A source's open event. If that is a line of a known kind, it is now read in full."""
        if last := self._latest.pop(source, None):
            kind, number, raw, *_ = last
            self._reopened.add(number)
            self._count_further_lines(kind, 1)
            self._drafts[source] = self._read_again(number, raw)
        return self._drafts.get(source)

    def _read_again(self, number: int, paragraph: str) -> Draft:
        first, *further = paragraph.split(LINE_BREAK)
        draft = Draft(number, first, self._reader.read(first))
        for offset, raw in enumerate(further, 1):
            if raw:
                draft.add(self._reader.read(raw))
                draft.last = number + offset
            else:
                draft.pause()
        return draft

    def _close(self, source: str) -> None:
        self._latest.pop(source, None)
        if not (draft := self._drafts.pop(source, None)):
            return
        head = draft.head
        is_transcript = draft.lines > 1 or draft.raw.startswith("$ ")
        if head.level or head.default_level or is_transcript or draft.number > FEW_LINES:
            self._few = None
        if self._keeps(draft):
            self._keep(draft)
            return
        self._count_dropped(draft, 1)
        if self._few is not None and not head.status:
            self._few = [*self._few, draft] if len(self._few) < FEW_EVENTS else None

    def _keeps(self, draft: Draft) -> bool:
        return self._format.keeps(draft.weight())

    def _keep(self, draft: Draft) -> None:
        event, stamp = draft.finish(), draft.head.stamp or ""
        self.found.append((Kind(draft, event), draft.number, draft.raw, "", stamp, event.text))

    def _count_dropped(self, draft: Draft, events: int) -> None:
        head = draft.head
        self._totals.below_level += events
        self._totals.not_understood += (
            0 if head.level or head.default_level or head.status else events
        )

    def _count_further_lines(self, kind: Kind, events: int) -> None:
        self._totals.continuation += events * (kind.draft.lines - 1)
        self._totals.blank += events * (kind.span + 1 - kind.draft.lines)
