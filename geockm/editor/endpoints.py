"""The requests that the page makes. One that changes the plan names the revision that it saw."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from geockm.editor import changes
from geockm.editor.session import ConflictError, Session
from geockm.editor.view import View
from geockm.errors import GeockmError, InputError
from geockm.outputs.web.page_data import Json

# A body holds two names and at most the row number of every area.
_BYTES_FOR_NAMES, _BYTES_PER_AREA = 65_536, 10

_FIELDS: dict[str, Callable[[Any], bool]] = {
    "revision": lambda value: type(value) is int,
    "territory": lambda value: isinstance(value, str),
    "name": lambda value: isinstance(value, str),
    "rows": lambda value: isinstance(value, list) and all(type(row) is int for row in value),
}


def application(session: Session, close: Callable[[], None]) -> Starlette:
    """The page and its actions. `close` ends the server."""
    view = View(session)
    most_bytes = _BYTES_FOR_NAMES + _BYTES_PER_AREA * len(session.plan.areas)

    def page(_: Request) -> Response:
        with session.lock:
            return HTMLResponse(view.page().encode(errors="replace"))

    def whole(_: Request) -> Response:
        with session.lock:
            return _as_json({"update": view.update(whole=True), "status": view.status()})

    def post(path: str, answer: Callable[..., Json], *fields: str) -> Route:
        async def endpoint(request: Request) -> Response:
            values = _values(await _body(request, most_bytes), fields)
            return _as_json(await run_in_threadpool(answer, *values))

        return Route(path, endpoint, methods=["POST"])

    def action(path: str, act: Callable[..., None], *fields: str, answering: bool = False) -> Route:
        def answer(revision: int, *details: object) -> Json:
            with session.at(revision, answering=answering):
                act(*details)
                update = None if session.revision == revision else view.update(whole=False)
                return {"update": update, "status": view.status()}

        return post(path, answer, "revision", *fields)

    def preview(revision: int, territory: str, rows: list[int]) -> Json:
        with session.at(revision):
            return view.preview(session.preview(territory, rows))

    def at_any_time(act: Callable[[], None]) -> Json:
        act()
        return {"status": view.status()}

    routes = [
        Route("/", page),
        Route("/plan", whole),
        Route("/status", lambda _: _as_json({"status": view.status()})),
        action("/take", partial(session.change, changes.take), "territory", "rows"),
        action("/rename", partial(session.change, changes.rename), "territory", "name"),
        action("/dissolve", partial(session.change, changes.dissolve), "territory"),
        action("/release", partial(session.change, changes.release), "territory"),
        action("/undo", partial(session.travel, back=True)),
        action("/redo", partial(session.travel, back=False)),
        action("/restore", partial(session.answer_offer, restore=True), answering=True),
        action("/discard", partial(session.answer_offer, restore=False), answering=True),
        action("/repair", session.start_repair),
        action("/save", session.save),
        post("/preview", preview, "revision", "territory", "rows"),
        post("/cancel", partial(at_any_time, session.cancel_repair)),
        post("/quit", partial(at_any_time, close)),
    ]
    return Starlette(routes=routes, exception_handlers=dict.fromkeys([GeockmError, Exception], _refusal))


async def _body(request: Request, most_bytes: int) -> bytes:
    body = bytearray()
    too_large = HTTPException(413, f"A request may have {most_bytes:,} bytes.")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise too_large
    return bytes(body)


def _values(body: bytes, fields: tuple[str, ...]) -> list[object]:
    try:
        given = json.loads(body)
    except ValueError, RecursionError:
        given = None
    if not isinstance(given, dict) or set(given) != set(fields):
        raise InputError(f"The request must be a JSON object with the fields [{', '.join(fields)}].")
    if wrong := [field for field in fields if not _FIELDS[field](given[field])]:
        raise InputError(f"The request's {wrong[0]} has the wrong type.")
    return [given[field] for field in fields]


def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, GeockmError):
        return _as_json({"error": str(error)}, 409 if isinstance(error, ConflictError) else 400)
    return _as_json({"error": f"geockm met a bug of its own: {error!a}. Please report it."}, 500)


def _as_json(content: Json, status: int = 200) -> Response:
    # As ASCII, since a file's name may hold bytes that are no text.
    text = json.dumps(content, allow_nan=False, separators=(",", ":"))
    return Response(text, status, media_type="application/json")
