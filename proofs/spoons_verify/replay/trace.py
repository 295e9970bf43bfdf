"""Sorts the lines of a trace into games, of one table or of several."""

from collections import OrderedDict, deque

from spoons import BadRules, Draw, Pass
from spoons.rules import Proposal
from spoons_verify.logs.card_moves import CardMoves
from spoons_verify.logs.entries import NO_HEADER, Entry, entry_of, explained, is_a_message
from spoons_verify.logs.judging import rules_of
from spoons_verify.logs.records import BadFile, read_records
from spoons_verify.logs.tables import label_of, table_of
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import NoGame
from spoons_verify.protocol.trace_format import Sent, TaggedActionLine
from spoons_verify.recognition.fallback import named_cards
from spoons_verify.replay.recorded_game import RecordedGame
from spoons_verify.replay.report import FileReport
from spoons_verify.text import show

WON_GAMES_KEPT = 1000
"""So many tables may get a late move after their win, and games wait for the test of messages."""

_DISPLACED = (
    "The `resume` on line {} is another game: its rules differ, or it is neither in this game's "
    "last round nor just after it."
)


class Replay:
    def __init__(self, report: FileReport) -> None:
        self._report, self._counts, self._key = report, report.counts, report.run.game_key
        self._card_moves, self._ended = CardMoves(), deque[RecordedGame]()
        self.open_games: dict[str | None, RecordedGame] = {}
        self._won: OrderedDict[str | None, None] = OrderedDict()

    def read(self) -> bool:
        """Replay the file. The result is whether it could be read to its end."""
        report, whole = self._report, True
        try:
            for each in read_records(report.name, report.skipped, shortcut=self._shortcut):
                if isinstance(each, tuple):
                    self._line(*each)
        except BadFile as error:
            report.run.verdict.error(str(error))
            whole = False
        report.secrecy.flush()
        for table in [*self.open_games] if whole else ():
            self._end(table)
        for game in self._ended:
            game.tell()
        for game in self.open_games.values():
            game.tell(cut_off=True)
        return whole

    def _shortcut(self, line: int, text: str) -> RecordedGame | None:
        """A quick yes, which changes nothing if it is a no. `_line` has the last word."""
        if not (found := self._card_moves.read(text)):
            return None
        move, labels = found
        game = self.open_games.get(self._table_of(labels) if self._key else None)
        if not (game and game.pass_quickly(line, move, labels.get("round"))):
            return None
        if labels:
            self._report.look_at(line, labels, TaggedActionLine, game.position.version)
            self._counts["actions_with_round"] += labels.get("round") is not None
        return game

    def _line(self, line: int, record: codec.Json) -> None:
        table = self._table_of(record)
        try:
            self._line_of_table(line, record, table)
        except (ValueError, NoGame) as error:
            cause = self._no_header(table) if str(error) == NO_HEADER else explained(error)
            raise BadFile(self._report.name, line, cause) from None

    def _line_of_table(self, line: int, record: codec.Json, table: str | None) -> None:
        game = self.open_games.get(table)
        entry = entry_of(line, record, game.position.version if game else None)
        if entry and isinstance(entry.request, Proposal) and not (game and _goes_on(game, entry)):
            game = self._start(table, entry)
        sent = "sent" in record and game and game.position.version > 1
        message = sent and is_a_message(record)
        if sent and not message and named_cards(record["sent"]):
            raise ValueError('a message needs "to", the number of one player')
        if game is None or not (entry or message):
            self._report.skipped.add(line, record)
            self._counts["bare_states"] += not record.keys().isdisjoint(("seats", "state"))
            self._counts["messages_unread"] += is_a_message(record)
            return
        self._report.look_at(line, record, entry.form if entry else Sent, game.position.version)
        if entry:
            game.rule_on(entry)
            if entry.said.events and isinstance(entry.request, (Draw, Pass)):
                self._card_moves.expect_more_like(record)
        if message:
            game.rule_on_message(line, record["to"], record["sent"])
        if table is not None and game.position.phase == "over":
            self._won[table] = None

    def _table_of(self, record: codec.Json) -> str | None:
        if not (key := self._key):
            return None
        if (skipped := self._report.skipped).repeated:
            skipped.refuse_repeated(self._report.name, lambda keys: keys[-1] in key.split("."))
        return table_of(record, key)

    def _start(self, table: str | None, header: Entry) -> RecordedGame:
        """Ends the table's last game, and those that were won too long ago to get a late move."""
        report, record, last = self._report, header.record, self.open_games.get(table)
        self._counts.update(games=1, keyed_games=int(table is not None))
        report.is_a_vector |= "covers" in record
        if not self._key:
            report.mixing.header(record, cuts_short=bool(last and last.position.unfinished))
        if last:
            self._end(table, *([_DISPLACED.format(header.line)] if header.resume else []))
        while len(self._won) > WON_GAMES_KEPT:
            self._end(next(iter(self._won)))
            self._counts["forgotten_games"] += 1
        label = label_of(record, self._key) if self._key else None
        game = self.open_games[table] = RecordedGame(report, label, record["format"])
        return game

    def _end(self, table: str | None, *hints: str) -> None:
        """A game is told once its messages have been tested."""
        report, game = self._report, self.open_games.pop(table)
        self._won.pop(table, None)
        if report.run.require_finished:
            game.require_a_winner([*(report.mixing.hint() if report.mixing.advice else ()), *hints])
        self._ended.append(game)
        if len(self._ended) > WON_GAMES_KEPT:
            report.secrecy.flush()
        while self._ended and self._ended[0] not in report.secrecy.waiting:
            self._ended.popleft().tell()

    def _no_header(self, table: str | None) -> str:
        if not self._key:
            return NO_HEADER
        if table is None:
            return f"this line has no {show(self._key, 40)}, so it belongs to no table's game"
        cause = f"no header with {show(self._key, 40)} {show(table, 40)} has come before this line"
        if self._counts["forgotten_games"]:
            return f"{cause}, or {WON_GAMES_KEPT:,} other games have been won since its own"
        return cause


def _goes_on(game: RecordedGame, header: Entry) -> bool:
    """A header that is rightly refused leaves the game as it is, and a resumed game goes on."""
    if (rules := rules_of(header)) is None:
        return header.said.error == BadRules.code
    resumed = header.resume
    return bool(resumed and rules == game.rules and game.position.goes_on_in(resumed, header.round))
