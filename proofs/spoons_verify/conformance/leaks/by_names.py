"""The weaker test, for a port that shuffles for itself and so cannot be dealt twins."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle
from types import UnionType

from spoons import DECK, Deal, Dealt, Reshuffled, SpoonTaken, State, StockExhausted
from spoons_verify.conformance.leaks.codes import Code, CodeFinder, Sighting
from spoons_verify.conformance.leaks.outcome import RULE, LeakTest, while_viewing
from spoons_verify.conformance.leaks.parts import value_of
from spoons_verify.conformance.leaks.watcher import next_view
from spoons_verify.conformance.live import Astray, LiveTable
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.play.builder import GoalMissed
from spoons_verify.play.script import Script
from spoons_verify.play.twins.pair import state_after
from spoons_verify.play.twins.scenes import keep_cards_moving, to_the_last_letter
from spoons_verify.play.twins.schedule import Schedule
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.recognition.mentions import Mention, path_text
from spoons_verify.recognition.secrets import Holdings, cards_in, leak_in_words
from spoons_verify.reports.failure import Failure
from spoons_verify.text import counted, show

WEAKER = (
    "The port shuffles for itself, so view.secrets had the weaker test, with no twin games: views "
    "were searched for cards by name, and for a field whose value always goes with one secret "
    "card. That misses a number that is shown only now and then, any other encoding, and who has "
    "a spoon."
)

_ONLY_HELD = "no card that the player has not held in this round"

_COST_OF_A_VIEW = 4
"""Searching a view takes about as long as this many steps of a game."""

_WATCHED_CLOSELY, _THEN_EVERY = 40, 12


class _Stop(Exception):
    pass


def _moves(script: Script) -> None:
    script.open_round(DECK)
    keep_cards_moving(script, len(script.seats) - 1)


def _reshuffle(script: Script) -> None:
    _moves(script)
    script.reshuffle()
    script.relay(0)


def _race_and_after(script: Script) -> None:
    script.lose_round(script.pick(script.seats).player, false_grab=False)
    if len(script.seats) > 2:
        script.knock_out(script.pick(script.seats).player, false_grab=True)
    if script.state.phase != "over":
        _moves(script)


def _late_in_a_game(script: Script) -> None:
    to_the_last_letter(script)
    _moves(script)


def _has(steps: Sequence[Exchange], kind: type | UnionType) -> bool:
    return any(isinstance(event, kind) for step in steps for event in step.events or ())


def _as_failure(code: Code) -> Failure:
    viewer, game = code.sighting.viewer, code.sighting.game[: code.sighting.steps]
    path = path_text(code.path, "view")
    shown = leak_in_words([Mention(code.card, code.path, code.value)], viewer, code.sighting.state)
    hints = [
        "From deal to deal, each value of that field goes with one card or rank in that place.",
        f"All that player {viewer} is shown: {show(code.sighting.view)}",
    ]
    message = f"{shown}, as {show(code.value, 60)} at {path}"
    return while_viewing(
        Failure(RULE, message, path, _ONLY_HELD, code.value, hints=hints), game, viewer
    )


class NameTest:
    def __init__(self, port: Port, schedule: Schedule, result: LeakTest) -> None:
        self._port, self._schedule, self._result = port, schedule, result
        self._live, self._held = LiveTable(port, schedule.capabilities), Holdings()
        self._views = self._readable = self._steps_in_round = 0
        self._codes, self._deal = CodeFinder(), 0

    def run(self, requests: int) -> None:
        result = self._result
        with suppress(_Stop):
            for players, write, always in self._games():
                if result.breakdown or (self._spent() >= requests and not always):
                    break
                self._play(players, write)
        if not result.failures and (code := self._codes.found()):
            result.failures.append(_as_failure(code))
        result.tested = bool(self._readable or result.failures) and not result.breakdown
        result.limits.append(WEAKER)
        if self._readable:
            result.notes.append(f"Views: {counted(self._views, 'value')} searched for cards.")
        elif not result.failures:
            unread = "No view named a card of the player's own, in any spelling that the kit reads"
            result.limits.append(f"{unread}: view.secrets was not tested.")

    def _games(self) -> Iterator[tuple[int, Callable[[Script], None], bool]]:
        """A short game at every table, and long ones. The last item says that it is a must."""
        tables = self._schedule.tables
        yield from ((players, _moves, True) for players in tables)
        with_a_race_first = sorted(tables, key=lambda players: players < 3)
        for number, players in enumerate(cycle(with_a_race_first)):
            yield from ((players, write, not number) for write in (_race_and_after, _reshuffle))
            if not number:
                yield tables[0], _late_in_a_game, False

    def _spent(self) -> int:
        return self._result.steps + _COST_OF_A_VIEW * self._views

    def _play(self, players: int, write: Callable[[Script], None]) -> None:
        schedule, self._result.games = self._schedule, self._result.games + 1
        rules = schedule.rules(players, shortest_word=write is _race_and_after)
        if write is _late_in_a_game:
            rules = schedule.rules_for_a_long_game()
        with suppress(Astray):
            script = Script(rules, schedule.random, schedule.capabilities, self._table)
            with suppress(GoalMissed):
                write(script)
            script.finish()
            self._live.flush()
        played = self._live.played
        self._live.take()
        for index, mistake in played.mistakes.items() if not self._result.wrong_step else ():
            failure = Failure.of(mistake.finding, move=mistake.asked, stderr=played.stderr)
            self._result.wrong_step = while_viewing(failure, played.game[: index + 1], viewer=0)
            break
        if played.breakdown and played.astray:
            self._result.limits.append(f"The test of views stopped early: {played.breakdown}.")
            raise _Stop
        if played.breakdown:
            self._result.broke_down(played.breakdown, [*played.game, played.pending[0]], 0)

    def _table(self, exchange: Exchange) -> Sequence[Exchange]:
        steps = self._live(exchange)
        for step in steps:
            self._held.follow(step)
            self._deal = hash(step.request) if isinstance(step.request, Deal) else self._deal
        self._result.steps += 1
        state = state_after(steps[-1])
        self._steps_in_round = 0 if _has(steps, Dealt) else self._steps_in_round + 1
        at_rest = state.phase == "play" and not self._schedule.capabilities.due_grab(state)
        if at_rest and (viewers := self._viewers(steps, state)):
            self._live.flush()
            self._look(viewers, state)
        return steps

    def _viewers(self, steps: Sequence[Exchange], state: State) -> Sequence[int]:
        """Everyone after a rare step. After a draw or a pass one player, and later on seldom."""
        everyone = range(state.rules.players)
        if _has(steps, Dealt | StockExhausted | Reshuffled | SpoonTaken):
            return everyone
        closely = self._steps_in_round < _WATCHED_CLOSELY
        wanted = closely or self._schedule.random.random() < 1 / _THEN_EVERY
        return [self._schedule.pick(everyone)] * wanted

    def _look(self, viewers: Sequence[int], state: State) -> None:
        self._port.post(map(wire.Look, viewers))
        for viewer in viewers:
            try:
                value = value_of(next_view(self._port))
            except Breakdown as breakdown:
                self._result.broke_down(breakdown, self._live.played.game, viewer)
                raise _Stop from None
            named = cards_in(value, state.rules.word)
            self._result.steps, self._views = self._result.steps + 1, self._views + 1
            self._readable += bool(named)
            game = self._live.played.game
            sighting = Sighting(value, viewer, game, len(game), state)
            self._codes.add(sighting, self._deal, self._held)
            if unseen := self._held.unseen(named, viewer):
                path = path_text(unseen[0].path, "view")
                failure = Failure(
                    RULE,
                    f"{leak_in_words(unseen, viewer, state)}, at {path}",
                    path,
                    _ONLY_HELD,
                    unseen[0].typed,
                    hints=[f"All that player {viewer} is shown: {show(value)}"],
                    stderr=self._port.stderr(),
                )
                self._result.failures.append(while_viewing(failure, game, viewer))
                raise _Stop
