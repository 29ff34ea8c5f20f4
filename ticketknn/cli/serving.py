"""Serve a history: `serve` for HTTP and alerts, and `mcp` for AI assistants."""

import os
from contextlib import nullcontext
from importlib.util import find_spec

import click

from ticketknn.cli.options import db_option, demo_option, open_history
from ticketknn.errors import MissingExtraError

writes_option = click.option(
    "--allow-writes", is_flag=True, help="Let clients record fixes and corrections."
)


@click.command("serve")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Any but loopback needs TICKETKNN_TOKEN.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8377,
    show_default=True,
    help="With 0, a free one is chosen.",
)
@click.option(
    "--sync-every",
    type=click.IntRange(1, 100_000),
    metavar="MINUTES",
    help="Also run `sync`, at the start and then at this interval.",
)
@writes_option
@demo_option
@db_option
def serve_command(
    host: str, port: int, sync_every: int | None, allow_writes: bool, demo: bool, db: str | None
) -> None:
    """Answer queries over HTTP, and alerts in chat. Needs the serve extra.

    If TICKETKNN_TOKEN is set, requests must send it as a bearer token. The answers to alerts go
    to the Slack-compatible webhook in TICKETKNN_CHAT_WEBHOOK.

    \b
    Example:
      ticketknn serve --demo
    """
    _require("serve", "fastapi", "uvicorn")
    _refuse_writes_to_demo(allow_writes, demo)

    from ticketknn.server.alerting import Responder
    from ticketknn.server.app import make_app
    from ticketknn.server.chat import Chat
    from ticketknn.server.journal import log_to_stderr
    from ticketknn.server.listening import Address, listen, warm_up
    from ticketknn.server.refreshing import syncing_every

    token, webhook = _setting("TICKETKNN_TOKEN"), _setting("TICKETKNN_CHAT_WEBHOOK")
    address = Address.choose(host, port, token)
    chat = Chat(webhook) if webhook else None
    log_to_stderr()
    with open_history(db, demo=demo) as history:
        warm_up(history)
        app = make_app(
            history,
            hosts=address.hosts,
            token=token,
            allow_writes=allow_writes,
            responder=Responder(history, chat) if chat else None,
        )
        with syncing_every(60 * sync_every, history) if sync_every else nullcontext():
            listen(app, address)


@click.command("mcp")
@writes_option
@demo_option
@db_option
def mcp_command(allow_writes: bool, demo: bool, db: str | None) -> None:
    """Give an AI assistant tools that search the history. Needs the mcp extra.

    The assistant starts this command itself, and speaks the Model Context Protocol with it over
    standard input and output.

    \b
    Example:
      claude mcp add ticketknn -- ticketknn mcp
    """
    _require("mcp", "mcp")
    _refuse_writes_to_demo(allow_writes, demo)

    from ticketknn.server.tools import make_server

    with open_history(db, demo=demo) as history:
        make_server(history, allow_writes=allow_writes).run("stdio")


def _require(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise MissingExtraError(f"ticketknn {extra}", extra)


def _refuse_writes_to_demo(allow_writes: bool, demo: bool) -> None:
    if allow_writes and demo:
        raise click.UsageError("The demo history cannot be written to. Leave out --allow-writes.")


def _setting(name: str) -> str | None:
    """Read a variable and strip it, as a secret that was mounted from a file ends in a newline."""
    return os.environ.get(name, "").strip() or None
