"""Referees a trace line by line, for one table or for several."""

from collections import Counter, OrderedDict
from collections.abc import Iterator

from spoons import BadRules, Deal, Draw, Eliminated, Pass, Reshuffle
from spoons.rules import Proposal
from spoons_verify.logs.card_moves import CardMoves
from spoons_verify.logs.entries import NO_HEADER, Entry, entry_of, explained, is_a_message
from spoons_verify.logs.judging import rules_of
from spoons_verify.logs.records import BadFile, Skipped, read_records
from spoons_verify.logs.tables import label_of, table_of
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import NoGame
from spoons_verify.protocol.trace_format import Question, Sent, TaggedActionLine
from spoons_verify.recognition.fallback import named_cards
from spoons_verify.referee.deals import RepeatedDeals
from spoons_verify.replay.mixed_games import MixedGames
from spoons_verify.replay.recorded_game import RecordedGame, Ruling
from spoons_verify.replay.unread import UnreadKeys
from spoons_verify.text import show

WON_GAMES_KEPT = 1000
"""How many tables may still get a late move after their win. It keeps memory level."""


class Replay:
    """Yields a ruling for each line, and each game once no more of it can come.

    `counts` says what was seen.
    """

    def __init__(self, name: str, game_key: str | None = None) -> None:
        self.name, self.game_key = name, game_key
        self.counts: Counter[str] = Counter()
        self.skipped, self.unread, self.mixing = Skipped(), UnreadKeys(game_key), MixedGames()
        self.deals, self._card_moves = RepeatedDeals(), CardMoves()
        self._stacked = False
        """Whether this is a vector, whose decks are stacked and may well repeat."""
        self.open_games: dict[str | None, RecordedGame] = {}
        self._won: OrderedDict[str | None, None] = OrderedDict()

    def __iter__(self) -> Iterator[Ruling | RecordedGame]:
        for each in read_records(self.name, self.skipped, shortcut=self._shortcut):
            if isinstance(each, Ruling):
                yield each
                continue
            line, record = each
            try:
                yield from self._line(line, record)
            except (ValueError, NoGame) as error:
                raise BadFile(self.name, line, self._explained(error, record)) from None
        yield from self.end_games()

    def _shortcut(self, line: int, text: str) -> Ruling | None:
        """A quick yes, which changes nothing if it is a no. `_line` has the last word."""
        if not (found := self._card_moves.read(text)):
            return None
        move, labels = found
        game = self.open_games.get(self._table_of(labels) if self.game_key else None)
        ruling = game.pass_quickly(line, move, labels.get("round")) if game else None
        if game and ruling and labels:
            self.mixing.follow(line, labels)
            self.unread.add(line, labels, TaggedActionLine, game.version)
            self.counts["actions_with_round"] += labels.get("round") is not None
        return ruling

    def end_games(self) -> Iterator[RecordedGame]:
        """The games that are still open, which after a `BadFile` is for the caller to ask."""
        games, self.open_games = self.open_games.values(), {}
        return map(self._ended, sorted(games, key=lambda game: game.number))

    def _ended(self, game: RecordedGame) -> RecordedGame:
        self.counts.update(dict.fromkeys(("actions", "states", "event_lists"), game.quick_moves))
        self.counts["lines_after_a_fault"] += game.unjudged
        return game

    def _line(self, line: int, record: codec.Json) -> list[Ruling | RecordedGame]:
        table = self._table_of(record)
        game = self.open_games.get(table)
        results: list[Ruling | RecordedGame] = []
        entry = entry_of(line, record, game.version if game else None)
        if entry and isinstance(entry.request, Proposal) and _starts_another(game, entry):
            if game and entry.resume:
                game.displaced_at = line
            results += self._make_room(table, record)
            label = label_of(record, self.game_key) if self.game_key else None
            game = RecordedGame(self.counts["games"], label, record["format"])
            self.open_games[table] = game
            self._stacked = self._stacked or "covers" in record
        sent = "sent" in record and game and game.version > 1
        message = sent and is_a_message(record)
        if sent and not message and named_cards(record["sent"]):
            raise ValueError('a message needs "to", the number of one player')
        if game is None or not (entry or message):
            self._skip(line, record)
            return results
        self.mixing.follow(line, record)
        self.unread.add(line, record, entry.form if entry else Sent, game.version)
        if entry and (ruling := game.rule_on(entry)):
            results.append(ruling if ruling.takes_up else self._counted(ruling, entry))
        if message and (ruling := game.rule_on_message(line, record["to"], record["sent"])):
            self.counts["messages"] += 1
            results.append(ruling)
        if table is not None and game.won:
            self._won[table] = None
        return results

    def _table_of(self, record: codec.Json) -> str | None:
        if not (key := self.game_key):
            return None
        if self.skipped.repeated:
            self.skipped.refuse_repeated(self.name, lambda keys: keys[-1] in key.split("."))
        return table_of(record, key)

    def _make_room(self, table: str | None, header: codec.Json) -> list[RecordedGame]:
        """Ends the table's last game, and those that were won too long ago to get a late move."""
        self.counts.update(games=1, keyed_games=int(table is not None))
        last = self.open_games.get(table)
        if not self.game_key:
            self.mixing.header(header, cuts_short=bool(last and last.unfinished))
        self._won.pop(table, None)
        tables = [table] if last else []
        while len(self._won) > WON_GAMES_KEPT:
            tables.append(self._won.popitem(last=False)[0])
            self.counts["forgotten_games"] += 1
        return [self._ended(self.open_games.pop(each)) for each in tables]

    def _counted(self, ruling: Ruling, entry: Entry) -> Ruling:
        counts, said = self.counts, entry.said
        if entry.form is Question:
            counts["move_lists"] += 1
        elif isinstance(entry.request, Proposal):
            counts["resumptions"] += entry.resume is not None
            counts["headers_checked"] += bool(entry.resume or said.error or len(ruling.steps) > 1)
            counts["states"] += said.state is not None and not said.error
        else:
            counts["actions"] += 1
            if said.events and isinstance(entry.request, (Draw, Pass)):
                self._card_moves.expect_more_like(entry.record)
            counts["states" if said.state else "actions_without_state"] += 1
            counts["event_lists"] += said.events is not None
            if entry.round is not None:
                counts["actions_with_round"] += 1
                counts["late_moves"] += ruling.late
                counts["refusals_in_unknown_round"] += ruling.unsure
        for step in ruling.steps:
            if not step.events:
                continue
            if type(step.request) is Deal and not (self._stacked or ruling.findings):
                self.deals.add(step.request)
            elif len(step.events) > 1 or type(step.request) is Reshuffle:
                counts["reshuffles"] += type(step.request) is Reshuffle
                counts["eliminations"] += Eliminated in map(type, step.events)
        return ruling

    def _skip(self, line: int, record: codec.Json) -> None:
        self.skipped.add(line, record)
        self.counts["bare_states"] += not record.keys().isdisjoint(("seats", "state"))
        self.counts["messages_unread"] += is_a_message(record)

    def _explained(self, error: ValueError | NoGame, record: codec.Json) -> str:
        if str(error) != NO_HEADER or not self.game_key:
            return explained(error)
        table = table_of(record, self.game_key)
        key = show(self.game_key, 40)
        if table is None:
            return f"this line has no {key}, so it belongs to no table's game"
        cause = f"no header with {key} {show(table, 40)} has come before this line"
        if self.counts["forgotten_games"]:
            return f"{cause}, or {WON_GAMES_KEPT:,} other games have been won since its own"
        return cause


def _starts_another(game: RecordedGame | None, header: Entry) -> bool:
    """A header that is rightly refused leaves the game as it is, and a resumed game goes on."""
    if game is None:
        return True
    if (rules := rules_of(header)) is None:
        return header.said.error != BadRules.code
    return not game.goes_on_in(header, rules)
