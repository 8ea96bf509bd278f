"""A user signs in with their own token, which a cookie then holds. The server remembers nothing."""

import re
from urllib.parse import quote

from lieutenant_shim import errors
from lieutenant_shim.console.visit import COOKIE, Visit

_MAX_COOKIE = 4000  # A browser silently drops a cookie of more than 4,096 bytes, counting its name.
_OWN_FIELDS = ("token", "next", "resend")


def ask(visit: Visit, mistake: str = "") -> None:
    """Show the form for a token. It keeps the page that was asked for, and all that had been typed into it."""
    if visit.path == "/sign-in":
        target, resend = _target(visit), visit.one("resend")
    else:
        target, resend = visit.here(() if visit.is_post else visit.fields), "yes" if visit.is_post else ""
    # Without `confirm` the form is shown again, so signing in never writes.
    carried = [pair for pair in visit.fields if resend and pair[0] not in (*_OWN_FIELDS, "confirm")]
    visit.render("sign-in.html", target=target, resend=resend, carried=carried, mistake=mistake)


def sign_in(visit: Visit) -> None:
    """Check a token and set the cookie.

    Only the embedded store takes a token from a link. It has one user, so no link can sign you in as somebody else.
    """
    token = "".join(re.sub(r"(?i)^bearer\s", "", visit.one("token").strip("\"'")).split())
    if visit.proxy_token:
        visit.redirect(_target(visit))
    elif not visit.is_post and not (token and visit.service.settings.store == "embedded"):
        ask(visit)
    elif mistake := _mistake(visit, token):
        visit.resp.status = 422
        ask(visit, mistake)
    else:
        visit.resp.set_cookie(COOKIE, quote(token), path=visit.root, secure=visit.is_secure, same_site="Lax")
        visit.redirect(_target(visit), 307 if visit.one("resend") else 303)  # A 307 makes the browser post again.


def sign_out(visit: Visit) -> None:
    if visit.is_post:
        visit.resp.unset_cookie(COOKIE, path=visit.root)
    visit.redirect(visit.url("sign-in") if visit.is_post else visit.url())


def _mistake(visit: Visit, token: str) -> str:
    if not token:
        return "Paste a token."
    if len(quote(token)) > _MAX_COOKIE:
        return (
            f"This token has {len(token):,} characters, and a browser's cookie holds only {_MAX_COOKIE:,}. "
            "Use a ServiceAccount's token, or ask for company sign-in through a proxy, which takes larger ones."
        )
    if not re.fullmatch(r"[!-~]+", token):
        return "This is not a token: it has characters that no token has."
    try:
        visit.service.caller(token).store.user()
    except errors.Unauthenticated:
        return "This token was not accepted. It may have expired, or belong to another installation."
    return ""


def _target(visit: Visit) -> str:
    """Return the page to go on to, which is always one of the console's."""
    asked = visit.one("next")
    is_ours = re.fullmatch(re.escape(visit.root) + r"(/[\w%-][\w.%-]*)*/?(\?[!-~]*)?", asked, re.ASCII)
    return asked if is_ours and "%2e" not in asked.partition("?")[0].lower() else visit.url()
