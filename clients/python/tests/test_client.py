import asyncio
import inspect
import socket
import subprocess
import time
from datetime import UTC, date, datetime
from pathlib import Path

import httpx
import pytest
from conftest import command, serve
from openai.types.chat import ChatCompletionMessage

import recollect_client as rc
from recollect_client import AsyncRecollect, AsyncSpace, Recollect, Space


def test_add_recall_and_forget(space: Space) -> None:
    said = datetime.fromisoformat("2025-03-10T09:00:00+01:00")
    added = space.add({"content": "I adopted a dog yesterday.", "speaker": "Ada", "time": said}, conversation="pets")
    space.add(["I keep bees.", ChatCompletionMessage(role="assistant", content="Bees need water.")], wait=True)
    assert [m["role"] for m in space.messages("default")] == ["user", "assistant"]

    best = space.recall("When did Ada get her dog?", filter={"before": date(2025, 4, 1)})["evidence"][0]
    assert best["happened"] == {"from": "2025-03-09", "to": "2025-03-09"}
    assert best["sources"] == [{"conversation": "pets", "message": added["ids"][0]}]
    assert "adopted a dog" in space.context("When did I adopt my dog?")["context"]
    assert list(space.outline())

    assert space.forget_everything(dry_run=True)["messages"] == 3
    assert space.forget_message("pets", added["ids"][0])["messages"] == 1
    assert space.recall("dog")["evidence"] == []
    assert space.forget_before(date(2025, 4, 1))["messages"] == 0
    assert space.forget_everything()["messages"] == 2


def test_a_time_with_no_zone_is_local(space: Space, monkeypatch: pytest.MonkeyPatch) -> None:
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        space.add({"content": "Good morning.", "time": datetime(2025, 3, 10, 7)})
    time.tzset()
    assert next(space.messages("default"))["time"] == "2025-03-10T07:00:00+09:00"


@pytest.mark.parametrize("name", ["..", ".", "a/b", "100%", "%2F", "x y+z?#", "猫"])
def test_an_id_is_only_an_id(space: Space, name: str) -> None:
    space.add("This stays.")
    space.add([{"id": name, "content": "One."}, {"content": "Two."}], conversation=name)
    assert space.forget_message(name, name)["messages"] == 1
    assert space.forget_conversation(name)["messages"] == 1
    with pytest.raises(rc.InvalidRequest):
        space.forget_message("default", "")
    assert [(c["id"], c["messages"], c["preview"]) for c in space.conversations()] == [("default", 1, "This stays.")]


def test_facts(space: Space) -> None:
    wrong = space.add_fact("Ada lives in Lisbon.", subject="Ada", attribute="city", value="Lisbon")
    space.correct_fact(wrong["id"], "Ada lives in Porto.")
    rule = space.add_fact("Always give prices with VAT.", standing=True)
    assert [f["text"] for f in space.facts("Ada")] == ["Ada lives in Porto."]
    assert ("standing", rule["text"]) in [(e["why"], e["text"]) for e in space.context("Thanks!")["evidence"]]
    assert [f["id"] for f in space.facts(standing=True, search="prices")] == [rule["id"]]
    assert space.retract_fact(rule["id"])["retracted"]
    assert len(list(space.facts(outdated=True, page_size=1))) == 3


def test_episodes(space: Space) -> None:
    space.record_episodes([{"id": "a", "task": "make tea", "steps": [{"state": "hot kettle", "action": "wait"}]}])
    space.append_steps("b", [{"state": "cold kettle", "action": "boil"}], task="make tea")
    assert space.append_steps("b", [{"state": "hot kettle", "action": "pour"}], start=1)["step_count"] == 2
    space.set_reward("b", 1)
    assert space.next_steps("make tea", state="hot kettle", min_reward=1)["matches"][0]["next"][0]["action"] == "pour"
    assert len(space.similar_episodes("tea")["episodes"]) == 2
    assert space.episode("b", limit=1)["next_from"] == 1
    assert space.forget_episode("a")["episodes"] == 1
    assert [e["id"] for e in space.episodes()] == ["b"]


def test_errors_are_typed(space: Space) -> None:
    with pytest.raises(rc.InvalidRequest, match="must be from 1 to 200") as refused:
        space.recall("dog", limit=201)
    assert (refused.value.status, refused.value.field) == (422, "limit")
    assert refused.value.request_id
    with pytest.raises(rc.NotFound):
        space.episode("missing")
    space.add("One.", idempotency_key="k")
    with pytest.raises(rc.Conflict):
        space.add("Two.", idempotency_key="k")


def test_a_service_makes_a_key_for_each_user(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    create = command(tmp_path, "keys", "create", "--admin", "--write", "--space", "user-*")
    monkeypatch.setenv("RECOLLECT_KEY", subprocess.check_output(create, text=True, env={}))
    with serve(tmp_path) as url, Recollect(url) as admin:
        key = admin.create_key(["user-1"], write=True, expires_at=datetime(2100, 1, 1, tzinfo=UTC))
        with Recollect(url, key["secret"]) as user:
            user.space("user-1").add("Hello.")
            assert user.info()["write_spaces"] == ["user-1"]
            assert list(user.spaces()) == [{"name": "user-1"}]
            with pytest.raises(rc.Forbidden):
                user.space("user-2").recall("Hello")
            admin.revoke_key(key["id"])
            with pytest.raises(rc.Unauthorized):
                user.info()
        assert [k["id"] for k in admin.list_keys() if "revoked" in k] == [key["id"]]
    with Recollect(url, retries=0) as late, pytest.raises(rc.Unavailable, match="recollect serve"):
        late.info()


class Lossy(httpx.HTTPTransport):
    """Delivers every request, and loses the first reply."""

    sent = 0

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        response = super().handle_request(request)
        self.sent += 1
        if self.sent > 1:
            return response
        response.close()
        raise httpx.ReadError("the connection was reset")


def test_a_lost_reply_stores_nothing_twice(url: str, space: Space) -> None:
    space.add("Good morning.")
    for _ in range(2):
        with Recollect(url, transport=(lossy := Lossy())) as client:
            assert client.space(space.name).add("I took my insulin.")["stored"] == 1
            assert lossy.sent == 2
    assert len(list(space.messages("default", page_size=2))) == 3


@pytest.mark.parametrize(
    ("status", "retry_after", "error", "reads", "key_requests"),
    [
        (429, "2", rc.RateLimited, 4, 4),
        (429, "600", rc.RateLimited, 1, 1),
        (503, "2", rc.Unavailable, 4, 1),
        (500, "2", rc.RecollectError, 1, 1),
    ],
)
def test_only_what_is_safe_is_sent_again(
    monkeypatch: pytest.MonkeyPatch, status: int, retry_after: str, error: type, reads: int, key_requests: int
) -> None:
    pauses: list[float] = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    proxy = httpx.MockTransport(lambda _: httpx.Response(status, headers={"Retry-After": retry_after}, text="<html>"))
    client = Recollect(transport=proxy)
    for call, requests in [(client.info, reads), (lambda: client.create_key(["a"]), key_requests)]:
        pauses.clear()
        with pytest.raises(error):
            call()
        assert pauses == [2] * (requests - 1)


def test_local_memory_goes_to_no_proxy(url: str, monkeypatch: pytest.MonkeyPatch) -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        with Recollect(url, retries=0) as client:
            assert client.info()["default_mode"] == "fast"


def test_async(url: str, space: Space) -> None:
    class Busy(httpx.AsyncHTTPTransport):
        refused = False

        async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
            if self.refused:
                return await super().handle_async_request(request)
            self.refused = True
            return httpx.Response(503)

    async def run() -> None:
        async with AsyncRecollect(url, transport=Busy()) as client:
            memory = client.space(space.name)
            await asyncio.gather(*(memory.add(f"Parcel {i} has come.") for i in range(5)))
            assert len([m async for m in memory.messages("default", page_size=2)]) == 5
            assert (await memory.recall("parcel 3"))["status"] == "ok"
            with pytest.raises(rc.InvalidRequest):
                await memory.recall("")

    asyncio.run(run())


@pytest.mark.parametrize(("sync", "twin"), [(Space, AsyncSpace), (Recollect, AsyncRecollect)])
def test_both_clients_have_the_same_methods(sync: type, twin: type) -> None:
    def methods(cls: type) -> dict[str, object]:
        return {
            name: (f.__name__, list(inspect.signature(f).parameters), is_list(f))
            for name, f in vars(cls).items()
            if not name.startswith("_")
        }

    def is_list(f: object) -> bool:
        return inspect.isgeneratorfunction(f) or inspect.isasyncgenfunction(f)

    assert methods(sync) == methods(twin)
