import multiprocessing.dummy
import threading

from face_perception.runtime.budget import Budget


def test_a_thread_waits_only_for_an_amount_that_is_not_free():
    budget, taken = Budget(10, multiprocessing.dummy), threading.Event()

    def take_all():
        with budget.reserve(99):
            taken.set()

    with budget.reserve(6), budget.reserve(4):
        threading.Thread(target=take_all).start()
        assert not taken.wait(0.1)
    assert taken.wait(10)
