import threading

import pytest

from ticketknn.features.threads import FEW, MOST_AHEAD, parallel_map


@pytest.mark.parametrize("count", [0, FEW, FEW + 1, 3 * MOST_AHEAD])
def test_results_come_in_order(count):
    assert list(parallel_map(str, range(count), spare_cores=1)) == list(map(str, range(count)))


def test_a_small_job_stays_on_the_callers_thread():
    assert set(parallel_map(lambda _: threading.get_ident(), range(FEW))) == {threading.get_ident()}


def test_a_failure_ends_the_work_soon():
    items = iter(range(-10, 1000))
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda number: 1 / number, items))
    assert next(items) <= MOST_AHEAD + 1
