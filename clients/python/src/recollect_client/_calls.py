"""Each operation, written once. The sync and async clients turn these into methods."""

from collections.abc import Iterable, Mapping
from typing import Unpack
from uuid import uuid4

from . import types as t
from ._http import Call


def add(
    messages: t.AnyMessage | Iterable[t.AnyMessage],
    *,
    idempotency_key: str | None = None,
    **options: Unpack[t.AddOptions],
) -> Call[t.AddReply]:
    """Stores one message or several, all or none. A string is something that the user said.

    The client's own retries never store twice. To make your own safe too, pass an `idempotency_key`.
    """
    several = [messages] if isinstance(messages, str | Mapping | t.Model) else messages
    body = {"messages": [{"content": m} if isinstance(m, str) else m for m in several], **options}
    return Call("POST", ("messages",), body, idempotency_key=idempotency_key or str(uuid4()))


def context(message: str, **options: Unpack[t.ContextOptions]) -> Call[t.Block]:
    """Returns what an assistant should know before it answers this message. It calls no model."""
    return Call("POST", ("context",), {"message": message, **options})


def recall(question: str, **options: Unpack[t.RecallOptions]) -> Call[t.Result]:
    """Returns the evidence on a question and, where the server has a model, an answer."""
    return Call("POST", ("recall",), {"question": question, **options})


def outline(*, page_size: int | None = None) -> Call[t.Tag]:
    """Yields the tags under which the space is filed."""
    return Call("GET", ("outline",), query={"limit": page_size})


def conversations(*, page_size: int | None = None) -> Call[t.Conversation]:
    """Yields the conversations."""
    return Call("GET", ("conversations",), query={"limit": page_size})


def messages(conversation: str, *, page_size: int | None = None) -> Call[t.Message]:
    """Yields the messages of a conversation, in order."""
    return Call("GET", ("conversations", conversation, "messages"), query={"limit": page_size})


def facts(
    subject: str | None = None,
    *,
    search: str | None = None,
    standing: bool = False,
    outdated: bool = False,
    page_size: int | None = None,
) -> Call[t.Note]:
    """Yields the facts that hold. `standing` keeps only those for every turn, and `outdated` adds those that ended."""
    query = {"subject": subject, "search": search, "standing": standing, "outdated": outdated, "limit": page_size}
    return Call("GET", ("facts",), query=query)


def add_fact(text: str, **options: Unpack[t.FactOptions]) -> Call[t.NoteDetail]:
    """Files a fact as it is written, with no model."""
    return Call("POST", ("facts",), {"text": text, **options}, repeatable=False)


def correct_fact(id: str, text: str) -> Call[t.NoteDetail]:
    """Replaces a wrong fact. The new one has an id of its own."""
    return Call("POST", ("facts", id, "correct"), {"text": text}, repeatable=False)


def retract_fact(id: str) -> Call[t.NoteDetail]:
    """Marks a fact as wrong. Its messages stay."""
    return Call("POST", ("facts", id, "retract"))


def end_fact(id: str) -> Call[t.NoteDetail]:
    """Records that a fact was true, and holds no longer."""
    return Call("POST", ("facts", id, "end"))


def set_standing(id: str, *, standing: bool = True) -> Call[t.NoteDetail]:
    """Says whether a fact is given on every turn."""
    return Call("POST", ("facts", id, "standing"), {"standing": standing})


def retention() -> Call[t.Retention]:
    """Returns how long the space keeps what is stored."""
    return Call("GET", ("retention",))


def set_retention(days: int) -> Call[t.Retention]:
    """Erases what was stored more than `days` ago, now and from now on. 0 keeps everything."""
    return Call("PUT", ("retention",), {"days": days})


def forget_message(conversation: str, id: str, *, dry_run: bool = False) -> Call[t.Forgotten]:
    """Erases a message and what was derived from it."""
    return Call("DELETE", ("conversations", conversation, "messages", id), query={"dry_run": dry_run})


def forget_conversation(conversation: str, *, dry_run: bool = False) -> Call[t.Forgotten]:
    """Erases a conversation and what was derived from it."""
    return Call("DELETE", ("conversations", conversation), query={"dry_run": dry_run})


def forget_episode(id: str, *, dry_run: bool = False) -> Call[t.Forgotten]:
    """Erases an episode."""
    return Call("DELETE", ("episodes", id), query={"dry_run": dry_run})


def forget_before(before: t.Time, **options: Unpack[t.ForgetOptions]) -> Call[t.Forgotten]:
    """Erases what was said before a time."""
    return Call("POST", ("forget",), {"before": before, **options})


def forget_everything(*, dry_run: bool = False) -> Call[t.Forgotten]:
    """Erases the whole space."""
    return Call("DELETE", (), query={"dry_run": dry_run})


def record_episodes(episodes: Iterable[t.Episode], *, wait: bool = False) -> Call[t.RecordEpisodesResult]:
    """Stores whole runs of tasks, all or none."""
    return Call("POST", ("episodes",), {"episodes": list(episodes), "wait": wait})


def append_steps(
    id: str, steps: Iterable[t.Step], *, start: int | None = None, **options: Unpack[t.AppendOptions]
) -> Call[t.Appended]:
    """Adds steps as an agent runs. A new episode needs a `task`. `start` is the number of the first, from 0."""
    return Call("POST", ("episodes", id, "steps"), {"steps": list(steps), "from": start, **options})


def set_reward(id: str, reward: float) -> Call[None]:
    """Says how well an episode went."""
    return Call("PUT", ("episodes", id, "reward"), {"reward": reward})


def next_steps(task: str, **options: Unpack[t.NextOptions]) -> Call[t.NextReply]:
    """Returns what earlier runs did next from a state like this."""
    return Call("POST", ("episodes", "next"), {"task": task, **options})


def similar_episodes(task: str, **options: Unpack[t.SimilarOptions]) -> Call[t.SimilarReply]:
    """Returns the episodes that are nearest to a task."""
    return Call("POST", ("episodes", "similar"), {"task": task, **options})


def episodes(*, page_size: int | None = None) -> Call[t.EpisodeSummary]:
    """Yields the episodes, without their steps."""
    return Call("GET", ("episodes",), query={"limit": page_size})


def episode(id: str, *, start: int = 0, limit: int | None = None) -> Call[t.Trajectory]:
    """Returns an episode with up to `limit` steps. If there are more, pass `next_from` as `start`."""
    return Call("GET", ("episodes", id), query={"from": start, "limit": limit})


def info() -> Call[t.ServerInfo]:
    """Returns the server's version, and what the key allows."""
    return Call("GET", ("info",))


def spaces(prefix: str | None = None, *, page_size: int | None = None) -> Call[t.SpaceInfo]:
    """Yields the spaces that the key may read."""
    return Call("GET", ("spaces",), query={"prefix": prefix, "limit": page_size})


def create_key(spaces: list[str], **options: Unpack[t.KeyOptions]) -> Call[t.CreatedKey]:
    """Makes a key, whose secret is shown only in this reply. It needs an admin key."""
    return Call("POST", ("keys",), {"spaces": spaces, **options}, repeatable=False)


def list_keys() -> Call[t.Key]:
    """Yields the keys that this admin key may revoke."""
    return Call("GET", ("keys",))


def revoke_key(id: str) -> Call[None]:
    """Ends a key at once."""
    return Call("DELETE", ("keys", id))
