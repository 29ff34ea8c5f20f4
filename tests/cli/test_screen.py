import io

import pytest
from click import unstyle
from support import DISK, POOL, day

from ticketknn import Ticket
from ticketknn.cli.rendering import screen


def shown(answer):
    return [" ".join(unstyle(line).split()) for line in screen(answer)]


@pytest.mark.parametrize(
    ("filters", "sentence"),
    [
        ({}, "Not seen before in 118 tickets ("),
        ({"only_service": "search"}, "Not seen before in the tickets of the service search ("),
        ({"before": day(-200)}, "Not seen before in the tickets before 15 June 2025 ("),
        ({"only_service": "chekout"}, "There are no tickets of the service chekout."),
    ],
)
def test_new_says_which_tickets_were_searched(sample, filters, sentence):
    assert shown(sample.triage(POOL if filters else "the cat sat", **filters))[0].startswith(
        f"NEW {sentence}"
    )


def test_a_logs_last_line_says_which_tickets_were_searched(sample):
    answer = sample.triage_log(io.StringIO(f"ERROR {POOL}\n"), only_service="search")
    assert shown(answer)[-1].startswith("Nothing similar in the tickets of the service search (")


def test_an_empty_history_is_called_empty(history):
    assert shown(history.triage(POOL)) == ["NEW Not seen before in an empty history."]


def test_comments_without_a_recognised_fix_are_pointed_to(history):
    history.save([Ticket("A-1", "Pool", POOL, comments=("Looking.", "Any news?"))])
    answer = history.triage(POOL)
    assert shown(answer)[-1] == "no fix recorded, but see its 2 comments (ticketknn show A-1)"
    assert answer.markdown().endswith("no fix recorded, but see its 2 comments\n")


def test_the_commands_of_a_fix_stay_on_their_own_lines(history):
    commands = ["systemctl stop pgbouncer", "rm /run/pgbouncer.pid", "systemctl start pgbouncer"]
    history.add(POOL, fix="\n".join(commands))
    assert shown(history.triage(POOL))[-3:] == [f"fix {commands[0]}", *commands[1:]]


def test_a_fix_of_many_short_lines_is_filled_and_not_cut(history):
    steps = [f"drain node-{letter}" for letter in "abcdefghi"]
    history.add(POOL, fix="\n".join(steps))
    assert " ".join(steps) in " ".join(shown(history.triage(POOL)))


def test_a_runbook_shows_its_diagnosis_and_its_fix_and_its_name_once(history):
    fields = {"kind": "runbook", "summary": "Run df.", "resolution": "Grow the volume."}
    history.save([Ticket("DiskFull", "DiskFull", DISK, **fields)])
    lines = shown(history.triage(DISK))
    assert lines[0] == "RUNBOOK DiskFull same"
    assert lines[-2:] == ["diagnosis Run df.", "fix Grow the volume."]


def test_an_error_that_the_title_shows_is_not_repeated(history, monkeypatch):
    history.add(DISK)
    assert sum(DISK in line for line in shown(history.triage(DISK))) == 1
    monkeypatch.setenv("COLUMNS", "80")
    assert shown(history.triage(DISK))[1].startswith("error could not extend")


def test_differing_fixes_do_not_repeat_the_one_that_is_shown(sample):
    answer = sample.triage("read: connection reset by peer")
    for text in (" ".join(shown(answer)), answer.markdown()):
        assert text.count("terminationDrainDuration") == 1
        assert "the fix above" in text


def test_markdown_numbers_the_rows_of_a_log_alone(sample):
    assert sample.triage(POOL).markdown().startswith(f"`{POOL}`\n")
    log = sample.triage_log(io.StringIO(f"ERROR {POOL}\n"))
    assert f"**1. ERROR · 1×** `{POOL}`" in log.markdown()


def test_markdown_shows_the_root_cause_of_a_long_trace(sample):
    trace = (
        f"ERROR java.lang.IllegalStateException: could not {'really ' * 30}publish\n"
        "\tat shop.Queue.publish(Queue.java:40)\n"
        "Caused by: java.net.UnknownHostException: broker\n"
        "\tat shop.Net.open(Net.java:7)\n"
    )
    assert "UnknownHostException: broker`" in sample.triage_log(io.StringIO(trace)).markdown()
