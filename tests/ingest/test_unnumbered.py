"""A sheet without ids that is imported again after it has grown."""

import pytest

HEADER = "Title,Date,Root cause,Fix\n"


@pytest.fixture
def imported(history, tmp_path):
    def imported(text):
        (tmp_path / "sheet.csv").write_text(text)
        history.import_files(tmp_path / "sheet.csv")
        return {ticket.key: (ticket.body, ticket.resolution) for ticket in history.tickets()}

    return imported


def test_a_row_that_is_filled_in_stays_one_ticket(imported, history):
    (key,) = imported(HEADER + "Refunds hang,2026-01-05,,")
    history.right("refunds are stuck", key[1])
    row = HEADER + "Refunds hang,2026-01-05,password=FAKE-hunt3r expired,"
    assert imported(row + "Renewed it.") == {key: ("password=<redacted> expired", "Renewed it.")}
    assert imported(row + "Rotated it.") == {key: ("password=<redacted> expired", "Rotated it.")}
    assert [correction.key for correction in history.corrections()] == [key]


def test_a_column_that_is_read_for_the_first_time(imported):
    row = "\nCheckout outage,Users saw 500s,2026-01-05,Raised the pool."
    (key,) = imported("Unknown,Summary,Unread,Fix" + row)
    assert imported("Name,Summary,Date,Fix" + row) == {key: ("Users saw 500s", "Raised the pool.")}


@pytest.mark.parametrize(
    "rows",
    [
        "Disk full,2026-01-05,Old logs,Pruned.\nDisk full,2026-01-05,,Pruned.",
        "Disk full,2026-02-05,Old logs,Pruned.",
        "Disk full,2026-01-05,Old logs,Grew the volume.",
    ],
    ids=["the first is still there", "another day", "another fix"],
)
def test_another_row_never_takes_its_place(imported, rows):
    before = imported(HEADER + "Disk full,2026-01-05,,Pruned.")
    after = imported(HEADER + rows)
    assert len(after) == 2
    assert before.items() <= after.items()
