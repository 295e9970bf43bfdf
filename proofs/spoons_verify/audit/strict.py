"""Checks states in the wire's shape against the proved invariants."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

import msgspec
from msgspec.structs import asdict, astuple, replace

from spoons import DECK, BadRules, Draw, IllegalAction, Pass, Rules, State, step
from spoons.state import Table
from spoons_verify.audit.cards import RULE, changes_since
from spoons_verify.audit.gaps import Gaps
from spoons_verify.audit.ledger import Account, Ledger, Track, Violation
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.partial import PILES, Known, complete
from spoons_verify.audit.shapes import is_line_of_a_trace, wire_states, without
from spoons_verify.claims.invariants import broken_invariants, looked_at
from spoons_verify.logs.entries import explained, is_header, read_header
from spoons_verify.logs.records import BadFile, Record, Skipped
from spoons_verify.logs.tables import PerTable, table_of
from spoons_verify.protocol import codec
from spoons_verify.recognition.spelling import respell
from spoons_verify.text import counted

_EXAMPLE = '{"seats":[{"hand":["7H","2C","KD","AS"]},{"hand":["3C","9D","TH","5S"]}]}'
_CONVENTION = "If this is the program's own convention, add --any-shape."


_Fields = frozenset[str]


class _CardMove(msgspec.Struct):
    action: Draw | Pass
    state: Table


class _StrictTable:
    def __init__(self, known: Known, track: Track) -> None:
        self.known, self.track = known, track
        self.before: tuple[int, State, _Fields] | None = None
        """The last line, its completed state, and the fields that were made up for it."""
        self.good: State | None = None
        """The state before, if it left nothing out and kept every invariant."""


class StrictAudit:
    def __init__(self, name: str, options: AuditOptions, account: Account, ledger: Ledger) -> None:
        self._name, self._options, self._account, self._ledger = name, options, account, ledger
        known = Known(options.players, options.word, options.all_piles)
        self._table: str | None = None
        self._games = PerTable(lambda: _StrictTable(known, ledger.track(self._table)))
        self._gaps = Gaps()

    def faults(self, records: Iterable[Record], skipped: Skipped) -> Iterator[Violation]:
        key, ledger = self._options.game_key, self._ledger
        game = self._games[None]
        try:
            for line, record in records:
                states = wire_states(record)
                if states or is_line_of_a_trace(record):
                    if key:
                        self._table = table_of(record, key)
                        game = self._games[self._table]
                    self._take(line, record, states, game)
                    yield from ledger.due() if ledger.waiting else ()
                else:
                    self._skip(line, record, skipped)
        finally:
            self._sum_up()
        if not ledger.has_faults and (reason := self._why_nothing_was_checked()):
            raise BadFile(self._name, None, f"nothing was checked: {reason}")

    def _skip(self, line: int, record: codec.Json, skipped: Skipped) -> None:
        if self._account.states and not record.keys().isdisjoint(("stock", "discard")):
            cause = f'this state has no "seats"; one that works is {_EXAMPLE}'
            raise BadFile(self._name, line, cause)
        skipped.add(line, record)

    def _take(
        self, line: int, record: codec.Json, states: list[codec.Json], game: _StrictTable
    ) -> None:
        try:
            if "rules" in record or "format" in record:
                self._learn(record, game)
            if not states and isinstance(record.get("state"), dict):
                raise ValueError('"state" has no "seats"')
            if states == [record.get("state")] and (state := _successor(game, record)):
                self._count(line, state, frozenset(), game, len(DECK))
                return
            for fields in states:
                self._check(line, without(fields, self._options.ignored), game)
        except ValueError as error:
            advice = (
                f"; a state in the wire's shape, as the first one is, looks like {_EXAMPLE}, and "
                "--any-shape reads a program's own"
            )
            cause = explained(error) + (advice if states and self._account.states else "")
            raise BadFile(self._name, line, cause) from None

    def _learn(self, record: codec.Json, game: _StrictTable) -> None:
        if "seats" in record and "rules" in record:
            header = read_header({"format": record.get("format", 2), "rules": record["rules"]})
        elif "seats" not in record and is_header(record) and is_line_of_a_trace(record):
            header = read_header({k: v for k, v in record.items() if k not in ("state", "resume")})
        else:
            return
        if header.error != BadRules.code:
            rules = Rules(*astuple(header.rules))
            game.known = replace(game.known, players=rules.players, word=rules.word, rules=rules)

    def _check(self, line: int, fields: codec.Json, game: _StrictTable) -> None:
        if state := _whole_and_good(fields, game.known.rules):
            game.track.update(line, ())
            self._count(line, state, frozenset(), game, len(DECK) if state.phase == "play" else 0)
            return
        respell(fields)
        state, made_up = complete(fields, game.known)
        self._gaps.look_for_unread(fields, made_up)
        self._judge(line, state, made_up, game)
        shown = sum(map(len, _piles(state, made_up).values()))
        if shown and not self._options.all_piles:
            self._gaps.follow_cards(line, shown)
        self._count(line, state, made_up, game, shown)

    def _count(
        self, line: int, state: State, made_up: _Fields, game: _StrictTable, cards: int
    ) -> None:
        game.before = line, state, made_up
        game.good = None if made_up or game.track.lasting else state
        self._gaps.count(made_up, state.rules)
        self._account.states += 1
        self._account.cards += cards

    def _judge(self, line: int, state: State, made_up: _Fields, game: _StrictTable) -> None:
        causes: dict[str, str] = {}
        for invariant in broken_invariants(state):
            causes.setdefault(invariant.rule, invariant.explain(state))
        symptoms = {rule: _symptoms(rule, state) for rule in causes}
        game.track.update(line, set().union(*symptoms.values()))
        for rule, words in causes.items():
            if not (new := symptoms[rule] - game.track.lasting.keys()):
                continue
            shown = None if made_up & {*PILES} else state
            fault = Violation(line, rule, words, [], shown, game.known.given_rules())
            fault.cards = sorted({each[0] for each in new if isinstance(each, tuple)})
            if fault.cards and new != symptoms[rule]:
                fault.message = _only_about(fault.cards, words)
            if game.before:
                old, now = _piles(*game.before[1:]), _piles(state, made_up)
                fault.hints.append(changes_since(game.before[0], old, now))
            # Cards that are doubled or lost are no convention, unless the deal is yet to come.
            if RULE not in causes or state.phase != "play" or not any(s.hand for s in state.seats):
                fault.hints.append(_CONVENTION)
            game.track.start(fault, new)

    def _sum_up(self) -> None:
        account, unchecked = self._account, self._gaps.unchecked()
        if account.states:
            account.notes.append("Read strictly, as states in the wire's shape.")
        account.limits += [*unchecked, *self._gaps.hints()]
        account.standing_limit = "each state is checked alone; `spoons replay` checks the moves"
        account.warnings += self._gaps.warnings(self._ledger.has_faults)
        if unchecked:
            account.caveats.append(f"{counted(len(unchecked), 'invariant')} not fully checked")

    def _why_nothing_was_checked(self) -> str:
        if not self._account.states:
            return f"no line has a state, such as {_EXAMPLE}"
        if self._options.all_piles and not self._account.cards:
            return f"no state shows a card; one that does is {_EXAMPLE}"
        if self._gaps.leave_nothing():
            reasons = ["every invariant needs a field that is left out", *self._gaps.hints()]
            return f"{'; '.join(reasons)}; a state that can be checked is {_EXAMPLE}"
        return ""


def _whole_and_good(fields: codec.Json, rules: Rules | None) -> State | None:
    """The quick way, for a state that leaves nothing out."""
    try:
        state = rules and State(**asdict(msgspec.convert(fields, Table)), rules=rules)
    except ValueError:
        return None
    return None if not state or any(broken_invariants(state)) else state


def _successor(game: _StrictTable, record: codec.Json) -> State | None:
    """The line's state, if a draw or a pass leads there from a good one, as on nearly every line
    of a trace. The invariants are proved to survive a step, so they need no checking."""
    if not game.good or game.good.rules is not game.known.rules:
        return None
    try:
        move = msgspec.convert(record, _CardMove)
        state = step(game.good, move.action).state
    except (ValueError, IllegalAction):
        return None
    shown = astuple(move.state)
    return state if astuple(state)[: len(shown)] == shown else None


def _piles(state: State, made_up: _Fields) -> dict[str, list[str]]:
    piles = {"stock": state.stock, "discard": state.discard}
    named = {key: list(cards) for key, cards in piles.items() if key not in made_up}
    for index, seat in enumerate(state.seats):
        own = {"hand": seat.hand, "drawn": looked_at(seat), "waiting": seat.waiting}
        for key in own.keys() - made_up if made_up else own:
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
