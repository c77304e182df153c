import os
import threading

import pytest
import tensorflow as tf
from kernels.data.pipelines import iterate, open_session

from oracle import outcome, v1

Dataset = tf.data.Dataset
ENDLESS = [
    lambda: Dataset.range(2**62).filter(lambda x: x < 0),
    lambda: Dataset.range(2**62).skip(2**61),
    lambda: Dataset.range(0).repeat(2**62),
    lambda: Dataset.from_tensors(0).repeat().map(lambda x: 1 // x).ignore_errors(),
    lambda: Dataset.range(3).repeat().filter(lambda x: x < 0).batch(2).prefetch(1),
]


def workers():
    return [thread for thread in threading.enumerate() if thread.name == "tfless-data"]


def assert_ended(threads):
    for thread in threads:
        thread.join(30)
        assert not thread.is_alive()


@pytest.mark.parametrize("make", ENDLESS)
def test_an_endless_search_notices_time_outs_and_closing(make):
    session, (start, element) = open_session(lambda: iterate(make()))
    session.run(start)
    for _ in range(2):
        assert outcome(session.run, element, timeout=0.02).code == "DEADLINE_EXCEEDED"
    threading.Timer(0.05, session.close).start()
    assert outcome(session.run, element).code == "CANCELLED"
    assert_ended(workers())


def threaded():
    return iterate(Dataset.range(3).repeat().map(lambda x: x + 1, num_parallel_calls=2).prefetch(2))


def test_threads_end_when_their_iterator_restarts():
    session, (start, element) = open_session(threaded)
    with session:
        session.run(start)
        assert session.run(element) == [1]
        running = workers()
        assert len(running) >= 3
        session.run(start)
        assert_ended(running)


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_both_sides_of_a_fork_go_on_from_the_same_element():
    session, (start, element) = open_session(threaded)

    def goes_on():
        return [session.run(element, timeout=30)[0] for _ in range(30)] == [2, 3, 1] * 10

    with session:
        session.run(start)
        session.run(element)
        if (child := os.fork()) == 0:
            os._exit(0 if outcome(goes_on) is True else 1)
        assert goes_on()
        assert os.waitpid(child, 0)[1] == 0


def test_a_time_out_loses_no_element_and_keeps_inputs_in_step():
    def build():
        queue = v1.FIFOQueue(9, tf.int64, [])
        arrivals = Dataset.range(5).map(lambda _: queue.dequeue()).prefetch(1)
        pairs = Dataset.zip(Dataset.range(5), arrivals).skip(1).window(1).flat_map(Dataset.zip)
        return queue.enqueue(10), *iterate(pairs.batch(3))

    session, (put, start, element) = open_session(build)
    with session:
        session.run(start)
        for _ in range(4):
            assert outcome(session.run, element, timeout=0.02).code == "DEADLINE_EXCEEDED"
            session.run(put)
        assert [column.tolist() for column in session.run(element)] == [[1, 2, 3], [10, 10, 10]]
