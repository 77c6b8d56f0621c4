"""What the editor fetches and posts. Heavy imports wait for the first request."""

import os
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from core import __version__
from core.audio.clips import CLIP_SECONDS, SHORTEST_SECONDS, Clip
from core.errors import EarmarkError, in_words
from core.web.paths import ASSETS
from core.workspace.corrections import Edit, append_edit, extent
from core.workspace.datasets import Dataset, open_dataset
from core.workspace.store import Workspace

# With the version in it, so that no browser keeps an older editor after an upgrade.
ASSETS_URL = f"/ui/{__version__}"
LARGEST_BODY = 1 << 20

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


def requested_clip(dataset: Dataset, query: QueryParams) -> Clip:
    """Only a recording or a clock of the dataset can be named."""
    clip = Clip(query["timeline"], float(query["onset"]), float(query["offset"]))
    start, end = extent(dataset, clip.timeline)
    if (
        not start
        <= clip.onset
        < clip.offset
        <= min(end, clip.onset + CLIP_SECONDS + SHORTEST_SECONDS)
    ):
        raise EarmarkError(f"{clip.onset} to {clip.offset} s is not a clip of {clip.timeline}.")
    return clip


def requested_samples(dataset: Dataset, query: QueryParams) -> tuple[Any, int]:
    from core.review.media import clip_samples

    channel = int(query["channel"]) if query.get("channel", "").isdecimal() else None
    return clip_samples(dataset, requested_clip(dataset, query), query.get("node") or None, channel)


def labels(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from core.review.clips import clip_labels
    from core.review.media import frequency_ticks

    clip = requested_clip(dataset, query)
    found = [label._asdict() for label in clip_labels(dataset, clip, query.get("layer"))]
    return JSONResponse({"labels": found, "ticks": frequency_ticks(dataset, clip)})


def audio(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from core.review.media import sound

    return Response(sound(*requested_samples(dataset, query)), media_type="audio/wav")


def spectrogram(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from core.review.media import picture

    return Response(picture(*requested_samples(dataset, query)), media_type="image/png")


def edit(dataset: Dataset, query: QueryParams, body: bytes) -> Response:
    from pydantic import TypeAdapter

    author = os.environ.get("USER") or os.environ.get("USERNAME", "")
    append_edit(dataset, TypeAdapter(Edit).validate_json(body), author)
    return JSONResponse({"stored": True})


def unknown(request: Request) -> Response:
    return JSONResponse({"error": "There is no such route."}, 404)


def routes() -> list[BaseRoute]:
    return [
        Route("/api/labels", endpoint(labels)),
        Route("/api/audio", endpoint(audio)),
        Route("/api/spectrogram", endpoint(spectrogram)),
        Route("/api/edit", endpoint(edit), methods=["POST"]),
        Route("/api/{rest:path}", unknown),  # Streamlit would answer with its page
        Mount(ASSETS_URL, StaticFiles(directory=ASSETS)),
    ]
