"""Give each line of a block its kind, in the quickest way that applies.

1. A line that has an earlier one's form, with other digits in the same places, is looked up.
2. The other lines are outlined together, and follow their `Branches`.
3. Of those that are still unknown, the ones that look routine are read by their start alone.

A logged line and the trace under it then go through the first two steps again, as one paragraph.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, count, pairwise
from operator import itemgetter, not_
from typing import Any

from ticketknn.logs.branches import Branches, End
from ticketknn.logs.calm import without_free_text
from ticketknn.logs.drafts import LINE_BREAK
from ticketknn.logs.kinds import Kind, Recalled
from ticketknn.logs.layouts import LogReader
from ticketknn.logs.outlines import NOTABLE_BITS, WINDOWS_ERRORS, Outlined
from ticketknn.logs.standins import DIGIT
from ticketknn.text.regex import Regex

FEWEST_TO_STUDY = 3
FEWEST_IF_CALM = 12
FEWEST_FOR_A_FORM = 4
"""How many lines must be alike before each is worth the work, since many never come again."""
LONGEST_PARAGRAPH = 400
MOST_CHARACTERS = 10_000_000
MOST_COUNTED = 50_000
"""Beyond these, what was remembered is forgotten and learnt again."""

BEFORE_X = Regex(r"\d(?=x)", example="0x80")

_ONES = bytes.maketrans(b"0123456789", b"1" * 10)
_CLASSES = {**NOTABLE_BITS, **dict.fromkeys(WINDOWS_ERRORS, 1)}
_are_all_plain = frozenset(_CLASSES).isdisjoint


class _Form:
    """Lines that are equal but for their digits, so that each part has one place in them all."""

    __slots__ = ("key", "kinds", "real")

    def __init__(self, raw: str, places: list[slice], notable: list[int], real: set[int]) -> None:
        self.real = real
        """The numbers of the values that count in full."""
        self.kinds: dict[object, tuple[Kind | None, slice, slice, slice]] = {}
        """By a line's key: its kind, and where its source, its stamp and its text stand."""
        starts = [found.start() for found in BEFORE_X.finditer(raw)]  # Outlines keep "0x80".
        self.key = _key_function(
            [places[n] for n in real] + [slice(n, n + len("0")) for n in starts],
            [places[n] for n in notable] + [slice(n, n + len("0x80")) for n in starts],
        )


def _key_function(exact: list[slice], notable: list[slice]) -> Callable[[str], object] | None:
    """A function that gives what counts of a line's digits. None if nothing does."""
    pick_exact = itemgetter(*exact) if exact else None
    if not notable:
        return pick_exact
    pick_notable = itemgetter(*notable, slice(0))  # One more place makes it always give a tuple.

    def key(raw: str) -> object:
        own, numbers = pick_exact and pick_exact(raw), pick_notable(raw)
        return own if _are_all_plain(numbers) else (own, *map(_CLASSES.get, numbers))

    return key


class Memory:
    """The kinds of line in one log."""

    def __init__(self, reader: LogReader) -> None:
        self._reader = reader
        log_format = reader.log_format
        self._may_cut = not (log_format.keeps("info") or log_format.pattern or reader.read_row)
        self._branches = Branches(reader)
        self._forms: dict[bytes, _Form] = {}
        self._cut: dict[Kind, Kind] = {}
        self._outlines_met: Counter[int] = Counter()
        self._forms_met: Counter[int] = Counter()
        self._size = 0

    @property
    def is_full(self) -> bool:
        return self._size + self._branches.size > MOST_CHARACTERS

    def recall(self, text: str, raws: list[str], first_number: int) -> list[Recalled]:
        """Each line of a block, or in place of several lines, their paragraph."""
        for counts in (self._outlines_met, self._forms_met):
            if len(counts) > MOST_COUNTED:
                counts.clear()
        numbers = range(first_number, first_number + len(raws))
        lines = self._recall(text, raws, numbers, may_cut=self._may_cut)
        if not (spans := list(_paragraphs(lines))):
            return lines
        joined = [LINE_BREAK.join(raws[start:stop]) for start, stop in spans]
        firsts = [numbers[start] for start, _ in spans]
        paragraphs = self._recall("\n".join(joined), joined, firsts, may_cut=False)
        recalled: list[Recalled] = []
        done = 0
        for (start, stop), paragraph in zip(spans, paragraphs, strict=True):
            if paragraph[0]:
                recalled += *lines[done:start], paragraph
                done = stop
        return recalled + lines[done:]

    def _recall(
        self, text: str, raws: list[str], numbers: Sequence[int], *, may_cut: bool
    ) -> list[Recalled]:
        recalled: list[Any] = []
        blurred = text.encode().translate(_ONES).split(b"\n")
        forms, append = map(self._forms.get, blurred), recalled.append
        for number, raw, form in zip(numbers, raws, forms, strict=False):
            if form and (known := form.kinds.get(form.key and form.key(raw))):
                append((known[0], number, raw, raw[known[1]], raw[known[2]], raw[known[3]]))
            else:
                append(None)
        if not (unknown := list(compress(count(), map(not_, recalled)))):
            return recalled

        block = Outlined(list(map(raws.__getitem__, unknown)))
        ends, shorts = self._ends(block, may_cut=may_cut)
        for n, raw, end, first in zip(unknown, block.lines, ends, block.firsts, strict=False):
            if not end:
                recalled[n] = None, numbers[n], raw, "", "", ""
                continue
            source = end.source if isinstance(end.source, str) else end.source(block, first)
            stamp = end.stamp if isinstance(end.stamp, str) else end.stamp(block, first)
            own = end.text if isinstance(end.text, str) else end.text(block, first)
            recalled[n] = end.kind, numbers[n], raw, source, stamp, own

        for line in self._common_forms(map(blurred.__getitem__, unknown)):
            if (end := ends[line]) and end.is_verbatim:
                self._note_form(blurred[unknown[line]], recalled[unknown[line]], end, block, line)
        for line, cut, source in self._cut_kinds(shorts) if shorts else ():
            n = unknown[line]
            recalled[n] = cut, numbers[n], raws[n], source, "", ""
        return recalled

    def _ends(self, block: Outlined, *, may_cut: bool) -> tuple[list[End | None], dict[int, str]]:
        """Where each line belongs, and the starts of the rare lines that look routine."""
        ends, shorts = list(self._branches.follow(block)), {}
        for line in compress(count(), map(not_, ends)):
            likeness = self._branches.likeness(block, line)
            times = self._outlines_met[likeness] = self._outlines_met.get(likeness, 0) + 1
            is_rare = may_cut and times < FEWEST_IF_CALM
            if is_rare and (short := without_free_text(block.lines[line], self._reader.keys)):
                shorts[line] = short
            elif times >= FEWEST_TO_STUDY:
                ends[line] = self._branches.study(block, line)
        return ends, shorts

    def _cut_kinds(self, shorts: dict[int, str]) -> Iterator[tuple[int, Kind, str]]:
        """The kind and the source of each line whose start shows that it is routine."""
        block = Outlined(list(shorts.values()))
        ends, _ = self._ends(block, may_cut=False)
        for line, end, first in zip(shorts, ends, block.firsts, strict=False):
            if end and (kind := end.kind) and kind.opens and not (kind.event or kind.may_go_on):
                if not (cut := self._cut.get(kind)):
                    cut = self._cut[kind] = Kind(kind.draft, None, is_cut=True)
                source = end.source if isinstance(end.source, str) else end.source(block, first)
                yield line, cut, source

    def _common_forms(self, forms: Iterable[bytes]) -> Iterable[int]:
        """Count the forms, and give one position of each that has come often."""
        hashes = list(map(hash, forms))
        self._forms_met.update(hashes)
        is_common = map(FEWEST_FOR_A_FORM.__le__, map(self._forms_met.__getitem__, hashes))
        return dict(compress(zip(hashes, count()), is_common)).values()

    def _note_form(
        self, blurred: bytes, recalled: Recalled, end: End, block: Outlined, line: int
    ) -> None:
        kind, _, raw, *parts = recalled
        if any(DIGIT.search(part) and raw.count(part) != 1 for part in parts):
            return
        form = self._forms.get(blurred)
        if not (form and form.real.issuperset(end.stand_in.real)):
            real = {*end.stand_in.real, *(form.real if form else ())}
            notable = self._branches.may_be_notable(block, line)
            form = self._forms[blurred] = _Form(raw, block.places(line), notable, real)
        self._size += len(raw)
        source, stamp, text = (slice(at := raw.index(part), at + len(part)) for part in parts)
        form.kinds[form.key and form.key(raw)] = kind, source, stamp, text


def _paragraphs(lines: list[Recalled]) -> Iterator[tuple[int, int]]:
    """Where a logged line is followed by lines from its source that may continue it."""
    kinds = list(map(itemgetter(0), lines))
    known = set(filter(None, kinds))
    opening = {kind for kind in known if kind.opens}
    if not opening or opening == known:
        return
    starts = [*compress(count(), map(opening.__contains__, kinds)), len(lines)]
    for start, next_start in pairwise(starts):
        if next_start - start > 1:
            following = range(start + 1, min(next_start, start + LONGEST_PARAGRAPH))
            stop = next((n for n in following if lines[n][3] != lines[start][3]), following.stop)
            if stop - start > 1:
                yield start, stop
