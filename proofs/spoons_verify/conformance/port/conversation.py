"""A conversation with one running port: requests go in, and replies come out."""

from typing import Any

import msgspec
from msgspec import Struct

from spoons_verify.conformance.port.breakdowns import Breakdown, is_reply, logged_with_id
from spoons_verify.conformance.port.connection import Connection, Sendable
from spoons_verify.conformance.port.connection import Launcher as Launcher
from spoons_verify.conformance.port.replies import as_object
from spoons_verify.protocol import codec, wire
from spoons_verify.referee.compare import scope_of


class _Said(wire.Outcome, kw_only=True):
    id: int


class _SaidWithoutEvents(_Said, kw_only=True):
    events: Any = None


_FULL, _NO_EVENTS = msgspec.json.Decoder(_Said), msgspec.json.Decoder(_SaidWithoutEvents)


class RawReply(Struct, gc=False):
    """A reply as it came. It has an `outcome` if its types are right.

    The outcome's `events` may be anything if the port does not offer that feature.
    """

    line: bytes
    outcome: wire.Outcome | None

    def record(self) -> codec.Json:
        try:
            record: codec.Json = codec.decode(self.line)
        except ValueError as error:
            raise Breakdown("protocol.lines", f"the port's reply is not JSON: {error}") from None
        return record


class Port(Connection):
    """`post` many requests and `receive` each reply, or `ask` where the next depends on it."""

    def __init__(self, launcher: Launcher) -> None:
        super().__init__(launcher)
        self.scope = scope_of(self.greeting)
        self._decoder: msgspec.json.Decoder[Any] = _FULL if self.scope.events else _NO_EVENTS

    def ask(self, request: Sendable) -> RawReply:
        """Send one request, and wait for its reply."""
        self.post((request,))
        return self.receive()

    def receive(self) -> RawReply:
        """The reply to the oldest request that has been posted."""
        line, said = self.next_reply(self._decoder)
        if not (said and (said.state or said.error or said.moves is not None)):
            record = as_object(line)
            if record and not is_reply(record) and self._replies.comes_again(self._received):
                raise self.broken_by(logged_with_id(line))
        return RawReply(line, said)
