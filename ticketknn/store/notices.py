"""Tell the user about long work, and about what a history does of its own accord."""

import os
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm


def tell(message: str) -> None:
    """Log a warning, which Python prints on standard error unless logging is configured."""
    import logging

    logging.getLogger("ticketknn").warning(fitted(message))


def fitted(message: str) -> str:
    """Wrap a message to the width of standard error, if that is a terminal.

    An indented line is a command or a trace, and is left whole so that it can be copied.
    """
    if not (sys.stderr.isatty() and (columns := os.get_terminal_size(sys.stderr.fileno()).columns)):
        return message
    from wcwidth import wrap

    def lines(line: str) -> list[str]:
        if not line[:1].strip():
            return [line]
        wrapped: list[str] = wrap(line, columns, break_long_words=False, break_on_hyphens=False)
        return wrapped

    return "\n".join(part for line in message.split("\n") for part in lines(line))


def progress_bar(total: int | None = None, doing: str | None = None) -> "tqdm[Any]":
    """Return a bar that appears after two seconds. In a pipe or a log it is seldom redrawn."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(
        desc=doing, total=total, unit=" tickets", delay=2, mininterval=interval, leave=False
    )
