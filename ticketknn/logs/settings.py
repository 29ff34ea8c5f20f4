"""What a user can say about how a log is read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ticketknn.errors import InputError
from ticketknn.text.formats import line_from_groups, read_format
from ticketknn.text.levels import LEVELS, Level, severity
from ticketknn.text.line import Line
from ticketknn.text.reader import read_line, unwrap
from ticketknn.text.regex import Regex
from ticketknn.text.structured import FIELDS

GROUPS = ("time", "level", "service", "status", "message")
ANY_DIGITS = Regex(r"0-9|\{\d*+,?\d*+\}", example="[0-9]{1,3}")
"""Where an expression has digits of its own without looking for them."""


@dataclass(frozen=True)
class LogFormat:
    """The defaults keep warnings and worse, and read every usual format."""

    level: str = "warn"
    """The mildest level that is kept, or "all"."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The key of a structured record that holds a part, such as `{"service": "app.name"}`."""
    pattern: str | None = None
    """A regular expression with named groups. Lines that it does not match are read as usual."""

    def __post_init__(self) -> None:
        if self.level not in (*LEVELS, "all"):
            raise InputError(f"{self.level!r} is not a level. Use all, {', '.join(LEVELS)}.")
        if unknown := sorted(self.fields.keys() - FIELDS):
            raise InputError(f"{unknown[0]!r} is not a field of a log. Use {', '.join(FIELDS)}.")
        groups = set(self._regex.groupindex) if self._regex else set(GROUPS)
        if not groups or groups.difference(GROUPS):
            raise InputError(
                f"The pattern needs named groups, as in (?P<message>.*): {', '.join(GROUPS)}."
            )

    @cached_property
    def _regex(self) -> re.Pattern[str] | None:
        try:
            return re.compile(self.pattern) if self.pattern else None
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(f"The pattern is not a regular expression: {error}.") from None

    @cached_property
    def looks_at_digits(self) -> bool:
        """Whether the pattern tells one digit from another."""
        return any(map(str.isdigit, ANY_DIGITS.sub("", self.pattern or "")))

    def keeps(self, level: Level | None) -> bool:
        return self.level == "all" or severity(level or "info") >= LEVELS.index(self.level)

    def read(self, raw: str, fields: Mapping[str, str]) -> Line:
        """Read one cleaned line, by the pattern if there is one."""
        if self._regex:
            prefix = read_format(raw)
            if prefix and not prefix.headed and (match := self._regex.search(prefix.message)):
                inner = line_from_groups(match)
                prefix = prefix._replace(service=inner.service or prefix.service)
                return unwrap(prefix.around(inner), fields)
            if match := self._regex.search(raw):
                return unwrap(line_from_groups(match), fields)
        return read_line(raw, fields)
