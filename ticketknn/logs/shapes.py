"""Many regular expressions, learnt one by one from a log's own lines and tried all at once."""

import re
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Shapes(Generic[T]):
    """Shapes that share their first pieces share the work of matching them.

    A piece of a shape may be a group in plain parentheses.
    """

    def __init__(self, capacity: int) -> None:
        self._tree: dict[str, Any] = {}
        self._room = capacity
        self.size = 0

    @property
    def is_full(self) -> bool:
        return self.size >= self._room

    def add(self, pieces: Sequence[str], value: T) -> None:
        node = self._tree
        for piece in filter(None, pieces):
            node = node.setdefault(piece, {})
        self.size += "" not in node
        node[""] = value

    def source(self) -> str:
        """An expression without groups that matches any of the shapes."""
        return _branches(self._tree, None, ())

    def compile(self) -> tuple[re.Pattern[str], dict[int, tuple[T, tuple[int, ...]]]]:
        """An expression, and for each `lastindex` of it, the value and its groups' numbers."""
        groups: list[Any] = [None]
        regex = re.compile(_branches(self._tree, groups, ()), re.ASCII)
        return regex, {index: shape for index, shape in enumerate(groups) if shape}


def _branches(node: dict[str, Any], groups: list[Any] | None, before: tuple[int, ...]) -> str:
    branches = []
    for piece, child in node.items():
        branch, opened = "", before
        while piece:
            if piece.startswith("(") and not piece.startswith("(?") and groups is not None:
                opened += (len(groups),)
                groups.append(None)
            branch += piece
            if len(child) > 1:
                branch += _branches(child, groups, opened)
                break
            ((piece, child),) = child.items()
        else:
            if groups is not None:
                groups.append((child, opened))
                branch += "()"
        branches.append(branch)
    return f"(?:{'|'.join(branches)})" if branches else "(?!)"


def any_digits(text: str) -> str:
    """An expression for `text` with any numbers in place of its own."""
    return re.sub(r"[0-9]+", r"\\d++", re.escape(text))
