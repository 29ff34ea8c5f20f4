import io
import re
from datetime import UTC, datetime, timedelta

import pytest

from ticketknn.logs import Summary
from ticketknn.triage.start import suggest

NOISE = [(t, "ERROR [metrics] span export dropped, queue full") for t in range(2, 600, 20)]
ROUTINE = [(t, "INFO [web] served") for t in range(0, 601, 10)]
ROOT = (300, "WARN [orders-db] could not extend file: No space left on device")
SYMPTOMS = [
    *((t, "ERROR [ingress] upstream closed the connection") for t in range(310, 600, 5)),
    *((t, "ERROR [billing] batch was rolled back") for t in range(330, 600, 30)),
]
CASCADE = [*NOISE, *ROUTINE, ROOT, *SYMPTOMS]


def log_of(lines):
    start = datetime(2027, 1, 2, 3, tzinfo=UTC)
    return "".join(f"{start + timedelta(seconds=t):%FT%TZ} {line}\n" for t, line in sorted(lines))


def rows(log, background=()):
    summary = Summary()
    summary.read(io.BytesIO(log.encode()))
    texts = [error.event.text for error in summary.errors]
    usual = {i for i, text in enumerate(texts) if any(words in text for words in background)}
    order, reason = suggest(summary.errors, summary, usual)
    assert sorted(order) == list(range(len(texts)))
    return [texts[i] for i in order], reason


@pytest.mark.parametrize("stray", [60, 200, 450])
def test_a_cascade_starts_at_its_root(stray):
    unrelated = (stray, "ERROR [mail] recipient address was refused by the relay")
    found, reason = rows(log_of([*CASCADE, unrelated]))
    assert found[:2] == [ROOT[1].partition("] ")[2], "upstream closed the connection"]
    assert reason.startswith("it began shortly before")


def test_a_refused_connection_is_a_symptom_of_what_came_before():
    root = (240, "ERROR [index] segment checksum differs from the manifest")
    refused = [
        (t, "ERROR [shop] dial tcp: connect: connection refused") for t in range(310, 600, 9)
    ]
    assert "segment checksum" in rows(log_of([*ROUTINE, root, *refused, *SYMPTOMS]))[0][0]


def test_one_callers_mistake_is_not_the_root_although_it_comes_last_before_the_flood():
    root = (250, "WARN [geo] daily quota is used up")
    stray = (305, "ERROR [web] user kim sent an invalid birth date for the profile form")
    assert "daily quota" in rows(log_of([*ROUTINE, root, stray, *SYMPTOMS]))[0][0]


def test_one_message_from_many_services_is_one_background():
    spread = [
        (t, f"WARN [pod-{'abcdefgh'[t // 75]}x] span buffer pool is full")
        for t in range(70, 600, 75)
    ]
    assert "No space left" in rows(log_of([*ROUTINE, ROOT, *SYMPTOMS, *spread]))[0][0]


def test_in_a_long_log_soon_still_means_minutes():
    stray = (-1800, "ERROR [mail] relay rejected the recipient: connection refused by its policy")
    log = log_of([(-86400, "INFO [web] served"), stray, *ROUTINE, ROOT, *SYMPTOMS])
    assert "No space left" in rows(log)[0][0]


def test_a_service_that_exits_at_last_is_no_build():
    log = log_of([*CASCADE, (601, "ERROR exit status 1")])
    found, reason = rows(re.sub(r"\[\S+\] ", "", log))
    assert "No space left" in found[0]
    assert reason.startswith("it began shortly before")


def test_a_cascade_is_found_without_times():
    log = "".join(f"{line.replace('[', '').replace(']', '')}\n" for _, line in sorted(CASCADE))
    assert "No space left" in rows(log)[0][0]


def test_what_remembered_logs_hold_is_not_the_root():
    found, _ = rows(log_of([*ROUTINE, ROOT, *SYMPTOMS]), background=["No space left"])
    assert "No space left" in found[-1]


def test_a_fatal_error_is_not_buried():
    found, _ = rows(log_of([*CASCADE, (590, "FATAL [web] giving up")]))
    assert "No space left" in found[0]
    assert found[1] == "giving up"


def test_without_a_cascade_the_worst_error_comes_first():
    found, reason = rows(log_of([*NOISE, *ROUTINE, ROOT]))
    assert (found[0], reason) == ("span export dropped, queue full", "it is the most severe")


def test_a_build_starts_at_what_ended_it_and_not_at_its_chatter():
    steps = "".join(f"compiling part {n}\n" for n in range(80))
    found, reason = rows(
        f"error: could not read the cache, so all is rebuilt\n{steps}"
        "warning: the option --fast is deprecated\n"
        "error: no rule matches the column 'region'\n"
        "cleaning up\nuploading logs\nremoving the container\nERROR: Job failed: exit code 1\n"
    )
    assert found[0] == "no rule matches the column 'region'"
    assert (found[-1], reason) == ("Job failed: exit code 1", "it looks like what ended the run")


def test_one_error_needs_no_reason():
    assert rows("ERROR lease lost\n") == (["lease lost"], None)
    assert rows("") == ([], None)


def test_an_error_hours_later_is_not_said_to_follow_shortly():
    _, soon = rows(log_of(CASCADE))
    _, reason = rows(log_of([*CASCADE, (20_000, "ERROR [mail] relay refused the recipient")]))
    assert reason == soon == "it began shortly before 2 other new errors"
