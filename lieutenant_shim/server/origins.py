"""This module knows the address at which a client reached us, and refuses writes that another site's page sends."""

from falcon import Request, Response

from lieutenant_shim import errors


def base_url(req: Request) -> str:
    """Return the address at which the client reached us. The scheme comes from the headers that the Go API reads."""
    forwarded = (
        req.get_header("X-Forwarded-Proto")
        or req.get_header("X-Forwarded-Protocol")
        or ("https" if req.get_header("X-Forwarded-Ssl") == "on" else req.get_header("X-Url-Scheme", default=""))
    )
    forwarded = forwarded.partition(",")[0].strip().lower()
    return f"{forwarded if forwarded in ('http', 'https') else req.scheme}://{req.netloc}{req.root_path}"


def check_same_origin(req: Request) -> None:
    """Raise `Forbidden` for a write that a browser sends for a page of another origin, a sibling subdomain's too.

    Browsers send `Sec-Fetch-Site` only over HTTPS and to loopback, and other clients send neither header.
    """
    if req.method in ("GET", "HEAD", "OPTIONS"):
        return
    if site := req.get_header("Sec-Fetch-Site"):
        is_own = site in ("same-origin", "none")
    else:
        origin = req.get_header("Origin")
        is_own = origin is None or origin.partition("://")[2] == req.get_header("Host")
    if not is_own:
        raise errors.Forbidden("this request was sent by a page of another origin, so nothing was done")


class GuardCookies:
    """This middleware checks each request with a cookie, which a sign-in proxy in front may have made into a token."""

    def process_request(self, req: Request, resp: Response) -> None:
        if req.get_header("Cookie"):
            check_same_origin(req)
