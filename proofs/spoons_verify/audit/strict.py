"""Checks states in the wire's shape against the proved invariants."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, astuple

from spoons import DECK, BadRules, IllegalAction, Rules, State, step
from spoons.state import Table
from spoons_verify.audit.cards import RULE, changes_since
from spoons_verify.audit.columns import in_words
from spoons_verify.audit.ledger import Track, Violation
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.partial import PILES, complete, fields_read_by
from spoons_verify.audit.shapes import is_line_of_a_trace, unread_piles, wire_states, without
from spoons_verify.claims.invariants import INVARIANTS, Invariant, broken_invariants, looked_at
from spoons_verify.logs.card_moves import CardMoves
from spoons_verify.logs.entries import explained, is_header, read_header
from spoons_verify.logs.records import BadFile, Skipped
from spoons_verify.logs.tables import PerTable, table_of
from spoons_verify.protocol import codec
from spoons_verify.protocol.options import OPTIONS, additions_in
from spoons_verify.recognition.spelling import respell
from spoons_verify.reports.verdict import CheckVerdict
from spoons_verify.text import counted

_EXAMPLE = '{"seats":[{"hand":["7H","2C","KD","AS"]},{"hand":["3C","9D","TH","5S"]}]}'
_FROM_A_HEADER = {"players": "--players", "word": "--word"}
_ALL_PILES = "lost cards may be in a pile that is left out; if there is none, add --all-piles"

_Fields = frozenset[str]


class _StrictTable(Struct):
    track: Track
    rules: Rules | None = None
    before: tuple[int, State, _Fields] | None = None
    """The last line, its completed state, and the fields that were made up for it."""


class StrictAudit:
    def __init__(
        self, name: str, options: AuditOptions, faults: list[Violation], skipped: Skipped
    ) -> None:
        self._name, self._options, self._skipped = name, options, skipped
        self._table: str | None = None
        self._games = PerTable(lambda: _StrictTable(Track(faults, self._table)))
        self._card_moves = CardMoves()
        self.states = self.cards = 0
        self.warnings: list[str] = []
        self._gaps: Counter[_Fields] = Counter()
        """How many states had each set of fields made up."""
        self._unused = {name for name, option in OPTIONS.items() if option.added}
        """The house rules that no game has. An invariant about one is no check of anything."""
        self._unread: set[str] = set()
        self._was_whole = self._came_back = False
        self._short_since = 0

    def _game_of(self, record: codec.Json) -> _StrictTable:
        self._table = table_of(record, key) if (key := self._options.game_key) else None
        return self._games[self._table]

    def follows(self, line: int, text: str) -> bool:
        """Whether this line is a draw or a pass that leads on from a good state, as nearly all of
        a trace's are. The invariants are proved to survive a step, so they need no checking."""
        if not (found := self._card_moves.read(text)):
            return False
        move, game = found[0], self._game_of(found[1])
        if not game.before or game.before[2] or game.track.lasting or self._options.ignored:
            return False
        try:
            state = step(game.before[1], move.action).state
        except IllegalAction:
            return False
        shown = astuple(move.state)
        if follows := state.rules is game.rules and astuple(state)[: len(shown)] == shown:
            self._count(line, state, frozenset(), game, len(DECK))
        return follows

    def see(self, line: int, record: codec.Json) -> None:
        if not (states := wire_states(record)) and not is_line_of_a_trace(record):
            if self.states and not record.keys().isdisjoint(("stock", "discard")):
                cause = f'this state has no "seats"; one that works is {_EXAMPLE}'
                raise BadFile(self._name, line, cause)
            self._skipped.add(line, record)
            return
        game = self._game_of(record)
        if "action" in record:
            self._card_moves.expect_more_like(record)
        try:
            if rules := _rules_in(record):
                game.rules, self._unused = rules, self._unused.difference(additions_in(rules))
            if not states and isinstance(record.get("state"), dict):
                raise ValueError('"state" has no "seats"')
            for fields in states:
                self._check(line, without(fields, self._options.ignored), game)
        except ValueError as error:
            advice = (
                f"; a state in the wire's shape, as the first one is, looks like {_EXAMPLE}, and "
                "--any-shape reads a program's own"
            )
            cause = explained(error) + (advice if states and self.states else "")
            raise BadFile(self._name, line, cause) from None

    def _check(self, line: int, fields: codec.Json, game: _StrictTable) -> None:
        if state := _whole_and_good(fields, game.rules):
            game.track.update(line, ())
            self._count(line, state, frozenset(), game, len(DECK) if state.phase == "play" else 0)
            return
        respell(fields)
        state, made_up = complete(fields, game.rules, self._options)
        if not (self._unread or made_up.isdisjoint(PILES)):
            self._unread.update(unread_piles(fields))
        self._judge(line, state, made_up, game)
        shown = sum(map(len, _piles(state, made_up).values()))
        if shown == len(DECK):
            self._was_whole, self._came_back = True, bool(self._short_since)
        elif shown and self._was_whole:
            self._short_since = self._short_since or line
        self._count(line, state, made_up, game, shown)

    def _count(
        self, line: int, state: State, made_up: _Fields, game: _StrictTable, cards: int
    ) -> None:
        game.before = line, state, made_up
        self._gaps[made_up] += 1
        self.states, self.cards = self.states + 1, self.cards + cards

    def _judge(self, line: int, state: State, made_up: _Fields, game: _StrictTable) -> None:
        causes: dict[str, str] = {}
        for invariant in broken_invariants(state):
            causes.setdefault(invariant.rule, invariant.explain(state))
        symptoms = {rule: _symptoms(rule, state) for rule in causes}
        game.track.update(line, set().union(*symptoms.values()))
        for rule, words in causes.items():
            if not (new := symptoms[rule] - game.track.lasting.keys()):
                continue
            cards = sorted({each[0] for each in new if isinstance(each, tuple)})
            if cards and new != symptoms[rule]:
                words = _only_about(cards, words)
            given = {key: getattr(state.rules, key) for key in _FROM_A_HEADER.keys() - made_up}
            fault = Violation(line, rule, words, details={"cards": cards})
            fault.details["given_rules"] = asdict(game.rules) if game.rules else given
            fault.details["state"] = None if made_up & {*PILES} else state
            if game.before:
                old, now = _piles(*game.before[1:]), _piles(state, made_up)
                fault.hints.append(changes_since(game.before[0], old, now))
            # Cards that are doubled or lost are no convention, unless the deal is yet to come.
            if RULE not in causes or state.phase != "play" or not any(s.hand for s in state.seats):
                fault.hints.append("If this is the program's own convention, add --any-shape.")
            game.track.start(fault, new)

    def finish(self, *, failed: bool) -> str:
        """Why nothing was checked, if that is so."""
        if self._unread:
            keys = in_words(sorted(self._unread))
            self.warnings.append(f"the cards under {keys} were not read; --any-shape reads them")
        elif self._short_since and not (self._came_back or failed):
            self.warnings.append(
                f"all {len(DECK)} cards are shown until line {self._short_since}, and never from "
                "there on; if no pile is left out, they are lost, as --all-piles will show"
            )
        if not self.states:
            return f"nothing was checked: no line has a state, such as {_EXAMPLE}"
        if self._options.all_piles and not (self.cards or failed):
            return f"nothing was checked: no state shows a card; one that does is {_EXAMPLE}"
        if failed or any(len(self._lacking(each)) < len(self._gaps) for each in self._at_stake()):
            return ""
        reasons = "; ".join(["every invariant needs a field that is left out", *self._hints()])
        return f"nothing was checked: {reasons}; a state that can be checked is {_EXAMPLE}"

    def sum_up(self, verdict: CheckVerdict) -> None:
        verdict.note("Read strictly, as states in the wire's shape.")
        verdict.standing_limit("each state is checked alone; `spoons replay` checks the moves")
        unchecked = [each for each in self._at_stake() if self._lacking(each) and not each.helper]
        for invariant in unchecked:
            lacking = self._lacking(invariant)
            fields = sorted(fields_read_by(invariant) & frozenset().union(*lacking))
            states = counted(sum(self._gaps[gaps] for gaps in lacking), "state")
            names = ", ".join(_FROM_A_HEADER.get(field, field) for field in fields)
            verdict.limit(f"{invariant.rule}, in {states}: {names} not given")
        for hint in self._hints():
            verdict.limit(hint)
        if unchecked:
            verdict.caveat(f"{counted(len(unchecked), 'invariant')} not fully checked")

    def _at_stake(self) -> Iterator[Invariant]:
        return (each for each in INVARIANTS if not fields_read_by(each) & self._unused)

    def _lacking(self, invariant: Invariant) -> list[_Fields]:
        return [gaps for gaps in self._gaps if gaps & fields_read_by(invariant)]

    def _hints(self) -> list[str]:
        return [_ALL_PILES] if any(gaps.intersection(PILES) for gaps in self._gaps) else []


def _rules_in(record: codec.Json) -> Rules | None:
    if "seats" in record and "rules" in record:
        header = read_header({"format": record.get("format", 2), "rules": record["rules"]})
    elif "seats" not in record and is_header(record) and is_line_of_a_trace(record):
        header = read_header(without(record, ("state", "resume")))
    else:
        return None
    return None if header.error == BadRules.code else Rules(*astuple(header.rules))


def _whole_and_good(fields: codec.Json, rules: Rules | None) -> State | None:
    """The quick way, for a state that leaves nothing out."""
    with suppress(ValueError):
        state = rules and State(**asdict(msgspec.convert(fields, Table)), rules=rules)
        if state and not any(broken_invariants(state)):
            return state
    return None


def _piles(state: State, made_up: _Fields) -> dict[str, list[str]]:
    piles = {"stock": state.stock, "discard": state.discard}
    named = {key: list(cards) for key, cards in piles.items() if key not in made_up}
    for index, seat in enumerate(state.seats):
        own = {"hand": seat.hand, "drawn": looked_at(seat), "waiting": seat.waiting}
        for key in (key for key in own if key not in made_up):
            named[f"seats[{index}].{key}"] = [card for card in own[key] if card]
    return named


def _symptoms(rule: str, state: State) -> set[Hashable]:
    """What stays the same while a fault lasts: a card's count, or else the rule."""
    if rule != RULE or state.phase != "play":
        return {rule}
    counts = Counter(card for cards in _piles(state, frozenset()).values() for card in cards)
    lost: set[Hashable] = {(card, 0) for card in DECK if not counts[card]}
    return lost | {(card, n) for card in counts for n in range(2, counts[card] + 1)} or {rule}


def _only_about(cards: list[str], causes: str) -> str:
    """Without those that were reported before."""
    own = (cause for cause in causes.split("; ") if any(card in cause for card in cards))
    return "; ".join(own) or f"the count of {', '.join(cards)} is now wrong too"
