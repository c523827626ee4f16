"""The reports of saved studies."""

import html
import re

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from core.messages.errors import InputError
from core.messages.wording import count, quote
from core.server import sign_in
from core.server.access import Access
from core.storage.studies import StudyStore

# An imported report is a stranger's page, so it gets no origin, and can send nothing anywhere.
_POLICY = (
    "sandbox allow-scripts allow-downloads allow-modals; default-src 'none'; form-action 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


def report(request: Request) -> Response:
    is_public = Access.from_settings().is_public
    store = StudyStore(str(sign_in.user_of(request)["sub"]) if is_public else None)
    try:
        page = dated_report(store, request.path_params["study"], request.path_params["run"])
    except InputError:
        return PlainTextResponse("There is no such report, or it is still being written.", 404)
    return HTMLResponse(page, headers={"content-security-policy": _POLICY})


def dated_report(store: StudyStore, study_id: str, run_id: str) -> bytes:
    """A report is never written again, so a line above it says what has happened since."""
    page, runs = store.report(study_id, run_id), store.runs(study_id, store.load(study_id))
    line = "".join(f"Saved as {quote(run.name, longest=120)}." for run in runs if run.id == run_id)
    if len(runs) > 1:
        line += (
            f" By now its study has {count(len(runs), 'run')}. If this one was picked for its "
            "figures, they flatter it."
        )
    banner = f'<p style="text-align:center">{html.escape(line)}</p>'.encode(
        "ascii", "xmlcharrefreplace"
    )
    body = re.search(rb"<body[^>]*>", page)
    at = body.end() if body else len(page)
    return page[:at] + banner + page[at:]
