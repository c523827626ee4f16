"""The forms' pages: published ones for everyone, and drafts for their researcher."""

import json
import re
from collections.abc import Callable
from functools import cache
from threading import Semaphore

import segno
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from core.data import read_table
from core.execution.jobs import log_without_data
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.scoring.model import SavedModel
from core.server import sign_in
from core.server.access import Access
from core.server.gate import COOKIE, workspace_key
from core.server.reports import report
from core.server.state import WORKSPACES
from core.server.workspace import Workspace
from core.storage.publication import Publication, title_of
from core.storage.validations import Tested
from core.studies import STUDIES
from core.studies.form_page import answer_to, edition_of, form_of, form_page, stamp_of
from core.studies.literature.shipped import shipped_models
from core.studies.model_store import ModelStore
from core.studies.sites import as_published
from core.studies.validation_store import ValidationStore
from core.views.downloads import as_csv_file
from core.views.forms.wording import Wording
from core.views.templates import asset, render

PRACTICE = "practice"
# A form carries its own, stricter policy, which must also hold when it is a file.
_FORM_HEADERS = {"content-security-policy": "frame-ancestors 'self'"}
# With more at once, they take twice as long in all, waiting on one another for the interpreter.
_WORKING_OUT = Semaphore(2)


class _Gone(Exception):
    pass


def answer(name: str, request: Request) -> Response:
    try:
        return _HANDLERS[name](request)
    except _Gone:
        return _index(request, "This form has been withdrawn, or its link is wrong.", 410)
    except InputError as error:
        return _index(request, str(error), 422)
    except Exception as error:
        log_without_data(error)
        return Response("The form failed through a fault in Bedside.", 500, media_type="text/plain")


def qr_code(link: str) -> str:
    return segno.make(link, error="m", micro=False).png_data_uri(scale=6)


@cache
def practice_model() -> SavedModel:
    study = next(study for study in STUDIES.values() if study.practice_form)
    table, method = read_table(as_csv_file(study.example.example())), study.method
    settings = method.Settings(outcome=method.default_outcome(table))
    result = method.run(table, method.prepare(table, settings), settings, Runner())
    return result.to_model(study.practice_form)


def _is_draft(request: Request) -> bool:
    return request.scope["path"].startswith("/draft/")


def _find(request: Request) -> tuple[SavedModel, Publication | None]:
    """For a draft, the publication is the one that its researcher is previewing."""
    model_id, store = request.path_params["id"], ModelStore()
    if model_id == PRACTICE:
        return practice_model(), None
    if _is_draft(request):
        key = workspace_key(request.cookies.get(COOKIE), sign_in.user_of(request))
        workspace = WORKSPACES.open(key) if key else Workspace()
        unsaved = {model.id: model for model in shipped_models()} | workspace.drafts
        model = unsaved.get(model_id) or store.load(model_id)
        is_preview = "preview" in request.query_params
        return model, workspace.previews.get(model_id) if is_preview else None
    if served := store.served(model_id):
        return served
    raise _Gone


def _validations(model: SavedModel) -> tuple[Tested, ...] | None:
    return ValidationStore(ModelStore()).for_a_form(model.id)


def _index(request: Request, message: str = "", status: int = 200) -> Response:
    if _is_draft(request):
        return Response(message, status, media_type="text/plain")
    if "signed-out" in request.query_params:
        message = f"Your sign-in has ended, as it does after {sign_in.HOURS} hours."
    base = Access.from_settings().public_url or str(request.base_url).rstrip("/")
    forms = [
        (model, title_of(model, form), form, qr_code(f"{base}/form/{form.id}/"))
        for model, form in ModelStore().published()
    ]
    page = render(
        "form/index.html",
        forms=forms,
        message=message,
        style=asset("form/form.css"),
        sign_in=sign_in.is_set_up(),
    )
    return HTMLResponse(page, status)


def _page(request: Request) -> Response:
    model, publication = _find(request)
    page = form_page(model, publication, _validations(model), is_draft=_is_draft(request))
    # By this header a phone tells the form from a proxy's sign-in page.
    return HTMLResponse(page, headers=_FORM_HEADERS | {"x-bedside-form": "1"})


def _status(request: Request) -> Response:
    """An open form asks this again and again, so it does no more than look the form up."""
    if served := ModelStore().served(request.path_params["id"]):
        edition = edition_of(served[1], _validations(served[0]))
        return JSONResponse({"published": True, "edition": edition})
    return JSONResponse({"published": False}, 410)


def _offline_file(request: Request) -> Response:
    model, publication = _find(request)
    if not form_of(model).works_offline:
        raise InputError("This form needs the server, so it has no offline copy.")
    download = {"content-disposition": f'attachment; filename="bedside-form-{model.id[:8]}.html"'}
    return HTMLResponse(
        form_page(model, publication, _validations(model), as_file=True),
        headers=_FORM_HEADERS | download,
    )


def _manifest(request: Request) -> Response:
    model, publication = _find(request)
    title = title_of(model, publication)
    return JSONResponse(
        {
            "name": title,
            "short_name": "PRACTICE" if model.simulated else title[:20],
            "start_url": "./",
            "scope": "./",
            "display": "standalone",
            "theme_color": "#13696d",
            "icons": [{"src": "/form/icon.png", "sizes": "512x512", "type": "image/png"}],
        },
        media_type="application/manifest+json",
    )


def _predict(request: Request) -> Response:
    """For the forms that the server works out. It keeps nothing of what it is sent."""
    model, publication = _find(request)
    if publication and not _is_draft(request):
        first = stamp_of(model, None)  # a request that names none is for the first version
        if request.query_params.get("stamp", first) != stamp_of(model, publication):
            return JSONResponse({"refusal": "The form has a newer version. Open it again."}, 409)
    try:
        entries = dict(json.loads(request.state.body))
    except (ValueError, TypeError, RecursionError):
        return JSONResponse({"refusal": "The entries could not be read."}, 400)
    with _WORKING_OUT:
        answer = answer_to(as_published(model, publication), entries)
    return JSONResponse(Wording(publication.wording).of_answer(answer) if publication else answer)


def _model_file(request: Request) -> Response:
    return Response(_find(request)[0].to_bytes(), media_type="application/json")


def _elsewhere(request: Request) -> Response:
    if re.fullmatch(r"\w+", rest := request.path_params.get("rest", "")):
        return RedirectResponse(f"/form/{rest}/")
    return _index(request, "There is no form at this address.", 404)


_HANDLERS: dict[str, Callable[[Request], Response]] = {
    "index": _index,
    "page": _page,
    "status": _status,
    "offline_file": _offline_file,
    "manifest": _manifest,
    "predict": _predict,
    "model_file": _model_file,
    "report": report,
    "elsewhere": _elsewhere,
}
