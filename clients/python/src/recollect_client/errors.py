"""What a call raises. All are RecollectError."""


class RecollectError(Exception):
    """A call failed. `status` is None if no reply came, and `field` names the argument at fault, if one is."""

    def __init__(
        self,
        detail: str,
        status: int | None = None,
        field: str | None = None,
        request_id: str | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(detail)
        self.status = status
        self.field = field
        self.request_id = request_id
        self.retry_after = retry_after


class InvalidRequest(RecollectError):
    """An argument is wrong or past a limit. Nothing was stored."""


class Unauthorized(RecollectError):
    """The key is missing, wrong, revoked or expired."""


class Forbidden(RecollectError):
    """The key does not allow this."""


class NotFound(RecollectError):
    """There is no such conversation, fact, episode or key. An unknown space is merely empty."""


class Conflict(RecollectError):
    """The request contradicts what is stored."""


class RateLimited(RecollectError):
    """The server is busy, and did nothing. Try again after `retry_after` seconds."""


class Unavailable(RecollectError):
    """The server or its store cannot be reached. A write may have landed."""
