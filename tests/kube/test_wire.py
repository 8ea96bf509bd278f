"""The ways of framing an answer that the API server never uses, but that a gateway before it may."""

import socket
from contextlib import closing

import pytest

from lieutenant_shim.kube import wire

WHOLE = b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nbody"


class Line:
    """A pool whose every new connection has the next of these answers waiting, and then ends if `closes`."""

    def __init__(self, *answers, closes=False):
        self.answers, self.closes, self.far_ends = list(answers), closes, []
        self.pool = wire.Pool("example.com", self._connect, 2)

    def _connect(self):
        near, far = socket.socketpair()
        far.sendall(self.answers.pop(0))
        if self.closes:
            far.shutdown(socket.SHUT_WR)
        self.far_ends.append(far)
        return near

    def get(self, target="/", headers=()):
        with closing(self.pool.send("GET", target, headers, None, 5)) as answer:
            answer.read_head()
            return answer.status, b"".join(iter(answer.read, b""))

    def close(self):
        self.pool.close()
        for far in self.far_ends:
            far.close()


@pytest.mark.parametrize(
    "answer",
    [
        WHOLE,
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nbo\r\n2\r\ndy\r\n0\r\n\r\n",
        b"HTTP/1.0 200 OK\r\n\r\nbody",
        b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + WHOLE,
    ],
    ids=["length", "chunks", "until closed", "after hints"],
)
def test_a_body_is_read_however_it_is_framed(answer):
    with closing(Line(answer, closes=True)) as line:
        assert line.get() == (200, b"body")


@pytest.mark.parametrize(
    "answer",
    [b"", WHOLE[:20], WHOLE[:-1], b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nbo\r\n", b"SSH-2.0\r\n"],
    ids=["nothing", "half a head", "half a body", "no last chunk", "not HTTP"],
)
def test_part_of_an_answer_is_never_taken_for_all_of_it(answer):
    with closing(Line(answer, closes=True)) as line, pytest.raises(wire.Broken):
        line.get()


def test_a_connection_is_used_again():
    with closing(Line(WHOLE)) as line:
        line.get("/first")
        with closing(line.pool.send("GET", "/second", (), None, 5)):
            assert b"GET /second " in line.far_ends[0].recv(1000)


@pytest.mark.parametrize(
    ("first", "closes"), [(WHOLE, True), (WHOLE.replace(b"OK", b"OK\r\nConnection: close"), False)]
)
def test_a_connection_that_the_server_ended_is_replaced(first, closes):
    with closing(Line(first, WHOLE.replace(b"body", b"next"), closes=closes)) as line:
        assert [line.get(), line.get()] == [(200, b"body"), (200, b"next")]


def test_the_rest_of_an_abandoned_answer_never_reaches_the_next_caller():
    with closing(Line(WHOLE[:-2], WHOLE.replace(b"body", b"next"))) as line:
        with closing(line.pool.send("GET", "/", (), None, 5)) as abandoned:
            abandoned.read_head()
        assert line.get() == (200, b"next")


def test_lines_are_whole_wherever_the_pieces_end():
    line = Line(b"HTTP/1.0 200 OK\r\n\r\none\ntw")
    with closing(line), closing(line.pool.send("GET", "/", (), None, 5)) as answer:
        lines = answer.lines()
        assert next(lines) == b"one"
        line.far_ends[0].sendall(b"o\nthree")
        line.far_ends[0].shutdown(socket.SHUT_WR)
        assert list(lines) == [b"two", b"three"]


@pytest.mark.parametrize(("target", "value"), [("/\r\nX: y", "a"), ("/", "a\r\nImpersonate-User: admin"), ("/", "a\n")])
def test_a_line_break_cannot_add_a_header(target, value):
    with closing(Line()) as line, pytest.raises(ValueError, match="line break"):
        line.get(target, [("Authorization", value)])
