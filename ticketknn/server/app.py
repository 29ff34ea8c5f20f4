"""Put the HTTP API together with its guards, its error replies and its background work."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from starlette.middleware.trustedhost import TrustedHostMiddleware

from ticketknn.errors import InputError, TicketknnError
from ticketknn.history import History
from ticketknn.server.alerting import Responder
from ticketknn.server.api import router
from ticketknn.server.gate import HEALTH_PATH, Gate
from ticketknn.server.journal import log
from ticketknn.text.scrubbing import scrub_text

MOST_BODY_BYTES = 8 * 2**20
LAST_POSTS_SECONDS = 5
"""How long a server that is told to stop goes on posting the answers that are waiting."""


def make_app(
    history: History,
    *,
    hosts: Sequence[str],
    token: str | None = None,
    allow_writes: bool = False,
    responder: Responder | None = None,
) -> FastAPI:
    """`hosts` are the names that a request's Host header may hold. "*" stands for any."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        if responder:
            await asyncio.to_thread(responder.close, LAST_POSTS_SECONDS)

    app = FastAPI(
        title="ticketknn",
        summary="Has this error happened before, and what fixed it?",
        version=version("ticketknn"),
        lifespan=lifespan,
        max_body_size=MOST_BODY_BYTES,
        docs_url=None,  # The two pages of documentation load scripts from the internet.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={TicketknnError: _refuse, RequestValidationError: _refuse_body},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.history, app.state.responder = history, responder
    app.state.allow_writes = allow_writes
    # This only puts the token in the OpenAPI document. `Gate` checks it, before a body is read.
    documented = [Depends(HTTPBearer(auto_error=False))] if token else []
    app.include_router(router, dependencies=documented)
    app.add_api_route(HEALTH_PATH, health)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)
    app.add_middleware(Gate, token=token)
    return app


async def health() -> dict[str, str]:
    """Say that the server is up. It listens only once its model and its index are loaded."""
    return {"status": "ok"}


async def _refuse(_: Request, error: TicketknnError) -> JSONResponse:
    """Bad input is the client's fault. Any other error is the history's or the model's."""
    message = scrub_text(str(error))
    if isinstance(error, InputError):
        return JSONResponse({"detail": message}, 400)
    log.error("%s", message)
    return JSONResponse({"detail": message}, 503)


async def _refuse_body(request: Request, error: RequestValidationError) -> JSONResponse:
    """Name the fields at fault. FastAPI's own reply would quote their values, secrets and all."""
    if "json" not in request.headers.get("content-type", ""):
        return JSONResponse({"detail": "Send JSON, with Content-Type: application/json"}, 415)
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    return JSONResponse({"detail": scrub_text("; ".join(faults))}, 422)
