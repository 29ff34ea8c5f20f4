"""Give each line of a block its kind, in the quickest way that applies.

1. A line that has an earlier one's form, with other digits in the same places, is looked up.
2. The other lines are outlined together, and follow their `Branches`.
3. Of those that are still unknown, the ones that look routine are read by their start alone.

A logged line and the trace under it then go through the first two steps again, as one paragraph.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, count, pairwise
from operator import itemgetter, not_
from typing import Any

from ticketknn.logs.branches import Branches, End
from ticketknn.logs.calm import without_counters, without_free_text
from ticketknn.logs.drafts import LINE_BREAK
from ticketknn.logs.kinds import Kind, Recalled, Spell
from ticketknn.logs.layouts import LogReader
from ticketknn.logs.outlines import NOTABLE_BITS, WINDOWS_ERRORS, Outlined
from ticketknn.logs.standins import DIGIT
from ticketknn.text.regex import Regex

FEWEST_ALIKE = 2
"""An outline or a form is studied only when it comes again, since many never do."""
FEWEST_IF_CALM = 24
"""A line that is read by its start alone costs little, so its outline has to come more often."""
MOST_NEW_FORMS = 1000
"""Only so many of a block's lines are counted by form, since random ids give endless forms."""
WIDE_RECORD = 16
"""With more fields than this, it is quicker to drop a record's counters than to outline them."""
TRIAL_LINES = 5000
LEAST_KNOWN = 0.1
"""If after that many lines a smaller share has been known, looking lines up does not pay."""
LONGEST_PARAGRAPH = 400
MOST_PICKS = 64
"""How many sets of digits a form remembers as they are, which is quicker than by class."""
MOST_CHARACTERS = 10_000_000
MOST_COUNTED = 50_000
"""Beyond these, what was remembered is forgotten and learnt again."""

BEFORE_X = Regex(r"\d(?=x)", example="0x80")

_Answer = tuple[Kind | None, Spell | None]
_Columns = tuple[list[Any], list[Any]]
_UNKNOWN = None, None
_ONES = bytes.maketrans(b"0123456789", b"1" * 10)
_CLASSES = {**NOTABLE_BITS, **dict.fromkeys(WINDOWS_ERRORS, 1)}


class _Form(dict[tuple[str, ...], _Answer]):
    """Lines that are equal but for their digits, so that each part has one place in them all.

    It maps the digits that `pick` takes from a line to that line's answer.
    """

    __slots__ = ("_by_class", "_count", "_has_picks", "only", "pick", "real")

    def __init__(self, raw: str, places: list[slice], notable: list[int], real: set[int]) -> None:
        self.real = real
        """The numbers of the values that count in full. The notable ones count by their class."""
        starts = [found.start() for found in BEFORE_X.finditer(raw)]  # Outlines keep "0x80".
        in_full = [places[n] for n in real] + [slice(n, n + len("0")) for n in starts]
        by_class = [places[n] for n in notable] + [slice(n, n + len("0x80")) for n in starts]
        picked = in_full + by_class
        self.pick = itemgetter(*picked, *[slice(0)] * (2 - len(picked)))  # Two make it a tuple.
        self.only: _Answer | None = None
        """The answer for all its lines, if none of their digits counts."""
        self._count, self._has_picks = len(in_full), bool(picked)
        self._by_class: dict[object, _Answer] = {}

    def __missing__(self, digits: tuple[str, ...]) -> _Answer:
        answer = self._by_class.get(self._classes(digits), _UNKNOWN)
        if len(self) < MOST_PICKS and answer is not _UNKNOWN:
            self[digits] = answer
        return answer

    def add(self, raw: str, answer: _Answer) -> None:
        self._by_class[self._classes(self.pick(raw))] = answer
        self.only = None if self._has_picks else answer

    def _classes(self, digits: tuple[str, ...]) -> object:
        return *digits[: self._count], *map(_CLASSES.get, digits[self._count :])


class Memory:
    """The kinds of line in one log."""

    def __init__(self, reader: LogReader) -> None:
        self._reader = reader
        self._branches = Branches(reader)
        self._forms: dict[bytes, _Form] = {}
        self._cut: dict[Kind, Kind] = {}
        self._outlines_met: Counter[object] = Counter()
        self._forms_met: Counter[int] = Counter()
        self._size = self._lines = self._lines_known = 0

    @property
    def is_full(self) -> bool:
        return self._size + self._branches.size > MOST_CHARACTERS

    @property
    def pays(self) -> bool:
        return self._lines < TRIAL_LINES or self._lines_known >= LEAST_KNOWN * self._lines

    def recall(self, text: str, raws: list[str], numbers: Sequence[int]) -> Recalled:
        """Each line of a block, or in place of several lines, their paragraph."""
        for counts in (self._outlines_met, self._forms_met):
            if len(counts) > MOST_COUNTED:
                counts.clear()
        kinds, spells = self._recall_lines(text, raws)
        self._lines += len(raws)
        self._lines_known += len(raws) - kinds.count(None)
        return self._with_paragraphs(Recalled(kinds, numbers, raws, spells))

    def _recall_lines(self, text: str, raws: list[str]) -> _Columns:
        """If a block starts with a wide record, its records are looked up without counters."""
        reader = self._reader
        if raws[0].count('":') <= WIDE_RECORD or reader.log_format.pattern or reader.read_row:
            return self._recall(text, raws, may_cut=reader.drops_routine)
        shorts = [without_counters(raw, reader.keys) for raw in raws]
        kinds, spells = self._recall("\n".join(shorts), shorts, may_cut=reader.drops_routine)
        pairs = zip(spells, shorts, strict=True)
        return kinds, [spell and partial(_spell_other, spell, short) for spell, short in pairs]

    def _with_paragraphs(self, lines: Recalled) -> Recalled:
        kinds, _, raws, spells = lines
        if not (spans := list(_paragraphs(lines))):
            return lines
        joined = [LINE_BREAK.join(raws[start:stop]) for start, stop in spans]
        is_left = [True] * len(raws)
        paragraphs = zip(spans, joined, *self._recall("\n".join(joined), joined), strict=True)
        for (start, stop), paragraph, kind, spell in paragraphs:
            if kind:
                kinds[start], raws[start], spells[start] = kind, paragraph, spell
                is_left[start + 1 : stop] = [False] * (stop - start - 1)
        return Recalled._make(list(compress(column, is_left)) for column in lines)

    def _recall(self, text: str, raws: list[str], *, may_cut: bool = False) -> _Columns:
        """The kind and the `Spell` of each line."""
        blurred = text.encode().translate(_ONES).split(b"\n")
        known = [
            _UNKNOWN if form is None else form.only or form[form.pick(raw)]
            for raw, form in zip(raws, map(self._forms.get, blurred), strict=False)
        ]
        kinds, spells = list(map(itemgetter(0), known)), list(map(itemgetter(1), known))
        if None not in spells:
            return kinds, spells
        unknown = list(compress(count(), map(not_, spells)))
        block = Outlined(list(map(raws.__getitem__, unknown)))
        ends, shorts = self._ends(block, may_cut=may_cut)
        for n, end, first in zip(unknown, ends, block.firsts, strict=False):
            if end:
                kinds[n] = end.kind
                spells[n] = partial(end.spell, block, first) if end.varies else end.spell_any
        for line in self._common_forms(map(blurred.__getitem__, unknown[:MOST_NEW_FORMS])):
            if (end := ends[line]) and end.is_verbatim:
                self._note_form(blurred[unknown[line]], end, block, line)
        for line, cut, spell in self._cut_kinds(shorts) if shorts else ():
            kinds[unknown[line]], spells[unknown[line]] = cut, spell
        return kinds, spells

    def _ends(self, block: Outlined, *, may_cut: bool) -> tuple[list[End | None], dict[int, str]]:
        """Where each line belongs, and the starts of the rare lines that look routine."""
        ends, shorts = [], {}
        for line, end in enumerate(self._branches.follow(block)):
            ends.append(end)
            if end:
                continue
            likeness = self._branches.likeness(block, line)
            is_rare = may_cut and self._meet((likeness, "calm")) < FEWEST_IF_CALM
            if is_rare and (short := without_free_text(block.lines[line], self._reader.keys)):
                shorts[line] = short
            elif (may_cut and not is_rare) or self._meet(likeness) >= FEWEST_ALIKE:
                ends[line] = self._branches.study(block, line)
        return ends, shorts

    def _meet(self, likeness: object) -> int:
        """Count a line, and return how many like it there have been."""
        times = self._outlines_met[likeness] = self._outlines_met.get(likeness, 0) + 1
        return times

    def _cut_kinds(self, shorts: dict[int, str]) -> Iterator[tuple[int, Kind, Spell]]:
        """The kind of each line whose start shows that it is routine."""
        block = Outlined(list(shorts.values()))
        ends, _ = self._ends(block, may_cut=False)
        for line, end, first in zip(shorts, ends, block.firsts, strict=False):
            if end and (kind := end.kind) and kind.opens and not (kind.event or kind.may_go_on):
                if not (cut := self._cut.get(kind)):
                    cut = self._cut[kind] = Kind(kind.draft, None, is_cut=True)
                yield line, cut, partial(end.spell, block, first)

    def _common_forms(self, forms: Iterable[bytes]) -> Iterable[int]:
        """Count the forms, and give one position of each that has come often."""
        hashes = list(map(hash, forms))
        self._forms_met.update(hashes)
        is_common = map(FEWEST_ALIKE.__le__, map(self._forms_met.__getitem__, hashes))
        return dict(compress(zip(hashes, count()), is_common)).values()

    def _note_form(self, blurred: bytes, end: End, block: Outlined, line: int) -> None:
        raw = block.lines[line]
        parts = end.spell(block, block.firsts[line], raw)
        if any(DIGIT.search(part) and raw.count(part) != 1 for part in parts):
            return
        form = self._forms.get(blurred)
        if form is None or not form.real.issuperset(end.stand_in.real):
            real = {*end.stand_in.real, *(() if form is None else form.real)}
            notable = [x for x in self._branches.may_be_notable(block, line) if x not in real]
            form = self._forms[blurred] = _Form(raw, block.places(line), notable, real)
        self._size += len(raw)
        places = (slice(at := raw.index(part), at + len(part)) for part in parts)
        form.add(raw, (end.kind, itemgetter(*places)))


def _spell_other(spell: Spell, short: str, _raw: str) -> tuple[str, str, str]:
    """Spell a line's parts from the shorter line that was looked up in its place."""
    return spell(short)


def _paragraphs(lines: Recalled) -> Iterator[tuple[int, int]]:
    """Where a logged line is followed by lines from its source that may continue it."""
    kinds, known = lines.kinds, set(lines.kinds) - {None}
    opening = {kind for kind in known if kind.opens}
    if not opening or opening == known:
        return

    def source(n: int) -> str:
        return lines.spells[n](lines.raws[n])[0] if kinds[n] and kinds[n].has_source else ""

    has_sources = any(kind.has_source for kind in known)
    starts = [*compress(count(), map(opening.__contains__, kinds)), len(kinds)]
    for start, next_start in pairwise(starts):
        if next_start - start > 1:
            stop = min(next_start, start + LONGEST_PARAGRAPH)
            if has_sources:
                stop = next((n for n in range(start + 1, stop) if source(n) != source(start)), stop)
            if stop - start > 1:
                yield start, stop
