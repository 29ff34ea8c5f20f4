from datetime import UTC, datetime, timedelta

import pytest
from support import day

from ticketknn.errors import InputError
from ticketknn.importers import dates


def sheet(*dates):
    return "id,title,created\n" + "".join(f'{n},Down,"{date}"\n' for n, date in enumerate(dates))


def days(tickets):
    return [f"{ticket.created:%m-%d}" for ticket in tickets]


@pytest.mark.parametrize(
    "text",
    [
        "2025-03-04T12:00:00Z",
        "2025-03-04 20:00:00+08:00",
        "2025/3/4 12:00",
        "2025年3月4日 12:00",
        "04.03.2025 12:00",
        "4 March 2025 12:00",
        "March 4th, 2025 12:00 PM",
        "04/Mar/25 12:00 PM",
        "Tue, 04 Mar 2025 12:00:00 GMT",
        "04/mar/25 12:00 p. m.",
        "1741089600",
        "1741089600000",
        "45720.5",
    ],
)
def test_spellings(read, text):
    _, [ticket] = read(sheet(text))
    assert ticket.created == datetime(2025, 3, 4, 12, tzinfo=UTC)


def test_another_date_settles_the_order_however_late(read):
    assert days(read(sheet("03/04/2025", "25/04/2025"))[1]) == ["04-03", "04-25"]
    assert days(read(sheet(*["03/04/2025"] * 150, "04/25/2025"))[1])[0] == "03-04"


def test_ambiguous_dates_need_an_option(read):
    with pytest.raises(InputError, match=r'"03/04/2025" \(row 2\).*--day-first or --month-first'):
        read(sheet("03/04/2025"))
    assert days(read(sheet("03/04/2025", "2025/03/04"), day_first=True)[1]) == ["04-03", "03-04"]
    assert days(read(sheet("03/04/2025"), day_first=False)[1]) == ["03-04"]


def test_both_orders_in_one_file(read):
    with pytest.raises(InputError, match=r'both "25/04/2025" \(row 3\) and "04/25/2025"'):
        read(sheet("03/04/2025", "25/04/2025", "04/25/2025"))


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "+08:00"])
def test_timezone_applies_only_to_times_without_one(read, zone):
    export, tickets = read(sheet("2025-03-04 20:00", "2025-03-04T12:00Z"), timezone=zone)
    assert {t.created for t in tickets} == {datetime(2025, 3, 4, 12, tzinfo=UTC)}
    assert export.notes == []


def test_unknown_timezone(read):
    with pytest.raises(InputError, match="--timezone"):
        read(sheet("2025-03-04"), timezone="Mars/Olympus")


@pytest.mark.parametrize("text", ["last week", "2025-02-30", "0001-01-01T00:00+14:00", "12"])
def test_unreadable_date_keeps_its_ticket(read, text):
    export, [ticket] = read(sheet(text))
    assert ticket.created is None
    assert export.problems == [f'row 2: "{text}" is not a date; kept without one']


@pytest.mark.parametrize(
    ("text", "zone", "hour"),
    [
        ("2025-03-04 20:00:00 CST", "Asia/Shanghai", 12),
        ("Tue Mar 4 06:00:00 CST 2025", "America/Chicago", 12),
        ("4 March 2025 17:30 (IST)", "+05:30", 12),
    ],
)
def test_a_zone_name_with_several_meanings_is_not_guessed(read, text, zone, hour):
    with pytest.raises(InputError, match=r"is in (CST|IST), which names several.*--timezone"):
        read(sheet(text))
    _, [ticket] = read(sheet(text), timezone=zone)
    assert ticket.created == datetime(2025, 3, 4, hour, tzinfo=UTC)


@pytest.mark.parametrize("text", ["2025-03-04 20:00:00 +0800 CST", "2025-03-04 07:00:00 EST"])
def test_an_offset_or_a_unique_zone_name_needs_no_option(read, text):
    assert read(sheet(text))[1][0].created == datetime(2025, 3, 4, 12, tzinfo=UTC)


def test_a_korean_date_starts_with_its_year(read):
    _, [ticket] = read(sheet("25. 3. 14. 오후 5:07"))
    assert ticket.created == datetime(2025, 3, 14, 17, 7, tzinfo=UTC)


@pytest.mark.parametrize("layout", ["%d/%b/%y %I:%M %p", "%m/%d/%Y %H:%M", "%d.%m.%Y", "%Y/%m/%d"])
def test_a_column_in_a_common_layout(read, layout):
    times = [datetime(2025, 1, 25, tzinfo=UTC) + timedelta(hours=173 * n) for n in range(40)]
    texts = [time.strftime(layout) for time in times]
    _, tickets = read(sheet(*texts))
    assert [ticket.created.strftime(layout) for ticket in tickets] == texts


def test_the_time_of_change_also_settles_the_order(read):
    _, [ticket] = read("title,created,updated\nDown,03/04/2025,25/04/2025\n")
    assert (ticket.created.month, ticket.updated.day) == (4, 25)


@pytest.mark.parametrize("order", dates.LAYOUTS)
def test_the_common_layouts_agree_with_dateparser(order):
    for layout in dates.LAYOUTS[order]:
        for time in (datetime(1998, 3, 25, 0, 7, tzinfo=UTC), day(353.7)):
            text = time.strftime(layout)
            expected = dates._parser(order).get_date_data(text).date_obj
            assert dates.DateReader(None, None, list).read(text) == expected.replace(tzinfo=UTC)
