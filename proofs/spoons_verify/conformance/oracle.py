"""Reads a port's replies, has each judged, and keeps track of the state that the port is in."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from operator import eq

import msgspec
from msgspec import Struct, field
from msgspec.structs import astuple, replace

from spoons import Deal, Draw, Move, Pass, Reshuffle, State
from spoons.rules import Proposal
from spoons_verify.claims.facts import position_of
from spoons_verify.conformance.port.breakdowns import Breakdown, is_reply, no_reply
from spoons_verify.conformance.port.conversation import Port, RawReply
from spoons_verify.play.capabilities import Capabilities, Kind
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Ask, Exchange, Game, Request, answer
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnReshuffle, OwnShuffle
from spoons_verify.referee.compare import Scope, plainly_agrees
from spoons_verify.referee.judge import Judgement, as_believed, judge
from spoons_verify.referee.restoring import believed
from spoons_verify.referee.shuffled import dealt_anew
from spoons_verify.referee.stakes import rules_exercised
from spoons_verify.referee.unasked import Steps, joined, settle


class Played(Struct):
    """How a game went. `game` has the right answer to each step, from the state that the port had.

    The indexes count its steps, the unasked ones among them.
    """

    pending: deque[Exchange] = field(default_factory=deque)
    """The steps whose replies are still to be read, as they were planned."""
    game: Game = []
    mistakes: dict[int, Judgement] = {}
    """Each wrong reply, by the last of the steps that it stands for."""
    wrong: set[int] = set()
    """The steps of those replies, and the steps that only repeat a mistake."""
    unjudged: set[int] = set()
    strayed_by: Judgement | None = None
    """The last reply that left the port in another state than the rules do."""
    own_state: State | None = None
    """The state that the port is in, or None while no game could be in that."""
    off_script: bool = False
    """Whether that is another state than the one that the pending steps were planned from."""
    arranged: list[tuple[Steps, Steps]] = []
    """The port's own shuffles, each with the steps that have taken its place in `game`."""
    sorts_judged: set[object] = set()
    breakdown: Breakdown | None = None
    stderr: list[str] = []

    @property
    def astray(self) -> bool:
        """Whether nothing can be judged."""
        return self.strayed_by is not None and self.own_state is None

    def follow(self, steps: Steps, state: State | None) -> None:
        self.game += steps
        self.own_state = state


class Oracle:
    def __init__(self, port: Port, capabilities: Capabilities) -> None:
        self.port, self._capabilities = port, capabilities
        self.misplayed: set[Kind] = set()
        """The kinds of step that have left the port in a wrong state."""

    def read(self, played: Played) -> None:
        """Read and judge the next reply. It is for one pending step, and any that is unasked."""
        pending = played.pending
        with_a_draw = len(pending) > 1 and pending[1].unasked
        steps = (pending[0], pending[1]) if with_a_draw else (pending[0],)
        try:
            reply = self.port.receive()
            said = None if played.off_script else reply.outcome
            if said and plainly_agrees(joined(steps), said, self.port.scope):
                played.follow(steps, steps[-1].after)
            else:
                self._look_closer(played, steps[0], reply)
                played.off_script = played.astray or played.own_state != steps[-1].after
            for _ in steps:
                pending.popleft()
        except Breakdown as breakdown:
            played.breakdown = self.port.broken_by(breakdown)

    def as_sent(self, request: Request) -> Request | OwnShuffle:
        return without_cards(request) if self._capabilities.shuffles else request

    def _look_closer(self, played: Played, step: Exchange, reply: RawReply) -> None:
        if played.off_script and played.own_state:
            step = answer(played.own_state, step.request)
            if played.strayed_by and not self._capabilities.allows(step):
                played.own_state = None
        if played.astray:
            _pass_over(played, step, reply.outcome)
            return
        if step.moves is not None and (self._capabilities.avoid or self._capabilities.shuffles):
            reply = self._with_our_spared_moves(step, reply)
        request, scope = self.as_sent(step.request), self.port.scope
        if reply.outcome and (steps := settle(step.before, request, reply.outcome, scope, step)):
            played.follow(steps, steps[-1].after)
            return
        said = reply.outcome
        state = as_believed(said.state, step) if said and said.state and step.after else None
        sort = self._sort_of(step, said, state) if said and state else None
        # Judging is slow, so the same mistake is judged only once in a game.
        if sort in played.sorts_judged:
            played.wrong.add(len(played.game))
            played.follow((step,), state)
            return
        judgement = self._judged(played, step, reply)
        if sort and judgement.findings and judgement.after == state and len(judgement.steps) == 1:
            played.sorts_judged.add(sort)
        self.note(played, judgement)

    def _judged(self, played: Played, step: Exchange, reply: RawReply) -> Judgement:
        said, last = reply.record(), played.game[-1] if played.game else None
        request, scope = self.as_sent(step.request), self.port.scope
        judgement = judge(step.before, request, said, scope, or_from=last.after if last else None)
        if not judgement.findings:
            return judgement
        first = judgement.finding
        if not is_reply(said):
            first = replace(first, message=first.message + no_reply(reply.line))
        if last and isinstance(last.request, Proposal) and last.error and _is_wiped(judgement):
            rule, cause = "protocol.games", "the refused new did not leave the old game as it was"
        elif (own := _before_arranging(played, step)) and not judge(
            own, request, said, scope
        ).findings:
            rule, cause = "protocol.arrange", "it answered arrange, but kept its own shuffle"
        else:
            return replace(judgement, findings=[first, *judgement.findings[1:]])
        words = f"{cause}: {first.message}"
        first = replace(first, rule=rule, message=words, in_step=False, echoes=())
        return Judgement(judgement.steps, None, [first])

    def note(self, played: Played, judgement: Judgement) -> None:
        if judgement.findings:
            steps = range(len(played.game), len(played.game) + len(judgement.steps))
            played.wrong.update(steps)
            played.mistakes[steps[-1]], played.stderr = judgement, self.port.stderr()
        if judgement.after is not judgement.steps[-1].after:
            played.strayed_by = judgement
            self.misplayed.add(judgement.asked.kind)
        played.follow(judgement.steps, judgement.after)

    def _sort_of(self, step: Exchange, said: wire.Outcome, state: State) -> object:
        """What the step has at stake, and which fields are wrong. Scoring is judged every time."""
        assert step.after
        if state is not step.after and type(step.request) not in (Draw, Pass):
            return None
        fields = _wrong_fields(step, step.after, state)
        return step.kind, *rules_exercised(step), *fields, _shape(step, said, self.port.scope)

    def _with_our_spared_moves(self, step: Exchange, reply: RawReply) -> RawReply:
        """The port may list the moves that it is spared, or not."""
        request, record = step.request, reply.record()
        assert isinstance(request, Ask)
        if not isinstance(record.get("moves"), list):
            return reply

        def is_spared(listed: object) -> bool:
            with suppress(ValueError, TypeError):
                move: Move = msgspec.convert(listed, Move)
                if move.player == request.player:
                    return self._capabilities.spares(answer(step.before, move))
            return False

        kept = [move for move in record["moves"] if not is_spared(move)]
        record["moves"] = [*kept, *filter(is_spared, codec.as_json(step.moves))]
        return RawReply(codec.encode(record), None)


def without_cards(request: Request) -> Request | OwnShuffle:
    """The request as a port that shuffles for itself is sent it."""
    if isinstance(request, Deal):
        return OwnDeal()
    return OwnReshuffle() if isinstance(request, Reshuffle) else request


def _before_arranging(played: Played, step: Exchange) -> State | None:
    """If the step is the first after an arrangement, the state that the port's shuffle gave."""
    own, arranged = played.arranged[-1] if played.arranged else ((), ())
    return own[-1].after if arranged and step.before is arranged[-1].after else None


def _pass_over(played: Played, step: Exchange, said: wire.Outcome | None) -> None:
    """Judging starts again between rounds, unless even the game's rules are in doubt."""
    played.unjudged.add(len(played.game))
    played.game.append(step)
    assert played.strayed_by
    if isinstance(played.strayed_by.asked.request, Proposal):
        return
    if said and said.state and said.state.phase != "play" and step.after:
        played.own_state = believed(said.state, step.after.rules)


def _is_wiped(judgement: Judgement) -> bool:
    """Whether a wrong reply has nothing of the game, as it was or as it should be now."""
    whole, shown = judgement.whole, judgement.finding.state
    if not (whole.before and whole.after and whole.events) or judgement.finding.in_step:
        return False
    if shown is None:
        return bool(judgement.said.get("error"))
    return all(
        shown.phase != ours.phase or dealt_anew(ours, shown) for ours in (whole.before, whole.after)
    )


def _wrong_fields(step: Exchange, due: State, shown: State) -> Iterator[object]:
    """A seat's are told by how far it sits from the player who acts."""
    yield due.phase == shown.phase, due.out == shown.out, due.stock == shown.stock
    yield {*due.discard} == {*shown.discard}
    actor = position_of(due, getattr(step.request, "player", 0))
    for place, (ours, theirs) in enumerate(zip(due.seats, shown.seats, strict=False), -actor):
        in_our_order = replace(theirs, hand=ours.hand) if {*ours.hand} == {*theirs.hand} else theirs
        if ours != in_our_order:
            yield place, *map(eq, astuple(ours), astuple(in_our_order))


def _shape(step: Exchange, said: wire.Outcome, scope: Scope) -> object:
    """The refusal and the types of the events, each with the fields that are wrong in it."""
    due = {type(event): astuple(event) for event in step.events or ()}
    return said.error, *(
        (type(event), *map(eq, astuple(event), due.get(type(event), ())))
        for event in (scope.events and said.events) or ()
    )
