"""The options of every command that reads a log."""

from collections.abc import Callable
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ticketknn.logs import LogFormat

GetLogFormat = Callable[[], "LogFormat"]

LEVEL_NAMES = ("all", "debug", "info", "warn", "error", "fatal")

_OPTIONS = (
    click.option(
        "--level",
        default="warn",
        show_default=True,
        metavar="LEVEL",
        shell_complete=click.Choice(LEVEL_NAMES).shell_complete,
        help="The mildest events to keep: all, debug, info, warn, error or fatal.",
    ),
    click.option(
        "--field",
        "fields",
        multiple=True,
        metavar="PART=KEY",
        help="The key of a JSON, logfmt or CSV log that holds its time, level, service, status, "
        "message, error or stack, such as service=app.name. Repeatable.",
    ),
    click.option(
        "--pattern",
        metavar="REGEX",
        help="Read lines by these named groups: time, level, service, status, message.",
    ),
    click.option(
        "--save-format",
        is_flag=True,
        help="Make this --field and --pattern the default, in place of any saved before.",
    ),
)


def log_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and hand the command one argument for them all: `log_format`.

    It is a function, so that a command that reads no log need not load the log reader.
    """

    @wraps(command)
    def with_log_format(
        *args: Any,
        level: str,
        fields: tuple[str, ...],
        pattern: str | None,
        save_format: bool,
        **kwargs: Any,
    ) -> Any:
        log_format = partial(_log_format, level, dict(map(_split, fields)), pattern)
        if save_format:
            log_format(save=True)
        return command(*args, log_format=log_format, **kwargs)

    decorated: Callable[..., Any] = with_log_format
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _split(field: str) -> tuple[str, str]:
    part, _, key = field.partition("=")
    if not key:
        raise click.BadParameter("write it as PART=KEY: service=app.name", param_hint="--field")
    return part.strip().lower(), key.strip()


def _log_format(
    level: str, fields: dict[str, str], pattern: str | None, *, save: bool = False
) -> "LogFormat":
    from ticketknn.config import load_log_format, save_log_format
    from ticketknn.logs import LogFormat
    from ticketknn.text.levels import LEVEL_WORDS

    saved_fields, saved_pattern = ({}, None) if save else load_log_format()
    log_format = LogFormat(
        LEVEL_WORDS.get(level.lower(), level.lower()),
        saved_fields | fields,
        saved_pattern if pattern is None else pattern,
    )
    if save:
        click.echo(f"Saved the log format in {save_log_format(fields, pattern)}", err=True)
    return log_format
