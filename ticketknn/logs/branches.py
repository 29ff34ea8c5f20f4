"""Sort the lines of one outline into kinds, by reading a stand-in for each.

The lines are parted by their notable numbers, and by every value that the reader's answer shows,
such as a status or an exit code. An answer thus never holds a digit that was made up. Other values
count only by their length: a line is of a known kind once each of its lengths has been tried in its
place, and has given that kind. So the readings grow with the sum of the lengths, not their product.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from ticketknn.logs.kinds import Kind, Spell
from ticketknn.logs.layouts import LogReader
from ticketknn.logs.outlines import (
    CODE_BITS,
    DECISIVE,
    FAILED_STATUS,
    LENGTH,
    LETTERS,
    LONGEST_NUMBER,
    NOTABLE_BY_LENGTH,
    NUMBER,
    Outlined,
)
from ticketknn.logs.standins import DISTINCT_MARKS, StandIn, make_up
from ticketknn.logs.trials import (
    gist_of,
    ignored_values,
    read_kind,
    routine_values,
    telling_values,
)
from ticketknn.logs.variables import COUNTLESS, LONG_CODE, learn_variables

LONGEST_OUTLINE = 20_000
BRANCH_SIZE = 500
"""What a branch counts as beside its text, so that many short lines also fill the memory."""
ALL_BITS = (1 << CODE_BITS) - 1


class Branch:
    """Lines that are alike so far."""

    def __init__(self, stand_in: StandIn, kind: Kind | None, untried: int) -> None:
        self.stand_in = stand_in
        self.kind = kind
        """What the stand-in was read as."""
        self.untried = untried
        """The lengths that none of its lines has had yet."""


class End(Branch):
    """Lines of one kind. If that is None, they have to be read one by one."""

    def __init__(self, stand_in: StandIn, kind: Kind | None, untried: int) -> None:
        super().__init__(stand_in, kind, untried)
        head, event = kind and kind.draft.head, kind and kind.event
        parts = (head and head.source, head and event and head.stamp, event and event.text)
        source, stamp, text = (stand_in.spelling(part or "") for part in parts)
        if source is None or stamp is None:
            self.kind = None
        self._spellings = source or "", stamp or "", text or ""
        """The text is empty if each line has to be read for its own."""
        self.varies = any(map(callable, self._spellings))
        self.spell_any: Spell = partial(self.spell, None, 0)
        """This serves for all its lines, unless their parts vary."""
        self.is_verbatim = all((part or "") in stand_in.text for part in parts)
        """Whether each of the three stands in the line in one piece."""

    def spell(self, block: Any, first: int, _raw: str) -> tuple[str, str, str]:
        """The source, stamp and text of the line of a block that has this first value."""
        source, stamp, text = self._spellings
        return (
            source if isinstance(source, str) else source(block, first),
            stamp if isinstance(stamp, str) else stamp(block, first),
            text if isinstance(text, str) else text(block, first),
        )


class Fork(Branch):
    """Lines that are parted further by the bits of their codes that `mask` selects."""

    def __init__(
        self, stand_in: StandIn, kind: Kind | None, untried: int, mask: int, telling: list[int]
    ) -> None:
        super().__init__(stand_in, kind, untried)
        self.mask = mask
        self.telling = {number: stand_in.values[number] for number in telling}
        self.branches: dict[int, list[Fork | End]] = {}

    def joined(self) -> End | None:
        """One end for all its lines, once they have had so many long codes that all are one row."""
        if len(self.branches) != COUNTLESS or not (self.kind and self.kind.event):
            return None
        kinds = [x.kind for xs in self.branches.values() for x in xs if isinstance(x, End)]
        patterns = {kind.event.pattern for kind in kinds if kind and kind.event}
        if len(patterns) != COUNTLESS or not LONG_CODE.fullmatch(" ".join(self.telling.values())):
            return None
        row, *others = set(learn_variables(patterns).values())
        kind = Kind(self.kind.draft, self.kind.event._replace(pattern=row))
        return None if others else End(self.stand_in, kind, self.untried)


class Root(Fork):
    """All the lines of one outline."""

    def __init__(self, outline: str, values: list[str], reader: LogReader) -> None:
        line, ones = StandIn(outline, values), StandIn(outline, ["1"] * len(values))
        counting = set(range(len(values))) - ignored_values(line, reader)
        mask = _in_codes(LETTERS, counting)
        for bits, place in DECISIVE:
            numbers = ones.made_up(found.span() for found in place.finditer(outline))
            mask |= _in_codes(bits, counting.intersection(numbers))
        routine = routine_values(line, reader)
        mask &= ~_in_codes(ALL_BITS ^ FAILED_STATUS.bit, routine)
        super().__init__(ones, None, _in_codes(LENGTH, counting - routine), mask, [])
        self.marks = DISTINCT_MARKS
        self.ends: dict[object, End] = {}
        """By their gist, so that lines which are parted needlessly meet again."""


class Branches:
    def __init__(self, reader: LogReader) -> None:
        self.size = 0
        """A measure of how much is held, in characters."""
        self._reader = reader
        self._roots: dict[str, Root] = {}

    def follow(self, block: Outlined) -> Iterator[End | None]:
        """Where each line belongs, or None if no line like it has been studied."""
        codes, firsts, as_integer = block.codes, block.firsts, int.from_bytes
        roots = map(self._roots.get, block.outlines)
        branch: Any
        for branch, first, stop in zip(roots, firsts, firsts[1:], strict=False):
            code = as_integer(codes[8 * first : 8 * stop], "little")
            while branch and type(branch) is not End:
                siblings, branch = branch.branches.get(code & branch.mask, ()), None
                for sibling in siblings:
                    if not code & sibling.untried:
                        branch = sibling
                        break
            yield branch

    def likeness(self, block: Outlined, line: int) -> int:
        """A number that lines share if studying one of them is likely to help with the others."""
        root = self._roots.get(block.outlines[line])
        return hash((block.outlines[line], block.code(line) & root.mask if root else 0))

    def may_be_notable(self, block: Outlined, line: int) -> list[int]:
        """The values of a studied line whose place and length are those of a notable number."""
        mask = self._roots[block.outlines[line]].mask
        return [
            number
            for number, value in enumerate(block.values(line))
            if mask >> number * CODE_BITS & NOTABLE_BY_LENGTH.get(len(value), 0)
        ]

    def study(self, block: Outlined, line: int) -> End | None:
        """Follow a line down its branches, and read a stand-in wherever none fits it yet."""
        outline, code = block.outlines[line], block.code(line)
        if len(outline) > LONGEST_OUTLINE:
            return None
        if not (root := self._roots.get(outline)):
            root = self._roots[outline] = Root(outline, block.values(line), self._reader)
        branch: Fork | End = root
        while isinstance(fork := branch, Fork):
            siblings = fork.branches.setdefault(code & fork.mask, [])
            branch = next((x for x in siblings if not code & x.untried), None) or self._try(
                block, line, fork, siblings
            )
            branch.untried &= ~code
            if branch not in siblings:
                siblings.append(branch)
                self.size += len(outline) + BRANCH_SIZE
            if isinstance(branch, Fork) and (joined := branch.joined()):
                siblings[siblings.index(branch)] = joined
                return joined
        return fork

    def _try(
        self, block: Outlined, line: int, parent: Fork, siblings: list[Fork | End]
    ) -> Fork | End:
        """The branch whose lines are read as this line's stand-in is, which may be a new one."""
        outline, root = block.outlines[line], self._roots[block.outlines[line]]
        real = frozenset(parent.stand_in.real).union(parent.telling)
        values = make_up(block.values(line), block.code(line), real, root.mask, root.marks)
        stand_in = StandIn(outline, values, real)
        kind = read_kind(stand_in.text, self._reader)
        if telling := telling_values(stand_in, kind, self._reader):
            if all(values[n].isdecimal() and len(values[n]) <= LONGEST_NUMBER for n in telling):
                mask = _in_codes(NUMBER | LENGTH, telling)
                fork = Fork(stand_in, kind, root.untried, mask, telling)
                forks = (x for x in siblings if isinstance(x, Fork))
                return next((x for x in forks if x.telling == fork.telling), fork)
            kind = None
        gist = kind and gist_of(kind)
        key = gist, *((number, values[number]) for number in sorted(real))
        if key not in root.ends:
            own = kind and read_kind(block.lines[line], self._reader)
            is_true = gist == (own and gist_of(own))
            if not is_true and root.marks == DISTINCT_MARKS:
                root.marks = "1"  # The reader leaves out repeats, so equal values must stay equal.
                return self._try(block, line, parent, siblings)
            root.ends[key] = End(stand_in, kind if is_true else None, root.untried)
        return root.ends[key]


def _in_codes(field: int, numbers: Iterable[int]) -> int:
    """A mask for one field in the codes of some of a line's values."""
    return sum(field << number * CODE_BITS for number in numbers)
