"""Reads a port's replies, has each judged, and keeps track of the state that the port is in."""

from collections import deque

from msgspec import Struct, field
from msgspec.structs import replace

from spoons import Draw, Pass, State
from spoons.rules import Proposal
from spoons_verify.conformance.port.breakdowns import Breakdown, is_reply, no_reply
from spoons_verify.conformance.port.conversation import Port, RawReply, without_cards
from spoons_verify.play.capabilities import Capabilities, Kind
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Ask, Exchange, Game, Request, answer, ends_round
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.referee.compare import Scope, plainly_agrees
from spoons_verify.referee.differences import typed
from spoons_verify.referee.findings import mismatch
from spoons_verify.referee.judge import Judgement, as_believed, judge
from spoons_verify.referee.restoring import believed
from spoons_verify.referee.shuffled import dealt_anew
from spoons_verify.referee.stakes import rules_exercised
from spoons_verify.referee.unasked import Steps, joined, settle

_ARRANGE = "protocol.arrange"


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
        pending, scope = played.pending, self.port.scope
        steps: Steps = played.arranged[-1][1] if played.arranged else ()
        if arranges := steps and steps[0] is pending[0]:
            due = Exchange(steps[0].request, None, steps[-1].after, events=())
        else:
            steps = (pending[0],)
            while len(steps) < len(pending) and pending[len(steps)].unasked:
                steps += (pending[len(steps)],)
            due = joined(steps)
        try:
            reply = self.port.receive()
            said = None if played.off_script else reply.outcome
            if said and plainly_agrees(due, said, scope):
                played.follow(steps, due.after)
            elif arranges:
                self._note(played, _as_arranged(steps, due, reply, scope))
            else:
                self._look_closer(played, steps[0], reply)
            played.off_script = played.astray or played.own_state != due.after
            for _ in steps:
                pending.popleft()
        except Breakdown as breakdown:
            played.breakdown = self.port.broken_by(breakdown)

    def _look_closer(self, played: Played, step: Exchange, reply: RawReply) -> None:
        if played.off_script and played.own_state:
            step = answer(played.own_state, step.request)
            if played.strayed_by and not self._capabilities.allows(step):
                played.own_state = None
        if played.astray:
            _pass_over(played, step, reply.outcome)
            return
        if step.moves is not None:
            reply = self._with_our_spared_moves(step, reply)
        request = without_cards(step.request) if self._capabilities.shuffles else step.request
        said, scope = reply.outcome, self.port.scope
        if said and (steps := settle(step.before, request, said, scope, step)):
            played.follow(steps, steps[-1].after)
            return
        state = as_believed(said.state, step) if said and said.state and step.after else None
        sort = _sort_of(step, said, state, scope) if said and state else None
        # Judging is slow, so the same mistake is judged only once in a game.
        if sort in played.sorts_judged:
            played.wrong.add(len(played.game))
            played.follow((step,), state)
            return
        judgement = self._judged(played, step, request, reply)
        if sort and judgement.findings and judgement.after == state and len(judgement.steps) == 1:
            played.sorts_judged.add(sort)
        self._note(played, judgement)

    def _judged(
        self, played: Played, step: Exchange, request: Request | OwnShuffle, reply: RawReply
    ) -> Judgement:
        said, scope = reply.record(), self.port.scope
        last = played.game[-1] if played.game else None
        judgement = judge(step.before, request, said, scope, or_from=last.after if last else None)
        if not judgement.findings:
            return judgement
        first, own = judgement.finding, _before_arranging(played, step)
        if not is_reply(said):
            first = replace(first, message=first.message + no_reply(reply.line))
        if last and isinstance(last.request, Proposal) and last.error and _is_wiped(judgement):
            rule, cause = "protocol.games", "the refused new did not leave the old game as it was"
        elif own and _fits_its_cards(judge(own, request, said, scope)):
            rule, cause = _ARRANGE, "it answered arrange, but kept its own shuffle"
        else:
            return replace(judgement, findings=[first, *judgement.findings[1:]])
        words = f"{cause}: {first.message}"
        first = replace(first, rule=rule, message=words, in_step=False, echoes=())
        return Judgement(judgement.steps, None, [first])

    def _note(self, played: Played, judgement: Judgement) -> None:
        if judgement.findings:
            steps = range(len(played.game), len(played.game) + len(judgement.steps))
            played.wrong.update(steps)
            played.mistakes[steps[-1]], played.stderr = judgement, self.port.stderr()
        if judgement.after is not judgement.steps[-1].after:
            played.strayed_by = judgement
            self.misplayed.add(judgement.asked.kind)
        played.follow(judgement.steps, judgement.after)

    def _with_our_spared_moves(self, step: Exchange, reply: RawReply) -> RawReply:
        """The port may list the moves that it is spared, or not."""
        said, ours = reply.outcome or typed(reply.record())[0], step.moves or ()
        its_own = (m for m in (*ours, *(said.moves or ())) if Ask(m.player) == step.request)
        spared = {move for move in its_own if self._capabilities.spares(answer(step.before, move))}
        if said.moves is None or not spared:
            return reply
        moves = *(m for m in said.moves if m not in spared), *(m for m in ours if m in spared)
        said = replace(said, moves=moves)
        return RawReply(codec.encode(said), said)


def _as_arranged(steps: Steps, due: Exchange, reply: RawReply, scope: Scope) -> Judgement:
    if not (wrong := mismatch(_ARRANGE, due, reply.record(), scope)):
        return Judgement(steps, steps[-1].after)
    finding = replace(wrong, message=f"in the reply to arrange, {wrong.message}", state=None)
    return Judgement((replace(steps[0], unasked=False), *steps[1:]), None, [finding])


def _before_arranging(played: Played, step: Exchange) -> State | None:
    """If the step is the first after an arrangement, the state that the port's shuffle gave."""
    own, arranged = played.arranged[-1] if played.arranged else ((), ())
    return own[-1].after if arranged and step.before is arranged[-1].after else None


def _fits_its_cards(judgement: Judgement) -> bool:
    """The end of a round clears the table, and so does not show which cards were on it."""
    return not (judgement.findings or any(map(ends_round, judgement.steps)))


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


def _sort_of(step: Exchange, said: wire.Outcome, shown: State, scope: Scope) -> object:
    """What the step has at stake, and which fields are wrong. Scoring is judged every time."""
    due, events = step.after, (scope.events and said.events) or ()
    if not due or (shown is not due and type(step.request) not in (Draw, Pass)):
        return None
    ours, theirs = (due, *due.seats, *(step.events or ())), (shown, *shown.seats, *events)
    wrong = frozenset(
        (type(one), name)
        for one, other in zip(ours, theirs, strict=False)
        for name in one.__struct_fields__
        if getattr(one, name) != getattr(other, name, None)
    )
    return step.kind, *rules_exercised(step), wrong, said.error, *map(type, events)
