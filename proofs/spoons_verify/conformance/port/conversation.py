"""A conversation with one running port: requests go in, and replies come out."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from spoons import DECK, Deal, Reshuffle
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.conformance.port.breakdowns import Breakdown, is_reply, logged_with_id
from spoons_verify.conformance.port.connection import Connection, Sendable
from spoons_verify.conformance.port.connection import Launcher as Launcher
from spoons_verify.conformance.port.replies import as_object
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.options import OPTIONS, additions_in
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnShuffle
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
        self._own_greeting, self.greeting = self.greeting, launcher.assumed or self.greeting
        self._last_shown: Table | None = None
        self.scope = scope_of(self.greeting)
        self._decoder: msgspec.json.Decoder[Any] = _FULL if self.scope.events else _NO_EVENTS

    def post(self, requests: Iterable[Sendable]) -> None:
        assumed = self.greeting is not self._own_greeting
        super().post(map(self._as_it_asked, requests) if assumed else requests)

    def _as_it_asked(self, request: Sendable) -> Sendable:
        """Whatever `hello` is assumed, a port is sent no addition that it has not asked for."""
        if isinstance(request, Proposal):
            unlisted = {*additions_in(request)} - {*self._own_greeting.listed()}
            return replace(request, **{name: OPTIONS[name].default for name in unlisted})
        if isinstance(request, OwnShuffle) and not self._own_greeting.offers("shuffles"):
            discard = self._last_shown.discard if self._last_shown else ()
            return Deal(DECK) if isinstance(request, OwnDeal) else Reshuffle(discard)
        return request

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
        self._last_shown = said.state if said else None
        return RawReply(line, said)
