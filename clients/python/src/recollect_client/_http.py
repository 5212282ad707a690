"""What the sync and async clients share: a request's form, its errors, and when to send it again."""

import functools
import inspect
import json
import os
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import httpx

from . import errors

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])

# Longer than the server's longest default wait, a deep recall of 300 seconds.
DEFAULT_TIMEOUT = httpx.Timeout(330, connect=5)
_LONGEST_PAUSE = 30

_ERRORS: dict[int, type[errors.RecollectError]] = {
    **dict.fromkeys([400, 413, 422], errors.InvalidRequest),
    401: errors.Unauthorized,
    403: errors.Forbidden,
    404: errors.NotFound,
    409: errors.Conflict,
    429: errors.RateLimited,
    **dict.fromkeys([408, 502, 503, 504], errors.Unavailable),
}


@dataclass
class Call(Generic[T]):
    """A request whose reply is a T or, for a list, holds items that are. The path is given as its segments."""

    method: str
    path: tuple[str, ...]
    body: Mapping[str, object] | None = None
    query: dict[str, Any] = field(default_factory=dict)
    idempotency_key: str | None = None
    repeatable: bool = True  # sending it twice does no harm

    def request(self, http: httpx.Client | httpx.AsyncClient, prefix: tuple[str, ...]) -> httpx.Request:
        headers = {"Idempotency-Key": self.idempotency_key} if self.idempotency_key else {}
        content = None
        if self.body is not None:
            headers["Content-Type"] = "application/json"
            content = json.dumps(self.body, default=_plain, allow_nan=False)
        path = "/".join(_segment(s) for s in prefix + self.path)
        query = {name: value for name, value in self.query.items() if value is not None}
        return http.build_request(self.method, path, params=query, headers=headers, content=content)


def described(method: F, build: Callable[..., object]) -> F:
    """Gives a method the name, docstring and parameters of the function that builds its call, for help() and mocks."""
    functools.update_wrapper(method, build, assigned=("__name__", "__doc__"))
    receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    vars(method)["__signature__"] = inspect.Signature([receiver, *inspect.signature(build).parameters.values()])
    return method


def _segment(name: str) -> str:
    if not name:
        raise errors.InvalidRequest(f"a space or an id cannot be {name!r}")
    # httpx resolves a bare "..", so forgetting a conversation of that name would forget its space.
    return quote(name, safe="") if name.strip(".") else "%2E" * len(name)


def _plain(value: object) -> object:
    if isinstance(value, datetime) and value.tzinfo is None:
        value = value.astimezone()  # to Python it is local time, and to the server it would be UTC
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if dump := getattr(value, "model_dump", None):  # a message of openai or LangChain
        return dump(mode="json")
    raise TypeError(f"{type(value).__name__} cannot be sent as JSON")


def settings(url: str | None, key: str | None, timeout: float | httpx.Timeout | None) -> dict[str, Any]:
    """Returns the arguments of an httpx client."""
    base = httpx.URL(url or os.environ.get("RECOLLECT_URL") or "http://127.0.0.1:8420")
    if base.scheme not in ("http", "https"):
        raise ValueError("the URL of the server must start with http:// or https://")
    key = (os.environ.get("RECOLLECT_KEY", "") if key is None else key).strip()
    return {
        "base_url": base,
        "headers": {"Authorization": f"Bearer {key}"} if key else {},
        "timeout": timeout,
        "trust_env": base.host not in ("127.0.0.1", "::1", "localhost"),  # local memory never goes to a proxy
    }


def result(outcome: httpx.Response | httpx.TransportError, request: httpx.Request) -> Any:  # noqa: ANN401
    """Returns the JSON of a reply, or raises its error."""
    if isinstance(outcome, httpx.TransportError):
        where = request.url.netloc.decode()
        raise errors.Unavailable(f"no reply from {where}: is `recollect serve` running? ({outcome!r})") from outcome
    if outcome.status_code == 204:
        return None
    try:
        reply = outcome.json()
    except ValueError:
        reply = None
    if not isinstance(reply, dict):
        reply = {"detail": f"HTTP {outcome.status_code}, and the reply is not Recollect's: check the URL or the proxy"}
    elif outcome.is_success:
        return reply
    raise _ERRORS.get(outcome.status_code, errors.RecollectError)(
        reply.get("detail", f"HTTP {outcome.status_code}"),
        status=outcome.status_code,
        field=(reply.get("errors") or [{}])[0].get("location"),
        request_id=outcome.headers.get("X-Request-Id"),
        retry_after=_retry_after(outcome),
    )


def _retry_after(response: httpx.Response) -> float | None:
    seconds = response.headers.get("Retry-After", "")
    return float(seconds) if seconds.isdecimal() else None


def pause(call: Call[Any], outcome: httpx.Response | httpx.TransportError, attempt: int) -> float | None:
    """Returns the seconds to wait before sending a call again, or None if it is not to be."""
    backoff: float = min(0.5 * 2**attempt, 8) * random.uniform(0.5, 1)
    if isinstance(outcome, httpx.TransportError):
        unsent = isinstance(outcome, httpx.ConnectError | httpx.ConnectTimeout | httpx.PoolTimeout)
        return backoff if unsent or call.repeatable else None
    error = _ERRORS.get(outcome.status_code)
    if error is errors.RateLimited or error is errors.Unavailable and call.repeatable:
        seconds = _retry_after(outcome) or backoff
        return seconds if seconds <= _LONGEST_PAUSE else None
    return None
