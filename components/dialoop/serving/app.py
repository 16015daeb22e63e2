"""The HTTP routes."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.staticfiles import StaticFiles

from dialoop.serving import openapi
from dialoop.serving.endpoint import Handler, guarded, problem, read_body
from dialoop.serving.messages import OutcomeRequest, TurnRequest, check_conversation_id, check_flag, check_turn_number
from dialoop.serving.notation import read_line, write_line
from dialoop.serving.service import Service
from dialoop.serving.ticket import Ask
from dialoop.stores.journal.connections import Unavailable

_PAGE = Path(__file__).with_name("page")
_PAGE_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


def create_app(service: Service, token: str | None) -> FastAPI:
    app = FastAPIOffline(
        title="dialoop",
        version=version("dialoop"),
        description="Send each user message as a turn, and the conversation's outcome once you know it.",
        redoc_url=None,
        lifespan=lambda _: service.running(),
    )

    async def turn(request: Request) -> Response:
        """Answer a user's message. Repeating the request returns the first reply."""
        conversation_id = check_conversation_id(request.path_params["id"])
        number = check_turn_number(request.path_params["n"], service.settings.max_turns)
        explain = bool(request.scope["query_string"]) and check_flag(request.query_params.get("explain", "false"))
        answer = await service.turn(Ask(conversation_id, number, TurnRequest.parse(await read_body(request)), explain))
        return Response(answer.model_dump_json(exclude_none=True), media_type="application/json")

    async def outcome(request: Request) -> Response:
        """Record how a conversation turned out. A later outcome replaces it."""
        conversation_id = check_conversation_id(request.path_params["id"])
        value = OutcomeRequest.parse(await read_body(request)).value
        await service.outcome(conversation_id, value)
        return JSONResponse({"value": value})

    async def metrics(_: Request) -> Response:
        """Metrics in Prometheus's text format."""
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def chat_line(request: Request) -> Response:
        """Tells the chat page what a typed line means, and gives it examples."""
        lineup, line = service.follower.lineup, TurnRequest.parse(await read_body(request)).text or ""
        if not (model := service.follower.model(lineup.champion) if lineup else None):
            raise Unavailable("No model is being served yet.")
        message = read_line(line, model.examples)
        examples = [typed for typed in map(write_line, model.examples) if typed]
        context = dict(model.examples[0].context) if model.examples else {}  # a bargaining bot's example listing
        body = {"text": message.text, "acts": message.acts} | ({"context": context} if context else {})
        return JSONResponse({"message": body, "examples": examples})

    def route(method: str, path: str, handler: Handler, **options: Any) -> None:
        app.add_api_route(path, guarded(handler, token, service.metrics), methods=[method], **options)

    route("PUT", "/v1/conversations/{id:path}/turns/{n}", turn, **openapi.TURN)
    route("PUT", "/v1/conversations/{id:path}/outcome", outcome, **openapi.OUTCOME)
    route("GET", "/metrics", metrics, response_class=PlainTextResponse, **openapi.METRICS)
    route("POST", "/chat/line", chat_line, include_in_schema=False)

    @app.get("/healthz")
    async def healthz() -> Response:
        """The process is alive."""
        return JSONResponse({"status": "ok"})

    @app.get("/readyz", responses=openapi.problems(503))
    async def readyz() -> Response:
        """A checked model is loaded, the journal answers, and the server is not shutting down."""
        try:
            await service.check_ready()
        except Unavailable as outage:
            return problem(503, str(outage).partition(":")[0])  # open to all, so it names no address
        return JSONResponse({"status": "ready"})

    @app.get("/", include_in_schema=False)
    async def chat_page() -> Response:
        return FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY})

    app.mount("/page", StaticFiles(directory=_PAGE))
    app.openapi().setdefault("components", {})["securitySchemes"] = openapi.SECURITY_SCHEMES
    return app
