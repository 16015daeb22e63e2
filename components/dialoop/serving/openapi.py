"""The routes' OpenAPI descriptions. FastAPI cannot derive them, as the routes read their own bodies to limit them."""

from typing import Any

from dialoop.serving.messages import MAX_BODY_BYTES, MAX_ID, Answer, Body, OutcomeRequest, Problem, TurnRequest

_MEANINGS = {
    401: "The API token is missing or wrong.",
    404: "There is no such conversation.",
    409: "The turn is out of order, or was answered for another body.",
    410: "The conversation has expired.",
    413: f"The body is longer than {MAX_BODY_BYTES} bytes.",
    422: "The request is malformed, or past a limit.",
    503: "A store or a model is not available. Send the same request again.",
}
_ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "string", "maxLength": MAX_ID}}
_NUMBER = {
    "name": "n",
    "in": "path",
    "required": True,
    "description": "Counts the bot's replies from 0.",
    "schema": {"type": "integer", "minimum": 0},
}
_EXPLAIN = {"name": "explain", "in": "query", "schema": {"type": "boolean", "default": False}}
_SECURITY: dict[str, Any] = {"security": [{}, {"token": []}]}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses}


def _request(body: type[Body], example: dict[str, Any], *parameters: dict[str, Any]) -> dict[str, Any]:
    content = {"application/json": {"schema": body.model_json_schema(), "example": example}}
    return {"parameters": list(parameters), "requestBody": {"content": content}, **_SECURITY}


SECURITY_SCHEMES = {"token": {"type": "http", "scheme": "bearer", "description": "The server's DIALOOP_API_TOKEN."}}
TURN: dict[str, Any] = {
    "responses": {200: {"model": Answer}, **problems(401, 409, 410, 413, 422, 503)},
    "openapi_extra": _request(TurnRequest, {"text": "Hello", "user_id": "u1"}, _ID, _NUMBER, _EXPLAIN),
}
OUTCOME: dict[str, Any] = {
    "responses": {200: {"model": OutcomeRequest}, **problems(401, 404, 410, 413, 422, 503)},
    "openapi_extra": _request(OutcomeRequest, {"value": 1}, _ID),
}
# FastAPI would give a refusal the route's own media type.
_REFUSED = {"description": _MEANINGS[401], "content": {"application/json": {"schema": Problem.model_json_schema()}}}
METRICS: dict[str, Any] = {"responses": {401: _REFUSED}, "openapi_extra": _SECURITY}
