"""Compares a port's replies with the games that it was sent."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import eq

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from spoons import Move, State
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.connection import ID_ONLY
from spoons_verify.conformance.port.conversation import Port, RawReply
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Ask, Exchange, Game, Request, answer
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.referee.compare import STATE_ONLY, Scope, plainly_agrees
from spoons_verify.referee.findings import Finding, judge
from spoons_verify.referee.misshuffles import judge_shuffled
from spoons_verify.referee.shuffles import Steps, joined
from spoons_verify.referee.stakes import rules_exercised


class Mistake(Struct, frozen=True):
    """A wrong reply to the request of `exchange`. `judge` tells what is wrong with any other."""

    finding: Finding
    exchange: Exchange
    said: codec.Json
    scope: Scope
    judge: Callable[[codec.Json, Scope], Finding | None]
    steps: Steps = ()
    """All that the reply stands for, if shuffles may have come with the request."""
    sent: codec.Json | None = None
    """The reply as it came, if a known failure has been put right in `said`."""

    @property
    def whole(self) -> Exchange:
        """From the state that the port last showed to the one that it should show now."""
        return joined(self.steps or (self.exchange,))

    def mislisted(self) -> set[Move]:
        """The moves that a reply to `legal` wrongly has or lacks, if it is well formed."""
        with suppress(ValueError, TypeError):
            listed = msgspec.convert(self.said.get("moves"), list[Move])
            return {*listed} ^ {*(self.exchange.moves or ())}
        return set()


class Played(Struct):
    """How a game went. Once the port's state has gone astray, no more steps are compared.

    `answered`, `compared` and the indexes count exchanges, unasked shuffles among them.
    """

    game: Game
    answered: int = 0
    compared: int = 0
    unasked: int = 0
    mistakes: dict[int, Mistake] = {}
    wrong: set[int] = set()
    """The mistakes, and the steps that only repeat one of them."""
    astray: bool = False
    breakdown: Breakdown | None = None
    stderr: list[str] = []

    def note(self, index: int, mistake: Mistake, stderr: list[str]) -> None:
        self.mistakes[index], self.astray = mistake, not mistake.finding.in_step
        self.wrong.add(index)
        self.stderr = stderr


class Oracle:
    """Games are sent ahead of their replies, since waiting for each would waste the time."""

    def __init__(self, port: Port, capabilities: Capabilities) -> None:
        self.port, self._capabilities = port, capabilities
        self.unanswered: deque[Game] = deque()
        self._repeated: set[object] = set()

    def send(self, game: Game) -> None:
        self.unanswered.append(game)
        self.port.post([exchange.request for exchange in game])

    def collect(self) -> Played:
        """Read the replies to the oldest game that has been sent."""
        played = Played(self.unanswered[0])
        self.read(played, len(played.game))
        if not played.breakdown:
            self.unanswered.popleft()
        return played

    def play(self, game: Game, *, lockstep: bool = False) -> Played:
        """Play one game. In lockstep, it is known which request a port died of."""
        if not lockstep:
            self.send(game)
            return self.collect()
        played = Played(game)
        for end, exchange in enumerate(game, 1):
            if not played.breakdown:
                self.port.post((exchange.request,))
                self.read(played, end)
        return played

    def read(self, played: Played, end: int) -> None:
        """Read and compare the replies that are still due for `played.game[:end]`."""
        port, scope = self.port, self.port.scope
        if not played.mistakes:
            self._repeated.clear()
        try:
            for index in range(played.answered, end):
                if played.astray:
                    port.next_reply(ID_ONLY)
                else:
                    exchange, reply = played.game[index], port.receive()
                    if not (reply.outcome and plainly_agrees(exchange, reply.outcome, scope)):
                        self.look_closer(played, index, reply)
                    played.compared += 1
                played.answered += 1
        except Breakdown as breakdown:
            played.breakdown = port.broken_by(breakdown)

    def look_closer(self, played: Played, index: int, reply: RawReply) -> None:
        exchange, port = played.game[index], self.port
        if exchange.moves is not None and (self._capabilities.avoid or self._capabilities.shuffles):
            exchange, reply = self._without_spared_moves(exchange, reply)
        # Judging is slow, so a sort of step that goes wrong in the same way again is not judged.
        sort = (exchange.kind, *rules_exercised(exchange), _shape(exchange, reply, port.scope))
        again = sort in self._repeated and exchange.moves is None
        if again and reply.outcome and plainly_agrees(exchange, reply.outcome, STATE_ONLY):
            played.wrong.add(index)
        elif finding := port.judge(exchange, reply):
            self._repeated.add(sort)
            said, verdict = reply.record(), partial(judge, exchange)
            if self._capabilities.shuffles and exchange.moves is None:
                # No shuffle may come here, and that is the thing to say if one did.
                verdict = partial(judged_with_shuffles, exchange.before, exchange.request)
                finding = verdict(said, port.scope) or finding
            played.note(index, Mistake(finding, exchange, said, port.scope, verdict), port.stderr())

    def _without_spared_moves(
        self, exchange: Exchange, reply: RawReply
    ) -> tuple[Exchange, RawReply]:
        request, record = exchange.request, reply.record()
        assert isinstance(request, Ask)

        def counts(listed: object) -> bool:
            with suppress(ValueError, TypeError):
                move: Move = msgspec.convert(listed, Move)
                if move.player == request.player:
                    return not self._capabilities.spares(answer(exchange.before, move))
            return True

        if isinstance(record.get("moves"), list):
            record["moves"] = list(filter(counts, record["moves"]))
        due = tuple(move for move in exchange.moves or () if counts(codec.as_json(move)))
        return replace(exchange, moves=due), RawReply(codec.encode(record), None)


def _shape(exchange: Exchange, reply: RawReply, scope: Scope) -> object:
    """The refusal and the types of the events, each with the fields that are wrong in it."""
    if not (said := reply.outcome):
        return None
    due = {type(event): astuple(event) for event in exchange.events or ()}
    return said.error, *(
        (type(event), *map(eq, astuple(event), due.get(type(event), ())))
        for event in (scope.events and said.events) or ()
    )


def judged_with_shuffles(
    before: State | None, request: Request | OwnShuffle, said: codec.Json, scope: Scope
) -> Finding | None:
    return judge_shuffled(before, request, said, scope)[1]
