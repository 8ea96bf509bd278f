"""This middleware lets a request in, and gives back what it took when its answer is ready."""

import threading
from contextlib import ExitStack

from falcon import Request, Response

from lieutenant_shim import errors

PROBES = ("/healthz", "/metrics")
MAX_REQUESTS = 224


class Admit:
    """Admit keeps some threads free for the probes, however many requests wait for the store."""

    def __init__(self) -> None:
        self._places = threading.Semaphore(MAX_REQUESTS)

    def process_request(self, req: Request, resp: Response) -> None:
        req.context.held = ExitStack()
        if req.path not in PROBES:
            if not self._places.acquire(blocking=False):
                raise errors.Unavailable("too many requests are under way")
            req.context.held.callback(self._places.release)

    def process_response(self, req: Request, resp: Response, resource: object, req_succeeded: bool) -> None:
        req.context.held.close()
