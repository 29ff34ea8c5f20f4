"""The command line. A command's module is imported only when that command is used."""

import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from ticketknn.errors import TicketknnError

COMMANDS = {
    "parse": "parse",
}
"""Each command, and the module of this package that defines it as `<command>_command`."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"{__name__}.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except (TicketknnError, OSError) as error:
            click.echo(f"ticketknn: {error}", err=True)
            ctx.exit(2)


@click.group(cls=Commands)
def cli() -> None:
    """Has this error happened before, and what fixed it?"""


def main() -> NoReturn:
    cli.main(prog_name="ticketknn")
