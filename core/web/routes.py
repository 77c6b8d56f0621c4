"""What the editor fetches and posts. Heavy imports wait until the first page is drawn."""

from collections.abc import Awaitable, Callable
from functools import cache
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from core import __version__
from core.audio.clips import Clip
from core.errors import EarmarkError, in_words
from core.web.paths import ASSETS
from core.workspace.corrections import Edit, append_edit, default_author, extent
from core.workspace.datasets import Dataset, open_dataset
from core.workspace.log import entries
from core.workspace.store import Workspace

if TYPE_CHECKING:
    from core.review.media import Source

# With the version in it, so that no browser keeps an older editor after an upgrade.
ASSETS_URL = f"/ui/{__version__}"
LARGEST_BODY = 1 << 20
WIDEST_PICTURE = 4096

Handler = Callable[[Dataset, QueryParams, bytes], Response]


def endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    def answer(query: QueryParams, body: bytes) -> Response:
        try:
            return handler(open_dataset(Workspace(), query["dataset"]), query, body)
        except Exception as error:
            # The editor sends an edit again after a 500, such as for a full disk, but not a 400.
            bad_request = isinstance(error, EarmarkError | KeyError | ValueError)
            return JSONResponse({"error": in_words(error)}, 400 if bad_request else 500)

    async def respond(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > LARGEST_BODY:
                return JSONResponse({"error": "The request is larger than 1 MB."}, 413)
        response = await run_in_threadpool(answer, request.query_params, body)
        response.headers["Cache-Control"] = "no-store"
        return response

    return respond


def requested_span(dataset: Dataset, query: QueryParams) -> Clip:
    """Only a recording or a clock of the dataset can be named."""
    span = Clip(query["timeline"], float(query["onset"]), float(query["offset"]))
    start, end = extent(dataset, span.timeline)
    if not start <= span.onset < span.offset <= end + 0.001:
        raise EarmarkError(f"{span.onset} to {span.offset} s is not within {span.timeline}.")
    return span


def requested_source(dataset: Dataset, query: QueryParams) -> tuple["Source", Clip]:
    from core.review.media import source_of

    span = requested_span(dataset, query)
    channel = int(query["channel"]) if query.get("channel", "").isdecimal() else None
    return source_of(dataset, span, query.get("node") or None, channel), span


def labels(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from core.review.clips import clip_content

    span = requested_span(dataset, query)
    start = float(query.get("clip", span.onset))
    return JSONResponse(
        clip_content(dataset, span, start, query.get("layer") or None, query.get("other") or None)
    )


def about(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from core.review.clips import surroundings

    return JSONResponse(surroundings(dataset, requested_span(dataset, query)))


def clip(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from core.review.clips import clip_holding

    return JSONResponse(clip_holding(dataset, query["timeline"], float(query["onset"])))


def audio(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from core.review.media import sound

    speed, raised = float(query.get("speed", 1)), query.get("raised") != "false"
    return Response(sound(*requested_source(dataset, query), speed, raised), media_type="audio/wav")


def picture(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from core.review.pictures import picture

    source, span = requested_source(dataset, query)
    content = picture(source, span, min(max(1, int(query["width"])), WIDEST_PICTURE))
    return Response(
        content, headers={"X-Rate": str(source.rate)}, media_type="application/octet-stream"
    )


def history(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    after, before = int(query.get("after", 0)), int(query.get("before", 2**62))
    span = requested_span(dataset, query) if "timeline" in query else None
    return JSONResponse(entries(dataset, after, before, span))


def edit(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from pydantic import TypeAdapter

    receipt = append_edit(dataset, TypeAdapter(Edit).validate_json(body), default_author())
    return JSONResponse({"stored": True, **receipt._asdict()})


def find(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from core.web.finding import carry, order, similar

    return JSONResponse(
        {x.__name__: x for x in (order, similar, carry)}[query["what"]](dataset, body)
    )


def unknown(request: Request) -> Response:
    return JSONResponse({"error": "There is no such route."}, 404)


@cache
def warm_up() -> None:
    """Once the first page is drawn, import what Review needs, so that its first clip is quick."""
    modules = (
        "core.review.pictures",
        "core.web.stopping",
        "core.web.finding",
        "sklearn.linear_model",
    )
    Thread(target=lambda: list(map(import_module, modules)), daemon=True).start()


def routes() -> list[BaseRoute]:
    return [
        *(
            Route(f"/api/{x.__name__}", endpoint(x))
            for x in (labels, about, clip, audio, picture, history)
        ),
        Route("/api/find", endpoint(find), methods=["POST"]),
        Route("/api/edit", endpoint(edit), methods=["POST"]),
        Route("/api/{rest:path}", unknown),  # Streamlit would answer with its page
        Mount(ASSETS_URL, StaticFiles(directory=ASSETS)),
    ]
