"""The reference port: the engine behind the protocol."""

from typing import BinaryIO

import msgspec
from msgspec.structs import asdict

import spoons
from spoons import Event, State
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Ask, NoGame, Request, answer
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.text import shorten

_FEATURES = (*wire.FEATURES, "leave", "view")
_DECODER: msgspec.json.Decoder[wire.AnyMessage] = msgspec.json.Decoder(wire.AnyMessage)
_SUPPORTS = wire.Supports(**{name: each.values for name, each in OPTIONS.items() if each.added})


class ReferencePort:
    """Answers requests, and holds the one game that they speak of."""

    def __init__(self) -> None:
        self._state: State | None = None
        self._last_events: tuple[Event, ...] = ()

    def handle(self, request: codec.Json) -> codec.Json:
        """The reply as a dict, for use in this process."""
        return dict(codec.as_json(self.reply(codec.encode(request))))

    def reply(self, line: bytes) -> wire.Greeting | wire.Reply | wire.Shown:
        """The reply to any line at all. One that is not well formed leaves the game as it is."""
        try:
            message = _parse(line)
            if isinstance(message, wire.Hello):
                return wire.Greeting(message.id, wire.PROTOCOL, "spoons-spec", _FEATURES, _SUPPORTS)
            if isinstance(message, wire.Show):
                return wire.Shown(message.id, self._shown_to(message.player))
            exchange = answer(self._state, _request_in(message))
        except (ValueError, NoGame) as error:
            return wire.Reply(_id_in(line), error="bad_request", message=shorten(str(error)))
        if exchange.after is not exchange.before:
            self._state, self._last_events = exchange.after, exchange.events or ()
        return wire.Reply(message.id, **asdict(exchange.outcome()))

    def _shown_to(self, player: int) -> codec.Json:
        """All that a player may know of the state and of the last accepted action."""
        if self._state is None:
            raise NoGame("no game has been started")
        return {
            "table": spoons.view(self._state, player),
            "events": spoons.view_events(self._last_events, player),
            "moves": spoons.legal_moves(self._state, player),
        }


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    port = ReferencePort()
    # Of a line that is too long, just enough is kept to see that it is.
    while rest := (line := requests.readline(codec.MAX_LINE + 3)):
        while rest and not rest.endswith(b"\n"):
            rest = requests.readline(codec.MAX_LINE)
        reply = port.reply(line.removesuffix(b"\n").removesuffix(b"\r"))
        replies.write(codec.encode(reply) + b"\n")
        replies.flush()


def _parse(line: bytes) -> wire.AnyMessage:
    if len(line) > codec.MAX_LINE:
        raise ValueError("the line is longer than 1 MB")
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        # The slower way explains the fault better, and can read a lone surrogate in a word.
        message: wire.AnyMessage = msgspec.convert(codec.decode(line), wire.AnyMessage)
        return message


def _request_in(message: wire.New | wire.Act | wire.Legal) -> Request:
    if isinstance(message, wire.Act):
        return message.action
    return message.rules if isinstance(message, wire.New) else Ask(message.player)


def _id_in(line: bytes) -> wire.Id | None:
    try:
        found = codec.decode(line)["id"] if len(line) <= codec.MAX_LINE else None
    except (ValueError, LookupError, TypeError):
        return None
    return found if type(found) in (int, str) else None
