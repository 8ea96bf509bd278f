"""A proxy in front of the real API server that makes chosen requests go wrong."""

import http.client
import json
import re
import socket
import ssl
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from weakref import WeakSet


@dataclass
class Fault:
    action: str
    request: str
    times: float
    hits: int = 0


class FaultProxy(ThreadingHTTPServer):
    """`inject(action, pattern)` spoils the next request whose `METHOD /path?query` matches. The actions:

    `drop` closes the connection before the request lands, and `lose` after. `cut` sends half of the answer, and
    `trickle` a byte a second. `hang` never answers, `hold` passes the request on after `heal`, and `freeze` lets a
    watch start and then go silent. `expire` asks the API server for a version that it has long dropped.
    `dither` sends `100 Continue` without end, `empty` answers 200 with `{}`, and `surplus` adds a 408 to the answer.
    A number is answered as that status.
    """

    request_queue_size = 256

    def __init__(self, plane):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.plane, self.url = plane, f"https://127.0.0.1:{self.server_port}"
        self.faults, self.lock, self.healed = [], threading.Lock(), threading.Event()
        self.connections, self.dead = WeakSet(), WeakSet()
        self.serving, self.calling = (
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
            ssl.create_default_context(cafile=plane.ca),
        )
        self.serving.load_cert_chain(plane.folder / "tls.pem")
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def __exit__(self, *_):
        self.heal()
        self.shutdown()
        self.server_close()

    def inject(self, action, request, times=1):
        self.faults.append(Fault(str(action), request, times))
        return self.faults[-1]

    def heal(self):
        self.faults = []
        self.healed.set()
        self.healed = threading.Event()

    def hang_up(self):
        """End every open connection, and with it every watch."""
        with self.lock:
            for connection in self.connections:
                with suppress(OSError):
                    socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def lose_connections(self):
        """Never answer again on the connections that are open now, as when a node is lost."""
        with self.lock:
            self.dead.update(self.connections)

    def fault_for(self, request):
        with self.lock:
            for fault in self.faults:
                if fault.hits < fault.times and re.search(fault.request, request):
                    fault.hits += 1
                    return fault.action
        return None

    def finish_request(self, request, client_address):
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError, http.client.HTTPException), self.serving.wrap_socket(request, server_side=True) as tls:
            with self.lock:
                self.connections.add(tls)
            super().finish_request(tls, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def relay(self):
        proxy, healed = self.server, self.server.healed
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        action = "hang" if self.connection in proxy.dead else proxy.fault_for(f"{self.command} {self.path}")
        self.close_connection = action not in (None, "hold", "expire")
        if action in ("hang", "hold"):
            healed.wait(120)
        if action and action.isdigit():
            self.refuse(int(action))
        elif action == "dither":
            while not healed.wait(0.1):
                self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        elif action == "empty":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}")
        elif action not in ("drop", "hang"):
            path = re.sub(r"resourceVersion=\d+", "resourceVersion=1", self.path) if action == "expire" else self.path
            upstream = http.client.HTTPSConnection(proxy.plane.url.removeprefix("https://"), context=proxy.calling)
            with closing(upstream):
                upstream.request(self.command, path, body, dict(self.headers))
                with upstream.getresponse() as answer:
                    if action != "lose":
                        self.pass_on(answer, action, healed)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def refuse(self, status):
        body = json.dumps({"kind": "Status", "code": status, "message": "injected"}) if status != 502 else "<html>"
        self.send_response(status)
        for name, value in {"Content-Length": len(body), "Retry-After": 7, "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def pass_on(self, answer, action, healed):
        self.send_response(answer.status)
        self.send_header("Content-Type", answer.headers["Content-Type"])
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if action == "freeze":
            healed.wait(120)
            return
        while chunk := answer.read1(1 if action == "trickle" else 65536):
            frame = b"%x\r\n%b\r\n" % (len(chunk), chunk)
            self.wfile.write(frame[: len(frame) // 2] if action == "cut" else frame)
            if action == "cut" or (action == "trickle" and healed.wait(1)):
                return
        self.wfile.write(b"0\r\n\r\n" + (b"HTTP/1.1 408 Request Timeout\r\n\r\n" if action == "surplus" else b""))
