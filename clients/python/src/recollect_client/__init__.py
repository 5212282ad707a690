"""A client for Recollect, long-term memory for LLM agents. Replies are dicts, described in `types`."""

from . import types
from ._async import AsyncRecollect, AsyncSpace
from ._sync import Recollect, Space
from .errors import (
    Conflict,
    Forbidden,
    InvalidRequest,
    NotFound,
    RateLimited,
    RecollectError,
    Unauthorized,
    Unavailable,
)

__all__ = [
    "AsyncRecollect",
    "AsyncSpace",
    "Conflict",
    "Forbidden",
    "InvalidRequest",
    "NotFound",
    "RateLimited",
    "Recollect",
    "RecollectError",
    "Space",
    "Unauthorized",
    "Unavailable",
    "types",
]
