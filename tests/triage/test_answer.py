import io
import json
from concurrent.futures import ThreadPoolExecutor

from support import CERTIFICATE, DISK, POOL, SAMPLES, many_tickets, run, run_json

from ticketknn import History, Ticket

CASCADE = SAMPLES / "cascade.log"


def log(*entries):
    return io.StringIO("".join(f"2027-01-02T03:00:{n:02}Z {x}\n" for n, x in enumerate(entries)))


def test_python_gives_what_the_command_prints(sample):
    db = ("--db", sample.store.name)
    assert sample.triage(POOL, k=2).records() == run_json("similar", POOL, "-k", 2, *db)
    answer = sample.triage_log(CASCADE)
    assert answer.records() == run_json("similar", "--file", CASCADE, *db)
    assert answer.markdown() == run("similar", "--markdown", "--file", CASCADE, *db).stdout


def test_a_log_may_be_a_path_or_a_stream_which_stays_open(sample):
    expected = sample.triage_log(str(CASCADE)).records()
    for mode in ("r", "rb"):
        with CASCADE.open(mode) as stream:
            assert sample.triage_log(stream).records() == expected
            assert not stream.closed


def test_a_cascade_starts_at_its_root_with_the_fix_from_a_comment(sample):
    answer = sample.triage_log(CASCADE)
    (root,) = (record for record in answer.records() if record["row"] == 1)
    remedy = root["matches"][0]["remedy"]
    assert (remedy["ticket"], remedy["comment"], root["matches"][0]["resolution"]) == (
        "OPS-225",
        4,
        None,
    )
    assert "Raised max_client_conn" in remedy["text"]
    assert [row.count for row in answer.sorted_by("count").rows] == [83, 20, 16, 3]


def test_a_new_error_names_the_nearest_ticket_without_its_fix(sample):
    answer = sample.triage("An error occurred (SlowDown) when calling the PutObject operation")
    (record,) = answer.records()
    assert (record["matches"], answer.matched) == ([], False)
    assert record["nearest"] == {
        "id": "OPS-117",
        "title": "Product photos cannot be stored",
        "differences": ["AccessDenied, not SlowDown"],
    }


def test_a_ticket_that_explains_several_rows_wins_and_is_said_once(history):
    history.save(
        [
            *many_tickets(20),
            Ticket(
                "both", "Outage", f"{DISK}\n{POOL}\n{CERTIFICATE}", resolution="Grew the volume."
            ),
            Ticket("one", DISK, resolution="Deleted old files."),
        ]
    )
    assert history.similar(DISK)[0].verdict == "same"
    answer = history.triage_log(log(f"ERROR {DISK}", f"ERROR {POOL}"))
    assert [row.result.similar[0].ticket.id for row in answer.rows] == ["both", "both"]
    assert [row.explained_in for row in answer.rows] == [None, 1]


def test_each_different_alert_of_a_group_is_a_row(sample):
    alerts = [
        {"labels": {"alertname": name, "pod": pod}, "annotations": {"summary": summary}}
        for name, pod, summary in [
            ("PodCrashLooping", "recommender-1", "recommender restarted 9 times in 15 minutes"),
            ("PodCrashLooping", "recommender-2", "recommender restarted 7 times in 15 minutes"),
            ("FanFailure", "rack-1", "The second fan stands still"),
        ]
    ]
    known, new = sample.triage(json.dumps({"alerts": alerts})).rows
    assert (known.result.seen_before, known.result.similar[0].ticket.id) == (True, "ALRT-301")
    assert new.result.similar == []


def test_markdown_fits_a_chat_message(sample):
    errors = (f"ERROR {t.body.splitlines()[-1]}" for t in list(sample.tickets())[:50])
    answer = sample.triage_log(log(*errors))
    assert len(answer.markdown()) <= 2000 < len(answer.markdown(everything=True))
    assert answer.markdown().endswith("more distinct errors are left out.\n")


def test_threads_share_a_history_while_it_changes(db):
    with History.open(db) as history, ThreadPoolExecutor(4) as pool:
        history.save([*many_tickets(20), Ticket("A", "Checkout is down", POOL)])

        def write():
            for n in range(12):
                history.save(
                    [Ticket("A", f"Checkout is down {'!' * n}", POOL), *many_tickets(3, n)]
                )

        writing = pool.submit(write)
        answers = list(pool.map(lambda _: history.triage(POOL), range(120)))
        writing.result()
    firsts = {(m.ticket.id, m.verdict) for a in answers for m in a.rows[0].result.similar[:1]}
    assert (firsts, all(answer.matched for answer in answers)) == ({("A", "same")}, True)


def test_a_log_that_is_pasted_as_text_is_read_as_a_log(sample):
    assert sample.triage(CASCADE.read_text()).records() == sample.triage_log(CASCADE).records()


def test_pasted_lines_without_an_error_are_still_searched_for(sample):
    text = "2027-01-02T03:04:05Z INFO cache is warming\n2027-01-02T03:04:06Z INFO cache is warm"
    assert [finding.result.query.text for finding in sample.triage(text).findings] == [text]
