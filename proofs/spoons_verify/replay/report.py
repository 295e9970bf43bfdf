"""The replay of one trace, told to a verdict: each game, what was compared, and what was not."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from spoons_verify.logs.entries import NO_HEADER
from spoons_verify.logs.records import BadFile
from spoons_verify.referee.narration import attempt
from spoons_verify.replay.itf import ItfWriter
from spoons_verify.replay.recorded_game import RecordedGame, Ruling
from spoons_verify.replay.trace import Replay
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import CheckVerdict
from spoons_verify.text import counted, place, shorten, show

_COUNTS = (
    "games",
    "unfinished_games",
    "actions",
    "states",
    "event_lists",
    "move_lists",
    "reshuffles",
    "eliminations",
    "resumptions",
    "late_moves",
    "messages",
    "messages_checked",
    "lines_skipped",
    "lines_after_a_fault",
)


class FileReport:
    def __init__(
        self,
        verdict: CheckVerdict,
        replay: Replay,
        export: ItfWriter | None,
        *,
        require_finished: bool,
    ) -> None:
        self._verdict, self._replay, self._export = verdict, replay, export
        self._require_finished = require_finished
        self._place, self._counts = place(replay.name), replay.counts

    def tell(self) -> bool:
        """Replay the file. The result is whether it could be read to its end."""
        whole = True
        try:
            for each in self._replay:
                if isinstance(each, Ruling):
                    self._line(each)
                else:
                    self._game(each, must_be_finished=self._require_finished)
        except BadFile as error:
            whole = False
            self._verdict.error(str(error))
            for game in self._replay.end_games():
                self._game(game, must_be_finished=False)
        self._conclude()
        return whole

    def _line(self, ruling: Ruling) -> None:
        verdict, game, line = self._verdict, ruling.game, ruling.line
        if verdict.keeps_moves:
            self._show(ruling)
        if ruling.finding:
            self._counts["wrong_games"] += 1
            hints = [*ruling.hints, *self._replay.mixing.hint()]
            where = self._where(game, line)
            move = None if ruling.words else ruling.exchange
            verdict.fail(Failure.of(ruling.finding, **where, move=move, hints=hints))
        elif self._export and not ruling.late:
            for step in ruling.steps:
                self._export.add(step, game=game)

    def _where(self, game: int, line: int) -> dict[str, Any]:
        return {"file": self._replay.name, "line": line, "game_number": game}

    def _show(self, ruling: Ruling) -> None:
        game, line, (first, *rest) = ruling.game, ruling.line, ruling.steps or (None,)
        if first and ruling.late:
            words = f"{attempt(first.request)}, but in another round: refused"
            self._verdict.move(game, None, line, words)
            return
        self._verdict.move(game, first, line, ruling.words, ruling.resumed_in)
        for step in rest:
            self._verdict.move(game, step, line)

    def _game(self, game: RecordedGame, *, must_be_finished: bool) -> None:
        self._counts["unfinished_games"] += game.unfinished
        if game.unfinished and must_be_finished:
            self._counts["wrong_games"] += 1
            where = self._where(game.number, game.last_line)
            message = f"it has no winner: it is {game.result()}"
            hints = self._replay.mixing.hint() if self._replay.mixing.key else []
            self._verdict.fail(
                Failure("game.finished", message, state=game.state, hints=hints, **where)
            )
        table = f" ({shorten(game.table, 60)})" if game.table is not None else ""
        self._verdict.end_game(
            game.number, f"{self._place}, game {game.number}{table}", game.result()
        )

    def _conclude(self) -> None:
        verdict, counts = self._verdict, self._counts
        counts["lines_skipped"] = self._replay.skipped.count
        evidence = ("actions", "move_lists", "messages_checked", "headers_checked")
        checked = sum(counts[kind] for kind in evidence)
        summary = f"{counted(counts['games'], 'game')}, {counts['wrong_games'] or 'none'} wrong"
        if checked:
            verdict.note(_compared(counts))
            for limit in self._limits():
                verdict.limit(limit)
        elif not counts["wrong_games"]:
            summary = "it has no action to check" if counts["games"] else NO_HEADER
            summary += "; for bare states, use `spoons audit`" * bool(counts["bare_states"])
        for warning in self._warnings():
            verdict.warn(f"{self._place}: {warning}")
        reported = {kind: counts[kind] for kind in _COUNTS}
        verdict.conclude(self._place, summary, checked=checked, counts=reported)

    def _warnings(self) -> Iterator[str]:
        replay, counts = self._replay, self._counts
        yield from filter(None, [replay.skipped.warning()])
        yield from replay.unread.warnings()
        if unread := counts["messages_unread"]:
            why = 'a message belongs to a game with "format":2 in its header'
            yield f"skipped {counted(unread, 'message')} to players: {why}"
        if replay.mixing.key:
            yield replay.mixing.advice()
        if replay.game_key and counts["games"] and not counts["keyed_games"]:
            yield f"no header has the key {show(replay.game_key, 40)} that --game-key names"

    def _limits(self) -> Iterator[str]:
        counts = self._counts
        yield from filter(None, [self._replay.unread.listing()])
        if unjudged := counts["lines_after_a_fault"]:
            yield f"a game is not judged after its first wrong line: {counted(unjudged, 'line')}"
        if bare := counts["actions_without_state"]:
            yield f"the program's state is unknown after {counted(bare, 'action')} with no state"
        if counts["unfinished_games"] and not self._require_finished:
            games = counted(counts["unfinished_games"], "game")
            yield f"a table that hangs fails only under --require-finished: {games} had no winner"
        if unsure := counts["refusals_in_unknown_round"]:
            why = 'the round was unknown after a "resume" without "round"'
            yield f"{why}, so {counted(unsure, 'refusal')} passed as late, unchecked"
        yield from _secrecy(counts)
        yield "shuffling is not tested: any deck and any order of the right cards will do"
        late = ", and no move gives its round" * (not counts["actions_with_round"])
        yield f"concurrency is tested only as far as the order of the lines shows it{late}"


def _compared(counts: Counter[str]) -> str:
    def listed(*nouns: str, always: int) -> str:
        numbers = [(counts[noun.replace(" ", "_") + "s"], noun) for noun in nouns]
        *most, last = (counted(*pair) for at, pair in enumerate(numbers) if at < always or pair[0])
        return f"{', '.join(most)} and {last}"

    compared = listed("action", "state", "event list", "move list", always=3)
    seen = listed("reshuffle", "elimination", "resumption", "late move", "message", always=2)
    return f"Compared {compared}; saw {seen}."


def _secrecy(counts: Counter[str]) -> Iterator[str]:
    if not counts["messages_checked"]:
        yield "secrecy is not tested: no message to a player during a round was read"
    elif not counts["messages_named"]:
        yield "secrecy is not tested: no message names a card in a spelling that is known"
    else:
        messages = counted(counts["messages_checked"], "message")
        yield f"secrecy is tested only for cards that are named, in {messages} during rounds"
    if shifted := counts["messages_shifted"]:
        reading = "ranks that are numbers were taken to count from 0 or from the two"
        yield f"{reading}; at face value they would be a leak: {counted(shifted, 'message')}"
    if doubts := counts["messages_doubt"]:
        cards = "cards that the player may have passed on before the game was resumed"
        yield f"{cards} are allowed: {counted(doubts, 'message')}"
