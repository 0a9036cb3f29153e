"""Turns a method into a route. Its parameters are the request's fields, and its answer or problem is sent as JSON."""

import inspect
import json
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, ValidationError, create_model
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from ss.apps.studio.folder import Changed, Forbidden, Gone
from ss.lang import limits
from ss.lang.diagnostics import Problem, StruskyError

_STATUS: dict[type, int] = {Forbidden: 403, Changed: 409, Gone: 410}


def route(handle: Callable[..., Awaitable[Any]], method: str) -> Route:
    """The route at /api/ followed by the method's name. A request must give each parameter that has no default."""
    fields: dict[str, Any] = {
        name: (each.annotation, ... if each.default is each.empty else each.default)
        for name, each in inspect.signature(handle).parameters.items()
    }
    model = create_model(handle.__name__, **fields)

    async def with_fields(request: Request) -> Any:
        return await handle(**dict(await _read(request, model)))

    return _route(handle.__name__, with_fields, method)


def raw_route(handle: Callable[[Request], Awaitable[Any]]) -> Route:
    """Like `route`, for a POST whose body is not JSON."""
    return _route(handle.__name__, handle, "POST")


def _route(name: str, handle: Callable[[Request], Awaitable[Any]], method: str) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            answer = await handle(request)
        except ClientDisconnect:  # its tab was closed half way
            return Response(status_code=400)
        except StruskyError as error:
            status = _STATUS.get(type(error), 400)
            first = error.diagnostics[0]
            return _json(
                {"message": f"{first.span}: {first.title}" if first.span else first.title, "fix": first.hint}, status
            )
        return answer if isinstance(answer, Response) else _json(answer)

    return Route(f"/api/{name}", endpoint, methods=[method])


async def _read(request: Request, fields: type[BaseModel]) -> BaseModel:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > 8 * limits.SOURCE_BYTES:
            raise Problem("That is too much text for one program.", "Keep data in its own file.")
    try:
        return fields.model_validate_json(body) if body else fields.model_validate(dict(request.query_params))
    except ValidationError:
        raise Problem("The studio could not read that request.", "Load the page again.") from None


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")  # as ASCII, which holds any text
