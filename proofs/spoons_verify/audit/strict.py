"""Checks states in the wire's shape against the proved invariants."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import astuple, replace

from spoons import DECK, BadRules, Draw, IllegalAction, Pass, Rules, State, step
from spoons.state import Table
from spoons_verify.audit.gaps import Gaps
from spoons_verify.audit.ledger import Account, Ledger, Track, Violation
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.partial import PILES, Known, complete
from spoons_verify.audit.shapes import is_line_of_a_trace, wire_states, without
from spoons_verify.audit.strict_faults import (
    CARDS_RULE,
    Completed,
    cards_among,
    changes,
    displaced,
    looks_like_a_convention,
    only_new,
    piles_of,
    symptoms_of,
)
from spoons_verify.claims.invariants import broken_invariants
from spoons_verify.logs.entries import explained, is_header, read_header
from spoons_verify.logs.records import BadFile, Record, Skipped
from spoons_verify.logs.tables import PerTable, table_of
from spoons_verify.protocol import codec
from spoons_verify.recognition.spelling import respell
from spoons_verify.text import counted

_EXAMPLE = '{"seats":[{"hand":["7H","2C","KD","AS"]},{"hand":["3C","9D","TH","5S"]}]}'
_NOTHING = frozenset[str]()
_CONVENTION = "If this is the program's own convention, add --any-shape."


class _CardMove(msgspec.Struct):
    action: Draw | Pass
    state: Table


class _StrictTable:
    def __init__(self, known: Known, track: Track) -> None:
        self.known, self.track = known, track
        self.before: Completed | None = None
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
                self._count((line, state, _NOTHING), len(DECK), game)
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
        respell(fields)
        state, made_up = complete(fields, game.known)
        self._gaps.look_for_unread(fields, made_up)
        self._judge((line, state, made_up), game)
        shown = sum(map(len, piles_of(state, made_up).values()))
        if shown and not self._options.all_piles:
            self._gaps.follow_cards(line, shown)
        self._count((line, state, made_up), shown, game)

    def _count(self, completed: Completed, cards: int, game: _StrictTable) -> None:
        _, state, made_up = game.before = completed
        game.good = None if made_up or game.track.lasting else state
        self._gaps.count(made_up, state.rules)
        self._account.states += 1
        self._account.cards += cards

    def _judge(self, completed: Completed, game: _StrictTable) -> None:
        line, state, made_up = completed
        causes: dict[str, str] = {}
        for invariant in broken_invariants(state):
            causes.setdefault(invariant.rule, invariant.explain(state))
        symptoms = {rule: symptoms_of(rule, words, state) for rule, words in causes.items()}
        game.track.update(line, set().union(*symptoms.values()))
        for rule, words in causes.items():
            if new := symptoms[rule] - game.track.lasting.keys():
                hints = [changes(game.before, completed)] if game.before else []
                if looks_like_a_convention(rule, state, causes):
                    hints.append(_CONVENTION)
                message = words if new == symptoms[rule] else only_new(new, words, state)
                if rule == CARDS_RULE:
                    message += displaced(game.before, completed)
                shown = None if made_up & {*PILES} else state
                fault = Violation(line, rule, message, hints, shown, game.known.given_rules())
                fault.cards = cards_among(new)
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
