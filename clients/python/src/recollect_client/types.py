"""The shapes of arguments and replies. The server's /docs describes each field.

A reply is a plain dict, with times as RFC 3339 text. A newer server may add keys.
"""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, Literal, NotRequired, Protocol, Required, TypedDict, runtime_checkable

# A datetime with no zone is local time. A date, or text with no offset, is in UTC.
Time = datetime | date | str
Kind = Literal["passage", "event", "fact", "topic"]
Mode = Literal["fast", "deep"]
Outcome = Literal["success", "failure", "unknown"]
EventStatus = Literal["planned", "done", "cancelled"]
Interval = TypedDict("Interval", {"from": str, "to": str}, total=False)

# Arguments


class NewMessage(TypedDict, total=False):
    content: str | list[Any] | None
    role: str
    speaker: str | None
    time: Time | None
    expires_at: Time | None
    id: str | None
    conversation: str | None
    metadata: dict[str, Any] | None


@runtime_checkable
class Model(Protocol):
    """A pydantic message, as openai and LangChain have."""

    def model_dump(self, *, mode: str) -> dict[str, Any]: ...


AnyMessage = str | NewMessage | Mapping[str, object] | Model


class AddOptions(TypedDict, total=False):
    conversation: str | None
    wait: bool
    restore: bool
    expires_at: Time | None


class Condition(TypedDict):
    key: str
    op: Literal["eq", "ne", "lt", "lte", "gt", "gte", "in", "contains"]
    value: Any


class Filter(TypedDict, total=False):
    conversations: list[str]
    speakers: list[str]
    after: Time | None
    before: Time | None
    metadata: dict[str, Any]
    where: list[Condition]


class Budget(TypedDict, total=False):
    rounds: int
    tokens: int
    seconds: int


class ContextOptions(TypedDict, total=False):
    recent: list[str]
    conversation: str | None
    max_tokens: int
    limit: int
    now: Time | None
    also: list[str]
    filter: Filter


class RecallOptions(TypedDict, total=False):
    mode: Mode | None
    min_score: float
    limit: int
    max_tokens: int
    now: Time | None
    as_of: Time | None
    also: list[str]
    filter: Filter
    budget: Budget
    explain: bool


class FactOptions(TypedDict, total=False):
    subject: str
    attribute: str
    value: str
    tag: str
    cues: list[str]
    standing: bool
    single: bool
    holds: Interval
    replaces: str
    conversation: str
    speaker: str
    time: Time | None
    expires_at: Time | None
    metadata: dict[str, Any]


class ForgetOptions(TypedDict, total=False):
    conversation: str
    dry_run: bool


class KeyOptions(TypedDict, total=False):
    name: str
    write: bool
    read_spaces: list[str]
    no_forget: bool
    admin: bool
    expires_at: Time | None


class Step(TypedDict, total=False):
    state: str
    action: Required[str]
    observation: str
    time: Time
    metadata: dict[str, Any]


class AppendOptions(TypedDict, total=False):
    task: str
    reward: float | None
    time: Time | None
    metadata: dict[str, Any]


class Episode(TypedDict, total=False):
    id: str
    task: Required[str]
    steps: list[Step]
    reward: float | None
    time: Time | None
    metadata: dict[str, Any]


class EpisodeFilter(TypedDict, total=False):
    after: Time | None
    before: Time | None
    metadata: dict[str, Any]
    max_noise: float
    exclude: list[str]


class _EpisodeSearch(TypedDict, total=False):
    state: str
    min_reward: float | None
    max_reward: float | None
    success_reward: float
    filter: EpisodeFilter
    limit: int
    max_tokens: int


class NextOptions(_EpisodeSearch, total=False):
    recent_actions: list[str]
    failures: int


class SimilarOptions(_EpisodeSearch, total=False):
    alpha: float
    time: Time | None


# Replies


class Distillation(TypedDict):
    state: Literal["done", "pending", "failed"]
    error: str | None


class AddReply(TypedDict):
    stored: int
    unchanged: int
    edited: NotRequired[int]
    forgotten: NotRequired[int]
    skipped: NotRequired[int]
    ids: list[str]
    distillation: Distillation


class Source(TypedDict):
    conversation: str
    message: str


Tag = TypedDict("Tag", {"tag": str, "count": int, "notes": int, "from": NotRequired[str], "to": NotRequired[str]})


class _Content(TypedDict):
    id: str
    kind: Kind
    text: str
    sources: list[Source]
    role: NotRequired[str]
    outdated: NotRequired[bool]
    retracted: NotRequired[bool]
    standing: NotRequired[bool]
    status: NotRequired[EventStatus]
    contradicts: NotRequired[list[str]]


class Evidence(_Content):
    speaker: str
    score: float
    said_at: str | None
    happened: Interval | None
    partly_retracted: NotRequired[bool]
    space: NotRequired[str]


class Usage(TypedDict):
    llm_calls: int
    input_tokens: int
    output_tokens: int
    contents_scored: int
    contents_read: int


class Result(TypedDict):
    status: Literal["ok", "not_found", "partial"]
    answer: str | None
    citations: NotRequired[list[str]]
    evidence: list[Evidence]
    context: str
    left_out: NotRequired[int]
    warnings: list[str]
    usage: Usage
    rounds: NotRequired[list[Any]]


class BlockEvidence(Evidence):
    why: Literal["standing", "recalled"]


class Block(TypedDict):
    context: str
    evidence: list[BlockEvidence]
    tokens: int
    left_out: int
    warnings: list[str]
    usage: Usage


class Conversation(TypedDict):
    id: str
    messages: int
    preview: str
    title: NotRequired[str]
    time: NotRequired[str]


class Message(TypedDict):
    id: str
    conversation: str
    role: str
    content: str
    speaker: NotRequired[str]
    time: NotRequired[str]
    expires_at: NotRequired[str]
    metadata: NotRequired[dict[str, Any]]


class Note(_Content, total=False):
    cues: Required[list[str]]
    tags: Required[list[str]]
    context: str
    speaker: str
    said_at: str
    happened: Interval
    subject: str
    attribute: str
    superseded_by: str


class NoteDetail(Note):
    messages: list[Message]
    history: list[Note]
    statements: list[Any]
    revisions: list[Any]
    links: list[Any]


class Retention(TypedDict):
    days: int


class Forgotten(TypedDict):
    messages: int
    passages: int
    notes: int
    episodes: int


class RecordEpisodesResult(TypedDict):
    stored: int
    unchanged: int
    ids: list[str]
    embedding: Distillation


class Appended(TypedDict):
    stored: int
    unchanged: int
    step_count: int


class EpisodeSummary(TypedDict):
    id: str
    task: str
    reward: float | None
    step_count: int
    time: NotRequired[str]
    metadata: NotRequired[dict[str, Any]]


class Trajectory(EpisodeSummary):
    steps: list[Step]
    next_from: NotRequired[int]


class Match(TypedDict):
    episode: str
    task: str
    step: int
    score: float
    reward: float | None
    outcome: Outcome
    before: list[Step]
    next: list[Step]


class NextReply(TypedDict):
    matches: list[Match]
    failures: NotRequired[list[Match]]
    context: str
    warnings: list[str]


class Neighbour(EpisodeSummary):
    outcome: Outcome
    similarity: float
    distance: float


class SimilarReply(TypedDict):
    episodes: list[Neighbour]
    context: str
    warnings: list[str]


class SpaceInfo(TypedDict):
    name: str


class ServerInfo(TypedDict):
    version: str
    default_mode: Mode
    keys_required: bool
    spaces: list[str]
    write: bool
    write_spaces: list[str]
    forget: bool
    admin: bool
    expires_at: NotRequired[str]


class Key(TypedDict):
    id: str
    name: str
    spaces: list[str]
    write: bool
    created: str
    read_spaces: NotRequired[list[str]]
    no_forget: NotRequired[bool]
    admin: NotRequired[bool]
    expires_at: NotRequired[str]
    revoked: NotRequired[str]


class CreatedKey(Key):
    secret: str
