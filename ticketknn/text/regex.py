"""A regular expression that carries an example, and is compiled when it is first used."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeAlias

from ticketknn.text.sieve import Sieve

Match: TypeAlias = re.Match[str]

_RANGE_BEYOND_ASCII = r"([^\x00-\x7f])-[^\x00-\x7f]"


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
        return self._method("match")

    @cached_property
    def fullmatch(self) -> Callable[..., Match | None]:
        return self._method("fullmatch")

    @cached_property
    def search(self) -> Callable[..., Match | None]:
        return self._method("search")

    @cached_property
    def finditer(self) -> Callable[..., Iterator[Match]]:
        return self._method("finditer")

    @cached_property
    def findall(self) -> Callable[..., list[Any]]:
        return self._method("findall")

    @cached_property
    def split(self) -> Callable[..., list[str]]:
        return self._method("split")

    @cached_property
    def sub(self) -> Callable[[str | Callable[[Match], str], str], str]:
        return self.compiled.sub

    @cached_property
    def may_match(self) -> Callable[[str], object]:
        """False of most texts that hold no match, in far less time than a search or a compile."""
        return Sieve([(self.source, True)])

    def _method(self, name: str) -> Callable[..., Any]:
        """Return a method of the compiled expression.

        `re` compiles a range one character at a time, which takes milliseconds for Chinese. Such
        ranges cannot match ASCII, so they are left out until a text needs them.
        """
        narrow = re.sub(_RANGE_BEYOND_ASCII, r"\1", self.source)
        on_ascii: Callable[..., Any] = getattr(re.compile(narrow, re.ASCII), name)
        if narrow == self.source:
            return on_ascii
        return lambda text, *bounds: (
            on_ascii(text, *bounds)
            if text.isascii()
            else getattr(self.compiled, name)(text, *bounds)
        )
