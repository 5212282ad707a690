#!/usr/bin/env python3
"""Compare Recollect with Mem0 on LoCoMo and on a long made-up history.

Both get the same messages, a conversation a call, embed them with the same
MiniLM and use no chat model. Mem0 runs in this process on its local store;
Recollect runs as a server on a SQLite file, so its times include HTTP.

Needs Go and `pip install mem0ai sentence-transformers`. Exits with 1 unless
Recollect has the higher recall@10, searches 3 times and ingests 2 times as fast.
"""

import argparse
import http.client
import itertools
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

ROOT = Path(__file__).resolve().parent.parent
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
K = 10
MIN_SEARCH_GAIN = 3
MIN_INGEST_GAIN = 2

Message = dict[str, str]  # as in a native history file


@dataclass
class Space:
    """A history, and questions with the ids of the messages that answer them, if known."""

    name: str
    messages: list[Message]
    questions: list[tuple[str, set[str]]]

    def conversations(self) -> list[list[Message]]:
        """Return the messages, grouped."""
        return [list(group) for _, group in itertools.groupby(self.messages, lambda m: m["conversation"])]


class System(Protocol):
    """A memory under test."""

    def ingest(self, space: Space) -> None:
        """Return once all messages are stored and embedded."""

    def search(self, space: Space, question: str) -> list[str]:
        """Return the ids of the best K messages."""


class Recollect:
    """A client of `recollect serve`."""

    def __init__(self, address: str) -> None:
        self.connection = http.client.HTTPConnection(address, timeout=1800)

    def post(self, space: Space, route: str, body: dict[str, Any]) -> dict[str, Any]:
        """Send a request, and return its reply."""
        path = f"/v1/spaces/{space.name}/{route}"
        self.connection.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        reply: dict[str, Any] = json.load(response)
        if response.status >= 300 or reply.get("warnings"):
            sys.exit(f"Recollect: {path}: {reply.get('detail') or reply.get('warnings')}")
        return reply

    def ingest(self, space: Space) -> None:
        """Add each conversation, and with the last one wait for the background work."""
        self.connection.close()  # the server may have dropped it while Mem0 ran
        conversations = space.conversations()
        for messages in conversations:
            wait = messages is conversations[-1]
            body = {"conversation": messages[0]["conversation"], "messages": messages, "wait": wait}
            work = self.post(space, "messages", body)["distillation"]
            if wait and work["state"] != "done":
                sys.exit(f"Recollect did not finish embedding: {work}")

    def search(self, space: Space, question: str) -> list[str]:
        """Recall in fast mode."""
        body = {"question": question, "mode": "fast", "limit": K, "now": space.messages[-1]["time"]}
        evidence = self.post(space, "recall", body)["evidence"]
        return list(dict.fromkeys(source["message"] for item in evidence for source in item["sources"]))[:K]


class Mem0:
    """Mem0 with infer=False. It searches text alone, so the speaker's name goes into the text."""

    def __init__(self, folder: Path) -> None:
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder))  # both are read on import
        from mem0 import Memory

        store = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": 384}
        self.memory = Memory.from_config(
            {
                "embedder": {"provider": "huggingface", "config": {"model": MODEL}},
                "vector_store": {"provider": "qdrant", "config": store},
                "llm": {"provider": "openai", "config": {"api_key": "never used"}},
                "history_db_path": str(folder / "history.db"),
            }
        )
        self.sources: dict[str, str] = {}

    def ingest(self, space: Space) -> None:
        """Add each conversation."""
        for messages in space.conversations():
            turns = [{"role": "user", "content": f"{m['speaker']}: {m['content']}"} for m in messages]
            added = self.memory.add(turns, user_id=space.name, infer=False)["results"]
            self.sources.update((memory["id"], m["id"]) for memory, m in zip(added, messages, strict=True))

    def search(self, space: Space, question: str) -> list[str]:
        """Search with no floor on the score."""
        found = self.memory.search(question, top_k=K, filters={"user_id": space.name}, threshold=0.0)["results"]
        return [self.sources[memory["id"]] for memory in found]


@contextmanager
def serve(binary: Path, folder: Path) -> Iterator[Recollect]:
    """Run a server on a free loopback port, with none of the user's settings."""
    log = folder / "server.log"
    env = {name: value for name, value in os.environ.items() if not name.startswith("RECOLLECT_")}
    flags = ["--addr", "127.0.0.1:0", "--store", str(folder / "memory.db"), "--wait-timeout", "9m"]
    with log.open("w") as sink, subprocess.Popen([str(binary), "serve", *flags], env=env, stderr=sink) as server:
        try:
            deadline = time.monotonic() + 60
            while not (address := re.search(r"url=http://(\S+)\s", log.read_text())):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"Recollect did not start: {log.read_text()}")
                time.sleep(0.05)
            yield Recollect(address[1])
        finally:
            server.terminate()


def read_locomo(path: Path) -> list[Space]:
    """Read each sample's turns, and its questions of categories 1 to 4 that cite a turn."""
    spaces = []
    for sample in json.loads(path.read_text(encoding="utf-8")):
        talk, space = sample["conversation"], Space(sample["sample_id"], [], [])
        sessions = [key for key in talk if re.fullmatch(r"session_\d+", key)]
        for session in sorted(sessions, key=lambda key: int(key.removeprefix("session_"))):
            when = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for turn in talk[session]:
                caption = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                said = {"speaker": turn["speaker"], "content": turn["text"] + caption, "time": when.isoformat()}
                space.messages.append({"conversation": session, "id": turn["dia_id"], **said})
        ids = {m["id"] for m in space.messages}
        for item in sample["qa"]:
            cited = re.findall(r"D:?0*(\d+):0*(\d+)", " ".join(item.get("evidence", [])))
            if item["category"] != 5 and (gold := ids & {f"D{session}:{turn}" for session, turn in cited}):
                space.questions.append((item["question"], gold))
        spaces.append(space)
    return spaces


def generate(folder: Path, messages: int) -> Space:
    """Make up a history. Its questions have no known answers, so they only measure time."""
    command = ["go", "run", "./internal/dev/bench", "corpus", "-dir", str(folder), "-messages", str(messages)]
    subprocess.run(command, cwd=ROOT, check=True)
    history, questions = (
        [json.loads(line) for line in (folder / name).read_text(encoding="utf-8").splitlines()]
        for name in ("history.jsonl", "questions.jsonl")
    )
    return Space("made-up", history, [(question, set()) for question in questions])


@dataclass
class Figures:
    """What one system did on one data set."""

    ingest_rate: float = 0
    search_ms: list[float] = field(default_factory=list)
    recalls: list[float] = field(default_factory=list)

    def percentile(self, p: int) -> float:
        """Return the least time that p searches in a hundred kept to."""
        return sorted(self.search_ms)[math.ceil(p * len(self.search_ms) / 100) - 1]

    def __str__(self) -> str:
        recall = f", recall@{K} {statistics.fmean(self.recalls):.3f}" if self.recalls else ""
        return (
            f"ingest {self.ingest_rate:.0f} messages/s, "
            f"search p50 {self.percentile(50):.1f} ms, p95 {self.percentile(95):.1f} ms{recall}"
        )


def measure(system: System, spaces: list[Space]) -> Figures:
    """Ingest all spaces, then ask each question once. Loading the model is not timed."""
    warm_up = Space("warm-up", spaces[0].messages[:8], [])
    system.ingest(warm_up)
    system.search(warm_up, "What has happened?")
    start = time.perf_counter()
    for space in spaces:
        system.ingest(space)
    figures = Figures(sum(len(space.messages) for space in spaces) / (time.perf_counter() - start))
    for space in spaces:
        for question, gold in space.questions:
            start = time.perf_counter()
            found = system.search(space, question)
            figures.search_ms.append(1000 * (time.perf_counter() - start))
            if gold:
                figures.recalls.append(len(gold.intersection(found)) / len(gold))
    return figures


def compare(title: str, spaces: list[Space], binary: Path, folder: Path) -> bool:
    """Print both systems' figures on new stores, and report whether Recollect meets its targets."""
    folder.mkdir()
    messages, questions = sum(len(s.messages) for s in spaces), sum(len(s.questions) for s in spaces)
    print(f"{title}: {messages} messages, {questions} questions", flush=True)
    with serve(binary, folder) as recollect:
        ours = measure(recollect, spaces)
    print(f"  Recollect: {ours}", flush=True)
    theirs = measure(Mem0(folder), spaces)
    print(f"  Mem0 {version('mem0ai')}: {theirs}")
    search, ingest = theirs.percentile(50) / ours.percentile(50), ours.ingest_rate / theirs.ingest_rate
    print(f"  Recollect searches {search:.1f} times and ingests {ingest:.1f} times as fast", flush=True)
    finds_more = not ours.recalls or sum(ours.recalls) > sum(theirs.recalls)
    return finds_more and search >= MIN_SEARCH_GAIN and ingest >= MIN_INGEST_GAIN


def main() -> int:
    """Run both comparisons."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("locomo", type=Path, help="locomo10.json, or a part of it")
    parser.add_argument("--messages", type=int, default=10_000, help="in the made-up history; 0 leaves it out")
    parser.add_argument("--binary", type=Path, help="the recollect binary (default: build it)")
    args = parser.parse_args()
    try:
        sets = {"LoCoMo": read_locomo(args.locomo)}
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read {args.locomo} as a LoCoMo file: {error!r}")
    with tempfile.TemporaryDirectory(prefix="recollect-mem0-") as name:
        folder = Path(name)
        binary = (args.binary or folder / "recollect").resolve()
        if not args.binary:
            subprocess.run(["go", "build", "-o", str(binary), "./cmd/recollect"], cwd=ROOT, check=True)
        if args.messages > 0:
            sets["Made-up"] = [generate(folder, args.messages)]
        passed = [compare(title, spaces, binary, folder / title) for title, spaces in sets.items()]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
