import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from itertools import count
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

import httpx

from . import _calls, _http
from ._http import Call

P = ParamSpec("P")
T = TypeVar("T")


class _Sender:
    _client: httpx.AsyncClient
    _retries: int
    _prefix: tuple[str, ...]

    async def _send(self, call: Call[Any]) -> Any:  # noqa: ANN401
        request = call.request(self._client, self._prefix)
        for attempt in count():
            outcome: httpx.Response | httpx.TransportError
            try:
                outcome = await self._client.send(request)
            except httpx.TransportError as error:
                outcome = error
            if attempt >= self._retries or (seconds := _http.pause(call, outcome, attempt)) is None:
                return _http.result(outcome, request)
            await asyncio.sleep(seconds)


def _one(build: Callable[P, Call[T]]) -> Callable[Concatenate[_Sender, P], Coroutine[Any, Any, T]]:
    async def method(self: _Sender, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return cast(T, await self._send(build(*args, **kwargs)))

    return _http.described(method, build)


def _each(build: Callable[P, Call[T]]) -> Callable[Concatenate[_Sender, P], AsyncIterator[T]]:
    async def method(self: _Sender, /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        call = build(*args, **kwargs)
        while True:
            page = await self._send(call)
            for item in page["items"]:
                yield item
            if "next_cursor" not in page:
                return
            call.query["cursor"] = page["next_cursor"]

    return _http.described(method, build)


class AsyncSpace(_Sender):
    """Space, for asyncio."""

    def __init__(self, memory: "AsyncRecollect", name: str) -> None:
        self.name = name
        self._client, self._retries, self._prefix = memory._client, memory._retries, ("v1", "spaces", name)

    add = _one(_calls.add)
    context = _one(_calls.context)
    recall = _one(_calls.recall)
    outline = _each(_calls.outline)
    conversations = _each(_calls.conversations)
    messages = _each(_calls.messages)

    facts = _each(_calls.facts)
    add_fact = _one(_calls.add_fact)
    correct_fact = _one(_calls.correct_fact)
    retract_fact = _one(_calls.retract_fact)
    end_fact = _one(_calls.end_fact)
    set_standing = _one(_calls.set_standing)

    retention = _one(_calls.retention)
    set_retention = _one(_calls.set_retention)
    forget_message = _one(_calls.forget_message)
    forget_conversation = _one(_calls.forget_conversation)
    forget_episode = _one(_calls.forget_episode)
    forget_before = _one(_calls.forget_before)
    forget_everything = _one(_calls.forget_everything)

    record_episodes = _one(_calls.record_episodes)
    append_steps = _one(_calls.append_steps)
    set_reward = _one(_calls.set_reward)
    next_steps = _one(_calls.next_steps)
    similar_episodes = _one(_calls.similar_episodes)
    episodes = _each(_calls.episodes)
    episode = _one(_calls.episode)


class AsyncRecollect(_Sender):
    """Recollect, for asyncio."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float | httpx.Timeout | None = _http.DEFAULT_TIMEOUT,
        retries: int = 3,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._client = httpx.AsyncClient(transport=transport, **_http.settings(url, key, timeout))
        self._retries, self._prefix = retries, ("v1",)

    def space(self, name: str) -> AsyncSpace:
        """Returns the handle of a space, without a request."""
        return AsyncSpace(self, name)

    info = _one(_calls.info)
    spaces = _each(_calls.spaces)
    create_key = _one(_calls.create_key)
    list_keys = _each(_calls.list_keys)
    revoke_key = _one(_calls.revoke_key)

    async def close(self) -> None:
        await self._client.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
