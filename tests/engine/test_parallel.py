import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

from srengine.compute.parallel import serial_blas, spread


def blas_threads(*_):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_blas_is_serial_until_the_last_thread_leaves_and_then_as_before():
    context, before = serial_blas(), blas_threads()
    with ThreadPoolExecutor(1) as other:
        with context:
            other.submit(context.__enter__).result()
        assert blas_threads() == {1}
        other.submit(context.__exit__).result()
        assert other.submit(spread, blas_threads, range(2)).result() == [{1}, {1}]
    assert blas_threads() == before


def test_pieces_may_spread_further_and_come_back_in_order():
    table = spread(lambda row: spread(lambda column: (row, column), range(20)), range(20))
    assert table == [[(row, column) for column in range(20)] for row in range(20)]


@pytest.mark.parametrize("faulty", [0, 1, 30])
def test_an_error_in_any_thread_reaches_the_caller_after_the_others_have_stopped(faulty):
    begun, ended = set(), set()

    def task(piece):
        begun.add(piece)
        time.sleep(0.001)
        ended.add(1 // (piece - faulty) * 0 + piece)

    with pytest.raises(ZeroDivisionError):
        spread(task, range(10_000))
    assert begun - ended == {faulty}
    assert len(begun) < 10_000
