"""The addresses that Streamlit does not serve."""

from collections.abc import Awaitable, Callable
from importlib import import_module

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from core import ASSETS
from core.server.libraries import await_libraries

_LARGEST_BODY = 100_000


def routes() -> list[Route]:
    return [
        Route("/sign-in", lambda _: RedirectResponse("/")),  # reached only once signed in
        Route("/form", lambda _: RedirectResponse("/form/")),
        Route("/form/", _forms("index")),
        Route("/form/icon.png", lambda _: FileResponse(ASSETS / "icon.png")),
        Route("/form/{id}/", _forms("page")),
        Route("/form/{id}/status", _forms("status")),
        Route("/form/{id}/offline.html", _forms("offline_file")),
        Route("/form/{id}/manifest.json", _forms("manifest")),
        Route("/form/{id}/worker.js", lambda _: FileResponse(ASSETS / "form" / "worker.js")),
        Route("/form/{id}/predict", _forms("predict"), methods=["POST"]),
        # All else under /form/, so that nothing there falls through to Streamlit.
        Route(
            "/form/{rest:path}",
            _forms("elsewhere"),
            methods=["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"],
        ),
        Route("/draft/{id}/", _forms("page")),
        Route("/report/{study}/{run}", _forms("report")),
        Route("/draft/{id}/model.json", _forms("model_file")),
        Route("/draft/{id}/predict", _forms("predict"), methods=["POST"]),
    ]


def _forms(name: str) -> Callable[[Request], Awaitable[Response]]:
    """The handlers load the numerical libraries, so they are imported late and run off the loop."""

    def answer(request: Request) -> Response:
        await_libraries()
        return import_module("core.server.forms").answer(name, request)

    async def endpoint(request: Request) -> Response:
        request.state.body = b""
        async for chunk in request.stream():
            request.state.body += chunk
            if len(request.state.body) > _LARGEST_BODY:
                return PlainTextResponse("The request is too large.", 413)
        return await run_in_threadpool(answer, request)

    return endpoint
