"""A regular expression that carries an example, and is compiled when it is first used."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeAlias

Match: TypeAlias = re.Match[str]


class Regex:
    """Compiling all of ours would take longer than a whole query, which needs only a few.

    The methods are the compiled expression's own, so a call costs nothing extra.
    """

    def __init__(self, source: str, *, example: str) -> None:
        self.source = source
        self.example = example

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.source, re.ASCII)  # so that a word ends where Chinese begins

    @cached_property
    def match(self) -> Callable[..., Match | None]:
        return self.compiled.match

    @cached_property
    def fullmatch(self) -> Callable[..., Match | None]:
        return self.compiled.fullmatch

    @cached_property
    def search(self) -> Callable[..., Match | None]:
        return self.compiled.search

    @cached_property
    def finditer(self) -> Callable[..., Iterator[Match]]:
        return self.compiled.finditer

    @cached_property
    def sub(self) -> Callable[[str | Callable[[Match], str], str], str]:
        return self.compiled.sub
