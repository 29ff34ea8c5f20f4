"""Prints docs/commands.md. `make reference` writes it, and a test checks it."""

import click

from ticketknn.cli import COMMANDS, cli


def reference():
    top = click.Context(cli, info_name="ticketknn", terminal_width=100, **cli.context_settings)
    pages = ["# Commands\n\nThis page is each command's `--help`.", f"```\n{top.get_help()}\n```"]
    for name in COMMANDS:
        text = click.Context(cli.get_command(top, name), top, name).get_help()
        pages.append(f"## {name}\n\n```\n{text}\n```")
    return "\n\n".join(pages) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
