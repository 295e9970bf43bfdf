"""A conversation with one running port: requests go in, and replies come out to be judged."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.conformance.port.breakdowns import Breakdown, is_reply, logged_with_id, no_reply
from spoons_verify.conformance.port.connection import Connection, Sendable
from spoons_verify.conformance.port.connection import Launcher as Launcher
from spoons_verify.conformance.port.replies import as_object
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.compare import plainly_agrees, scope_of
from spoons_verify.referee.findings import Finding, judge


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

    def judge(self, exchange: Exchange, reply: RawReply) -> Finding | None:
        """What is wrong with the reply, as far as the port's features go."""
        if reply.outcome and plainly_agrees(exchange, reply.outcome, self.scope):
            return None
        record = reply.record()
        finding = judge(exchange, record, self.scope)
        if finding and not is_reply(record):
            return replace(finding, message=finding.message + no_reply(reply.line))
        return finding
