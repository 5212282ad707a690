"""Three memories that suggest actions: none, flat search, and Recollect's next steps."""

import json
import re
import sqlite3
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Sequence
from typing import Any, Protocol, TypedDict

SUGGESTIONS = 5


class Step(TypedDict):
    state: str
    action: str


class Episode(TypedDict):
    id: str
    task: str
    reward: float
    steps: list[Step]


class Memory(Protocol):
    def suggest(self, task: str, state: str, actions: Sequence[str]) -> list[str]:
        """Return the actions that earlier runs took in a like situation, best first."""


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


class NoMemory:
    def suggest(self, task: str, state: str, actions: Sequence[str]) -> list[str]:
        return []


class FlatSearch:
    """Every step as one document of its task and state, ranked by BM25."""

    def __init__(self, episodes: Sequence[Episode]) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.execute("CREATE VIRTUAL TABLE steps USING fts5(text, action UNINDEXED, tokenize=porter)")
        self._db.executemany(
            "INSERT INTO steps VALUES (?, ?)",
            [(f"{e['task']} {s['state']}", s["action"]) for e in episodes for s in e["steps"]],
        )

    def suggest(self, task: str, state: str, actions: Sequence[str]) -> list[str]:
        query = " OR ".join(f'"{word}"' for word in sorted(words(f"{task} {state}")))
        rows = self._db.execute(
            "SELECT action FROM steps WHERE steps MATCH ? ORDER BY rank LIMIT ?", (query, SUGGESTIONS)
        )
        return [action for (action,) in rows]


class RecollectError(Exception):
    """The server refused a request, could not be reached, or gave a degraded answer."""


class NextSteps:
    """A space of a Recollect server."""

    def __init__(self, url: str, space: str, key: str | None) -> None:
        self._url = f"{url.rstrip('/')}/v1/spaces/{urllib.parse.quote(space, safe='')}/episodes"
        self._headers = {"Content-Type": "application/json"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"

    def record(self, episodes: Sequence[Episode]) -> None:
        batch = 20
        for start in range(0, len(episodes), batch):
            self._post("", {"episodes": episodes[start : start + batch], "wait": True})

    def suggest(self, task: str, state: str, actions: Sequence[str]) -> list[str]:
        query = {"task": task, "state": state, "recent_actions": actions, "min_reward": 1, "limit": SUGGESTIONS}
        reply = self._post("/next", query)
        if reply.get("warnings"):
            raise RecollectError("; ".join(reply["warnings"]))
        return [match["next"][0]["action"] for match in reply["matches"]]

    def _post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        request = urllib.request.Request(self._url + path, json.dumps(body).encode(), self._headers)
        try:
            with urllib.request.urlopen(request, timeout=300) as response:
                reply: dict[str, Any] = json.load(response)
        except urllib.error.HTTPError as error:
            raise RecollectError(f"{request.full_url}: {error.code} {error.read().decode()}") from error
        except OSError as error:
            raise RecollectError(f"{request.full_url}: {error}. Is `recollect serve` running?") from error
        return reply
