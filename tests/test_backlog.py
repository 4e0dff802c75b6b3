from threading import Event

from mailtailor.backlog import Backlog


def test_a_stuck_write_fills_the_backlog_and_holds_nobody_up():
    written, began, may_end = [], Event(), Event()

    def write(into, items):
        began.set()
        may_end.wait()
        into.append(items)

    backlog = Backlog(written, most_bytes=2)
    backlog.add(write, "a", 1)
    backlog.flush()
    began.wait()
    assert [backlog.add(write, item, 1) for item in "bcd"] == [True, True, False]
    assert not backlog.flush().is_set()
    may_end.set()
    backlog.flush().wait()
    assert written == [["a"], ["b", "c"]]


def test_a_write_that_fails_stops_no_other():
    backlog = Backlog(written := [])
    backlog.add(list.extend, "a", 1)
    backlog.add(lambda *_: 1 / 0, "b", 1)
    backlog.flush().wait()
    assert written == ["a"]
