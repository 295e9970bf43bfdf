"""The weaker test, for a port that shuffles for itself and so cannot be dealt twins."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle
from types import UnionType

from spoons import DECK, Dealt, Reshuffled, SpoonTaken, State, StockExhausted
from spoons_verify.conformance.leaks.outcome import RULE, LeakTest, while_viewing
from spoons_verify.conformance.leaks.parts import value_of
from spoons_verify.conformance.leaks.viewing import next_view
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
from spoons_verify.recognition.disclosures import ONLY_HELD, Disclosure, MessageTest
from spoons_verify.recognition.holdings import Holdings, SentMessage
from spoons_verify.recognition.paths import path_text
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import counted, show

WEAKER = (
    "The port shuffles for itself, so view.secrets had the weaker test, with no twin games: views "
    "were searched for cards that are written as the player's own are. That misses who has a "
    "spoon, and in a second code a card or a number that is shown only now and then."
)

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


def _as_failure(leak: Disclosure) -> Failure:
    message, path = leak.message, path_text(leak.token.path, "view")
    game, steps = message.source
    hints = [f"All that player {message.reader} is shown: {show(message.sent)}"]
    failure = Failure(
        RULE, leak.in_words("view"), path, ONLY_HELD, leak.shown, cards=leak.cards, hints=hints
    )
    return while_viewing(failure, game[:steps], message.reader)


class OwnHandTest:
    def __init__(self, port: Port, schedule: Schedule, result: LeakTest) -> None:
        self._port, self._schedule, self._result = port, schedule, result
        self._live, self._held = LiveTable(port, schedule.capabilities), Holdings()
        self._views: list[SentMessage] = []
        self._steps_in_round = 0

    def run(self, requests: int) -> None:
        result = self._result
        with suppress(_Stop):
            for players, write, always in self._games():
                if result.breakdown or (self._spent() >= requests and not always):
                    break
                self._play(players, write)
        result.limits.append(WEAKER)
        if self._views:
            self._report(MessageTest(self._views))

    def _report(self, test: MessageTest) -> None:
        result, found = self._result, test.disclosures()
        firsts: dict[object, Disclosure] = {}
        for each in found:
            firsts.setdefault((each.token.field, each.sure), each)
        leaks = [each for each in firsts.values() if each.sure]
        result.failures += map(_as_failure, leaks if result.every_field else leaks[:1])
        result.tested = bool(test.readable or leaks) and not result.breakdown
        for doubt in (each for each in firsts.values() if not each.sure):
            result.warnings.append(Caution(f"{RULE} may be broken: {doubt.in_words('view')}"))
        if read := len(test.readable):
            result.notes.append(f"Views: {counted(read, 'value')} searched for cards.")
        if unread := len(self._views) - read:
            views, why = counted(unread, "view"), "the player's own cards cannot be found in them"
            result.warnings.append(Caution(f"{RULE} was not tested in {views}: {why}"))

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
        return self._result.steps + _COST_OF_A_VIEW * len(self._views)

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
        return [self._schedule.random.choice(everyone)] if wanted else []

    def _look(self, viewers: Sequence[int], state: State) -> None:
        self._port.post(map(wire.Look, viewers))
        for viewer in viewers:
            try:
                value = value_of(next_view(self._port))
            except Breakdown as breakdown:
                self._result.broke_down(breakdown, self._live.played.game, viewer)
                raise _Stop from None
            self._result.steps += 1
            game = self._live.played.game
            self._views.append(self._held.message(state, viewer, value, (game, len(game))))
