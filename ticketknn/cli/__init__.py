"""The command line. A command's module is imported only when that command is used."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from itertools import pairwise
from typing import Any, NoReturn

import click

from ticketknn.errors import TicketknnError

GROUPS = {
    "When you are paged": {"similar": "similar", "show": "browsing", "parse": "parse"},
    "After an incident": {
        "add": "adding",
        "resolve": "recording",
        "right": "correcting",
        "wrong": "correcting",
        "link": "recording",
        "unlink": "recording",
    },
    "For the on-call review": {
        "recurring": "recurring",
        "list": "browsing",
        "corrections": "correcting",
    },
    "Keeping the history": {
        "import": "importing",
        "sync": "syncing",
        "export": "backup",
        "remove": "recording",
        "info": "browsing",
        "reindex": "importing",
    },
    "For other programs": {"serve": "serving", "mcp": "serving"},
    "Measuring and tuning": {"learn": "learn", "evaluate": "evaluate", "experiment": "experiment"},
}
"""The commands by job, each with the module that defines it as `<command>_command`."""
COMMANDS = {name: module for group in GROUPS.values() for name, module in group.items()}

EXIT_NO_MATCH = 1
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"{__name__}.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        longest = max(map(len, COMMANDS))
        for job, names in GROUPS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            room = formatter.width - longest - 6
            with formatter.section(job):
                formatter.write_dl(
                    [(f"{c.name:{longest}}", c.get_short_help_str(room)) for c in commands]
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """No option has a space in its name, so "-bash: jq: command not found" is text."""
        command = self.get_command(ctx, next((arg for arg in args if arg in COMMANDS), "")) or self
        options = (p for p in command.params if isinstance(p, click.Option) and not p.is_flag)
        takes_value = {name for option in options for name in option.opts}
        marked = [
            f" {arg}" if _is_text(arg) and before not in takes_value else arg
            for before, arg in pairwise(["", *args])
        ]
        return super().parse_args(ctx, marked)

    def invoke(self, ctx: click.Context) -> Any:
        """The one error handler. Arguments and files may hold secrets, so messages are redacted."""
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except KeyboardInterrupt:
            _fail("interrupted", EXIT_INTERRUPTED)
        except click.UsageError as error:
            raise click.UsageError(_safe(error.format_message()), error.ctx) from None
        except (TicketknnError, OSError) as error:
            _fail(str(error), EXIT_ERROR)
        except click.exceptions.Exit:
            raise
        except Exception:  # Python's own exit status would read as "nothing similar"
            import traceback

            _fail(f"this is a bug; please report it.\n{traceback.format_exc()}", EXIT_ERROR)


def _is_text(argument: str) -> bool:
    return argument.startswith("-") and " " in argument.partition("=")[0]


def _safe(message: str) -> str:
    from ticketknn.text.scrubbing import scrub_text

    return scrub_text(message)


def _fail(message: str, status: int) -> NoReturn:
    from ticketknn.cli.options import warn

    warn(f"ticketknn: {message}")
    raise click.exceptions.Exit(status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ticketknn")
@click.option(
    "--db", metavar="PATH_OR_URL", help="The history to use. It may also follow the command."
)
@click.pass_context
def cli(ctx: click.Context, db: str | None) -> None:
    """Has this error happened before, and what fixed it?

    Exits with 0 if something matched or the work was done, 1 if nothing matched, and 2 on an error.

    \b
    Example:
      ticketknn similar --demo "checkout 500 Connection is not available"
    """
    ctx.default_map = {name: {"db": db} for name in COMMANDS} if db else None
    if os.environ.get("NO_COLOR"):
        ctx.color = False


def main() -> NoReturn:
    # Our matrices are small, and starting BLAS's threads costs more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe gets UTF-8, as JSON must be. A terminal gets what it can show.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    # Nearly all that a query allocates is modules, so collecting it finds no garbage.
    gc.set_threshold(200_000)
    status = EXIT_ERROR
    # Exit handlers run in reverse order, so this one follows those that libraries register.
    atexit.register(lambda: _end(status))
    try:
        # On Windows, click would otherwise expand * and %VAR% in a query.
        cli.main(prog_name="ticketknn", windows_expand_args=False)
    except SystemExit as ending:
        status = int(ending.code or 0)
        raise


def _end(status: int) -> NoReturn:
    """End the process without taking its modules apart, which costs a twentieth of a query."""
    for stream in (sys.stdout, sys.stderr):
        if not stream.closed:
            stream.flush()
    os._exit(status)
