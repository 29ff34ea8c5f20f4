"""The HTTP API. Each route reads a request, calls `History`, and returns what it gave."""

import asyncio
import io
import json
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Request

from ticketknn.errors import InputError
from ticketknn.history import History
from ticketknn.server.alerting import Responder
from ticketknn.server.bodies import (
    NOTIFICATION_EXAMPLE,
    CorrectionBody,
    Findings,
    FixBody,
    Problem,
    SimilarBody,
)
from ticketknn.server.cautions import warnings
from ticketknn.text.alerts import read_alerts
from ticketknn.ticket import Ticket
from ticketknn.triage.json_records import ticket_record

SEARCHES_AT_ONCE = 4
"""With this many, a long log holds nobody up. More would only queue for the interpreter's lock."""

_searchers = ThreadPoolExecutor(SEARCHES_AT_ONCE)
"""Searches have threads of their own, so that an alert is acknowledged however many are waiting."""


async def _history(request: Request) -> History:
    history: History = request.app.state.history
    return history


async def _writable_history(request: Request) -> History:
    if not request.app.state.allow_writes:
        raise HTTPException(403, "This server only reads. Start it with --allow-writes.")
    return await _history(request)


Readable = Annotated[History, Depends(_history)]
Writable = Annotated[History, Depends(_writable_history)]
Notification = Annotated[dict[str, Any], Body(examples=[NOTIFICATION_EXAMPLE])]

router = APIRouter(prefix="/v1", responses={"4XX": {"model": Problem}, 503: {"model": Problem}})


@router.post("/similar", response_model_exclude_defaults=True)
async def similar(body: SimilarBody, history: Readable) -> Findings:
    """Find past tickets like an error, or like each error in a log."""
    return await asyncio.wrap_future(_searchers.submit(_findings, history, body))


@router.get("/tickets/{id:path}")
def ticket(id: str, history: Readable) -> dict[str, Any]:
    """Give a ticket in full, as `ticketknn show --json` prints it."""
    found = _find(history, id)
    return ticket_record(found, history.duplicates(found))


@router.post("/fixes")
def record_fix(body: FixBody, history: Writable) -> dict[str, Any]:
    """Record what fixed a ticket, and give the ticket. Needs `--allow-writes`."""
    _find(history, body.ticket)
    fixed = history.resolve(body.ticket, body.fix, comment=body.comment)
    return ticket_record(fixed, history.duplicates(fixed))


@router.get("/corrections")
def corrections(history: Readable) -> dict[str, list[dict[str, Any]]]:
    """List what the team has marked right or wrong, oldest first."""
    return {"corrections": [correction.to_record() for correction in history.corrections()]}


@router.post("/corrections")
def record_correction(body: CorrectionBody, history: Writable) -> dict[str, Any]:
    """Record that a ticket is, or is not, a precedent for an error. Needs `--allow-writes`."""
    _find(history, body.ticket)
    judge = history.right if body.right else history.wrong
    return judge(body.text, body.ticket, body.service, body.status).to_record()


@router.delete("/corrections/{id}")
def undo_correction(id: str, history: Writable) -> dict[str, Any]:
    """Take back a correction. Needs `--allow-writes`."""
    return history.undo_correction(id).to_record()


@router.post("/alerts", status_code=202)
def alerts(notification: Notification, request: Request) -> dict[str, int]:
    """Accept Alertmanager's or Grafana's webhook. The answer is then posted to the chat."""
    responder: Responder | None = request.app.state.responder
    if not responder:
        raise HTTPException(409, "There is no chat to answer in. Set TICKETKNN_CHAT_WEBHOOK.")
    if not (found := read_alerts(json.dumps(notification))):
        raise InputError("The body holds no alert from Alertmanager or Grafana.")
    if not responder.accept(found):
        # Alertmanager sends a notification again after a 5xx, but drops it after a 429.
        raise HTTPException(503, "Too many alerts are waiting for the chat.", {"Retry-After": "60"})
    return {"alerts": len(found)}


def _findings(history: History, body: SimilarBody) -> Findings:
    options = body.model_dump(exclude={"text", "log", "explain"})
    if body.text is None:
        answer = history.triage_log(io.StringIO(body.log), **options)
    else:
        answer = history.triage(body.text, **options)
    return Findings(findings=answer.records(explain=body.explain), warnings=warnings(answer))


def _find(history: History, id: str) -> Ticket:
    """A write looks for its ticket here first, so that an unknown one gets 404 and not 400."""
    try:
        return history.get(id)
    except InputError as error:
        raise HTTPException(404, str(error)) from None
