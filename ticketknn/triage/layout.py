"""Fitting text to a terminal, where a Chinese character takes two columns."""

import re
import shutil
from collections.abc import Iterator, Sequence

LEAST_WIDTH = 60
NOT_NARROW = re.compile("[^ -\u02ff–—‘’“”•…→▁-█]")  # 连
"""Text without these has one column for each character, and is spared the import of wcwidth."""
BREAK = re.compile(r"\n[^\S\n]*+(?=\n|[-*•] |\d{1,2}[.)、])")  # "\n- check the disk"
"""The start of a paragraph, or of an item of a list."""
LAST_CLAUSE = re.compile(r"(?:: |：)[^\W\d][^:：]*+$")  # ": no route to host"


def one_line(text: str) -> str:
    return " ".join(text.split())


def screen_size() -> tuple[int, int]:
    """The terminal's columns and lines."""
    columns, lines = shutil.get_terminal_size((120, 30))
    return max(columns, LEAST_WIDTH), lines


def width(text: str) -> int:
    if not NOT_NARROW.search(text):
        return len(text)
    from wcwidth import wcswidth

    columns: int = wcswidth(text)
    return columns if columns >= 0 else len(text)


def clip(text: str, columns: int) -> str:
    """The text on one line, cut to fit."""
    return cut(one_line(text[: 8 * columns]), columns)


def clip_error(text: str, columns: int) -> str:
    """Like `clip`, but keep the error's last clause if it is short, as the cause stands there."""
    clipped, cause = clip(text, columns), LAST_CLAUSE.search(one_line(text[-columns:]))
    if not (cause and clipped.endswith("…") and width(cause[0]) <= columns // 2):
        return clipped
    return clip(text.rpartition(cause[0][0])[0], columns - width(cause[0])) + cause[0]


def cut(text: str, columns: int) -> str:
    """A line that is cut to fit, with its spaces as they are."""
    if width(text) <= columns:
        return text
    text = text[: max(columns - 1, 0)]
    while text and width(text) >= columns:
        text = text[:-1]
    return text + "…"


def pad(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def wrap(text: str, columns: int, most_lines: int) -> list[str]:
    """Fill lines with a text. Each paragraph, and each item of a list, starts a line."""
    parts = map(one_line, BREAK.split(text[: 4 * columns * most_lines]))
    lines = [line for part in parts if part for line in _fill(part, columns)]
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [clip(f"{lines[most_lines - 1]} …", columns)]
    return lines


def wrap_steps(text: str, columns: int, most_lines: int) -> list[str]:
    """Like `wrap`, but keep every line break if there is room, so that commands stay apart."""
    steps = [step for step in text.splitlines() if step.strip()][: most_lines + 1]
    lines = [line for step in steps for line in wrap(step, columns, most_lines)]
    return lines if len(lines) <= most_lines else wrap(text, columns, most_lines)


def _fill(paragraph: str, columns: int) -> list[str]:
    if width(paragraph) <= columns:
        return [paragraph]
    if NOT_NARROW.search(paragraph):
        import wcwidth

        return list(wcwidth.wrap(paragraph, columns, break_on_hyphens=False))
    import textwrap

    return textwrap.wrap(paragraph, columns, break_on_hyphens=False)


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (pad(cell, columns) for cell, columns in zip(row, widths, strict=True) if columns)
        yield "  ".join(cells).rstrip()
