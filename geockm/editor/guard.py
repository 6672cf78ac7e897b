"""Keeps out everyone but the planner's own page: other users of this computer, and other web sites."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "strict-origin",  # a tile service must not learn the secret
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Passes on to `app` only the requests whose path begins with a secret that is new for each run.

    It is not in a cookie, which a browser would also send to every other server on this computer.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._origin = app, f"http://{LOOPBACK}:{port}"
        self._hosts = {f"{host}:{port}".removesuffix(":80") for host in (LOOPBACK, "localhost")}
        self._secret = secrets.token_urlsafe(24)
        self._ticket: str | None = None

    @property
    def address(self) -> str:
        """Where the page is."""
        return f"{self._origin}/{self._secret}/"

    def ticket(self) -> str:
        """An address that leads to the page once. Other users can read a browser's command line."""
        self._ticket = secrets.token_urlsafe(24)
        return f"{self._origin}/{self._ticket}/"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer one request."""

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        given, *rest = scope["path"].removeprefix("/").split("/", 1)
        answer: ASGIApp = PlainTextResponse("Use the address that 'geockm edit' printed.", 403)
        if self._is_from_here(Headers(scope=scope)):
            if _matches(given, self._secret):
                answer = self._app if rest else RedirectResponse(f"/{self._secret}/")
                scope = {**scope, "root_path": f"/{self._secret}"}
            elif self._ticket and _matches(given, self._ticket):
                answer, self._ticket = RedirectResponse(self.address), None
        await answer(scope, receive, with_headers)

    def _is_from_here(self, headers: Headers) -> bool:
        """A foreign host is a site whose name was pointed at this computer; a foreign origin, its script."""
        host = headers.get("host")
        return host in self._hosts and all(origin == f"http://{host}" for origin in headers.getlist("origin"))


def _matches(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
