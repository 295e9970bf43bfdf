"""Symbolic inputs, built from the engine's declared types: its own records, with terms for leaves.

This is trusted code. Every field becomes unknown, unless the case split fixes it.
"""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from msgspec import Struct

from spoons import Rules, Seat, State, new_game
from spoons_verify.claims.values import DECK, HAND_SIZE, PLAYER_COUNTS, WORD_LENGTHS
from spoons_verify.logic import Every, Truth, both, refilled
from spoons_verify.logic.bags import ANY_CARD
from spoons_verify.logic.kinds import CARD, NUMBER, TRUTH, Kind, fields_of
from spoons_verify.logic.piles import ANY_INDEX, Pile, word_of
from spoons_verify.logic.symbols import LETTERS, Symbol, Values, symbol_for
from spoons_verify.logic.terms import Bool, Int, Unmodelled, number_text, truth_text
from spoons_verify.smt.obstacles import Undecided

_FUNCTIONS = """\
(declare-fun answer (Int) Bool)
(declare-fun differ (Int) Int)
(declare-fun place (Int Int) Int)
(declare-fun rank (Int) Int)
(declare-fun suit (Int) Int)
(define-fun larger ((x Int) (y Int)) Int (ite (< x y) y x))
(define-fun smaller ((x Int) (y Int)) Int (ite (< y x) y x))
"""

_SHARED_BY_TWINS = (".size", ".present", ".player", ".letters", ".spoons")


class Inputs:
    """Declares the inputs of one experiment, and the ranges that they lie in."""

    def __init__(self) -> None:
        self._declarations = {ANY_INDEX.text: "() Int"}
        self.piles: list[Pile] = []
        self.counted: dict[str, None] = {}
        """The term of each card that a pile has been searched for."""
        self._read: dict[object, dict[str, Any]] = {}
        self.ranges: list[Truth] = []
        self.card_ranges: list[Truth] = []
        self.states: list[State] = []
        self.words: list[Pile] = []
        self.symbols: list[Symbol] = []
        self.cards: list[Any] = []
        self.players: list[Any] = []
        self.every = Every((self.card(ANY_CARD),), (self.player("any.player"),))

    def _declare(self, name: str, sort: str) -> str:
        # Twins are spoken of only where they agree on the open facts, so they share those terms.
        if name.startswith("twin.") and name.endswith(_SHARED_BY_TWINS):
            name = name.replace("twin.", "state.", 1)
        self._declarations[name] = sort
        return name

    def value(self, name: str, kind: Kind, fixed: Mapping[str, Any] = {}) -> Any:
        """Any value of that kind. `fixed` gives some fields a value, or a tuple its length."""
        field = name.rpartition(".")[2]
        match kind.form, kind.item and kind.item.form:
            case "tuple", _ if type(fixed.get(field)) is int and kind.item:
                names = (f"{name}{index}" for index in range(fixed[field]))
                return tuple(self.value(each, kind.item, fixed) for each in names)
            case _ if field in fixed:
                return fixed[field]
            case "int", _:
                return Int(self._declare(name, "() Int"))
            case "bool", _:
                return Bool(self._declare(name, "() Bool"))
            case "card" | "choice", _:
                return self._symbol(name, kind.values or DECK)
            case "optional", "card" | "choice" if kind.item:
                symbol = self.value(name, kind.item)
                symbol.present = self.value(f"{name}.present", TRUTH)
                return symbol
            case "str", _:
                return self._pile(name, LETTERS)
            case "tuple", "card" | "int":
                return self._pile(name, DECK if kind.item == CARD else None)
            case "record", _ if len(kind.records) == 1:
                return self.record(name, kind.records[0], fixed)
        raise Undecided(f"{name} has the type {kind}, for which there is no symbolic value")

    def record(self, name: str, record: type[Struct], fixed: Mapping[str, Any] = {}) -> Any:
        """Any such record, as if no constructor stood in the way."""
        kinds = fields_of(record).items()
        fields = {field: self.value(f"{name}.{field}", kind, fixed) for field, kind in kinds}
        self.players += [fields["player"]] if "player" in fields else []
        self.cards += [fields["card"]] if "card" in fields else []
        if record is Rules:
            # The word may be of any length at all from one letter up.
            count, word = fields["players"], fields["word"]
            self.ranges += [count >= PLAYER_COUNTS[0], count <= PLAYER_COUNTS[-1]]
            self.ranges.append(word.size >= WORD_LENGTHS[0])
        return refilled(_frame(record), **fields)

    def spell_out(self, named: Collection[object]) -> None:
        """Have what is assumed of every card and player spelt out for these."""
        self.cards += [symbol_for(each, DECK) for each in DECK if each in named]
        self.players += [each for each in range(PLAYER_COUNTS[-1]) if each in named]

    def spell_out_what_is_counted(self) -> None:
        terms = dict.fromkeys(card.text for card in self.cards) | self.counted
        self.cards = [Symbol(term, DECK) for term in terms]
        self.players += range(PLAYER_COUNTS[-1])

    def card(self, name: str) -> Any:
        """A card, for which whatever is assumed of every card is spelt out."""
        self.cards.append(self.value(name, CARD))
        return self.cards[-1]

    def player(self, name: str) -> Any:
        """Any integer, for which whatever is assumed of every player is spelt out."""
        self.players.append(self.value(name, NUMBER))
        return self.players[-1]

    def state(self, seats: int, phase: str, name: str = "state", **fixed: object) -> State:
        """Any state with that many seats and in that phase. The invariants fix a hand's size."""
        fixed |= {"phase": phase, "seats": seats, "hand": HAND_SIZE if phase == "play" else 0}
        self.states.append(self.record(name, State, fixed))
        return self.states[-1]

    def twin(self, state: State) -> State:
        """Any state that agrees with this one on what is open to all."""
        return self.state(len(state.seats), state.phase, "twin", rules=state.rules, out=state.out)

    def _symbol(self, name: str, values: Values) -> Symbol:
        index = self.value(name, NUMBER)
        ranges = self.card_ranges if values == DECK else self.ranges
        ranges.append(both(index >= 0, index < len(values)))
        self.symbols.append(Symbol(index.text, values))
        return self.symbols[-1]

    def _pile(self, name: str, values: Values | None) -> Pile:
        for function in "at", "count":
            self._declare(f"{name}.{function}", "(Int) Int")

        read: dict[str, Any] = {}

        def at(index: Any) -> Any:
            read[text := f"({name}.at {number_text(index)})"] = index
            return Int(text) if values is None else Symbol(text, values)

        def count(value: Any, /) -> Any:
            if values is None:
                return Int(f"({name}.count {number_text(value)})")
            if values and type(value) is str:
                return count(symbol_for(value, values)) if value in values else 0
            if value is None:
                return 0
            if type(value) is Symbol and value.values == values:
                self.counted[value.text] = None
                return Int(f"({name}.count {value.text})") if value else 0
            raise Unmodelled("searches a pile for what is no card", "search it for a card")

        size = self.value(f"{name}.size", NUMBER)
        pile = word_of(size, at) if values == LETTERS else Pile(values, size, at, count)
        self._read[pile.at] = read
        self.ranges.append(pile.size >= 0)
        (self.words if values == LETTERS else self.piles).append(pile)
        return pile

    def indexes_read(self, pile: Pile) -> list[Any]:
        """Each index at which one of these piles has been asked for its item."""
        read = self._read.get(pile.at, {})
        return [index for text, index in read.items() if ANY_INDEX.text not in text]

    def counts_fit(self) -> list[Truth]:
        return [
            both(pile.count(value) >= 0, pile.count(value) <= pile.size)
            for pile in self.piles
            for value in (self.cards if pile.values else self.players)
        ]

    def declarations(self) -> str:
        names = self._declarations.items()
        return _FUNCTIONS + "".join(f"(declare-fun {name} {sort})\n" for name, sort in names)


@cache
def _frame(record: type[Struct]) -> Any:
    """Some real record to fill. A state's constructor may well insist on a sensible one."""
    if record in (State, Seat):
        state = new_game(_frame(Rules))
        return state if record is State else state.seats[0]
    return record(**{name: _plain(kind) for name, kind in fields_of(record).items()})


def _plain(kind: Kind) -> Any:
    plain = {"int": PLAYER_COUNTS[0], "bool": False, "str": "X", "card": DECK[0], "tuple": ()}
    return kind.values[0] if kind.form == "choice" else plain.get(kind.form)


def asserted(title: str, facts: list[Truth]) -> str:
    texts = dict.fromkeys(truth_text(fact) for fact in facts if fact is not True)
    assertions = "".join(f"(assert {text})\n" for text in texts)
    return f"; {title}.\n{assertions}" if assertions else ""
