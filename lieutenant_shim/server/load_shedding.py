"""The middleware that lets a request in, and gives back what it took when its answer is ready."""

from contextlib import ExitStack

from falcon import Request, Response

from lieutenant_shim import errors
from lieutenant_shim.kube import memory

PROBES = ("/healthz", "/metrics")


class Admit:
    """Keeps some threads free for the probes, however many requests wait for the store or for their readers."""

    def process_request(self, req: Request, resp: Response) -> None:
        req.context.held = ExitStack()
        req.context.held.enter_context(memory.share())
        peer = req.env.get("gunicorn.socket")
        if peer and not peer.admitted and req.path not in PROBES:
            raise errors.Unavailable("too many requests are under way")

    def process_response(self, req: Request, resp: Response, resource: object, req_succeeded: bool) -> None:
        req.context.held.close()
