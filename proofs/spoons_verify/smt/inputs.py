"""Symbolic states and actions: the engine's own records, with terms for leaves."""

from itertools import combinations
from typing import Any

from msgspec.structs import force_setattr, replace

from spoons import DECK, Rules, Seat, State
from spoons.cards import HAND_SIZE
from spoons.rules import OPTIONS, PLAYER_COUNTS, WORD_LENGTHS
from spoons.state import Phase
from spoons_verify.invariants import (
    INVARIANTS,
    Invariant,
    each_card_once,
    seated_or_out,
    seats_in_order,
)
from spoons_verify.logic import Every, Truth, both
from spoons_verify.logic.piles import ANY_CARD, ANY_INDEX, Pile
from spoons_verify.logic.terms import Bool, Int, Symbol, number_text, symbol_for, truth_text


class Unknowns:
    """Declares the inputs of one experiment, and what is assumed about them."""

    def __init__(self) -> None:
        self._declarations = {ANY_INDEX.text: "() Int", "answer": "(Int) Bool"}
        self._declarations |= {"rank": "(Int) Int", "suit": "(Int) Int"}
        self._facts: list[Truth] = []
        self._card_ranges: list[Truth] = []
        self._counted: list[tuple[Pile, list[Any]]] = []
        self._states: list[State] = []
        self.cards: list[Any] = []
        self.players: list[Any] = []
        self.every = Every((self.card(ANY_CARD.text),), (self.player("any.player"),))

    def number(self, name: str) -> Any:
        self._declarations[name] = "() Int"
        return Int(name)

    def flag(self, name: str) -> Any:
        self._declarations[name] = "() Bool"
        return Bool(name)

    def symbol(self, name: str, values: tuple[str, ...]) -> Any:
        index = self.number(name)
        if values:
            ranges = self._card_ranges if values == DECK else self._facts
            ranges.append(both(index >= 0, index < len(values)))
        return Symbol(name, values)

    def card(self, name: str) -> Any:
        """A card, for which whatever is assumed of every card is spelt out."""
        self.cards.append(self.symbol(name, DECK))
        return self.cards[-1]

    def player(self, name: str) -> Any:
        """Any integer, for which whatever is assumed of every player is spelt out."""
        self.players.append(self.number(name))
        return self.players[-1]

    def pile(self, name: str, values: tuple[str, ...] | None = DECK) -> Any:
        """A pile of any size: of cards, of letters if `values` is empty, or of players if None."""
        self._declarations |= {f"{name}.at": "(Int) Int", f"{name}.count": "(Int) Int"}

        def at(index: Any) -> Any:
            text = f"({name}.at {number_text(index)})"
            return Int(text) if values is None else Symbol(text, values)

        def count(value: Any) -> Any:
            if values is None:
                return Int(f"({name}.count {number_text(value)})")
            if isinstance(value, str):
                value = symbol_for(value, values)
            return Int(f"({name}.count {value.text})") if value and value.values == values else 0

        pile = Pile(self.number(f"{name}.size"), at, count)
        self._facts.append(pile.size >= 0)
        if values != ():
            self._counted.append((pile, self.cards if values else self.players))
        return pile

    def rules(self, players: int | None = None) -> Rules:
        """Any rules in range, with a word of any length at all from one letter up."""
        count = players or self.number("players")
        word = self.pile("word", ())
        self._facts += [count >= PLAYER_COUNTS[0], count <= PLAYER_COUNTS[-1]]
        self._facts.append(word.size >= WORD_LENGTHS[0])
        rules = Rules(PLAYER_COUNTS[0])
        force_setattr(rules, "players", count)
        force_setattr(rules, "word", word)
        for option in ("false_grab", "next_dealer"):
            force_setattr(rules, option, self.symbol(option, OPTIONS[option]))
        return rules

    def state(self, seats: int, phase: Phase) -> State:
        """Any state with that many seats and in that phase which satisfies the invariants."""
        ring = tuple(self._seat(f"seat{position}", phase) for position in range(seats))
        spoons, out = self.number("spoons"), self.pile("out", None)
        piles = self.pile("stock"), self.pile("discard")
        self._states.append(State(phase, spoons, out, ring, *piles, self.rules()))
        return self._states[-1]

    def twin(self, state: State) -> State:
        """Any other such state with the same rules, and the same players seated and out."""
        ring = tuple(
            self._seat(f"twin.seat{position}", state.phase, seat.player)
            for position, seat in enumerate(state.seats)
        )
        stock, discard = self.pile("twin.stock"), self.pile("twin.discard")
        spoons = self.number("twin.spoons")
        self._states.append(replace(state, spoons=spoons, seats=ring, stock=stock, discard=discard))
        return self._states[-1]

    def _seat(self, name: str, phase: Phase, player: int | None = None) -> Seat:
        # The invariants fix the size of a hand in each phase, so it can be a plain tuple.
        places = range(HAND_SIZE if phase == "play" else 0)
        drawn = self.symbol(f"{name}.drawn", DECK)
        drawn.present = self.flag(f"{name}.looking")
        return Seat(
            player=self.player(f"{name}.player") if player is None else player,
            letters=self.number(f"{name}.letters"),
            hand=tuple(self.symbol(f"{name}.hand{place}", DECK) for place in places),
            drawn=drawn,
            waiting=self.pile(f"{name}.waiting"),
            spoon=self.flag(f"{name}.spoon"),
        )

    def declarations(self) -> str:
        return "".join(
            f"(declare-fun {name} {sort})\n" for name, sort in self._declarations.items()
        )

    def assumptions(self) -> str:
        """Everything that a proof may take for granted about the inputs, in SMT-LIB."""
        counts = [
            both(pile.count(value) >= 0, pile.count(value) <= pile.size)
            for pile, values in self._counted
            for value in values
        ]
        ranges = _asserted("Inputs are in range", self._facts + self._card_ranges)
        return ranges + _asserted("A count fits its pile", counts) + self._invariants(INVARIANTS)

    def guide(self) -> str:
        """A quicker stand-in for the assumptions, good only for finding the paths.

        It need not be trusted: that the paths cover every input is proved from the real ones.
        """
        cheap = [each for each in INVARIANTS if each.holds not in _COSTLY]
        seated = [seat.player for state in self._states[:1] for seat in state.seats]
        distinct = [one != other for one, other in combinations(seated, 2)]
        return _asserted("Guide", self._facts + distinct) + self._invariants(cheap)

    def _invariants(self, invariants: list[Invariant]) -> str:
        every = Every(self.cards, self.players)
        return "".join(
            _asserted(f"Invariant {invariant.name}", [invariant.holds(state, every)])
            for state in self._states
            for invariant in invariants
        )


_COSTLY = (each_card_once, seated_or_out, seats_in_order)


def _asserted(title: str, facts: list[Truth]) -> str:
    lines = "".join(f"(assert {truth_text(fact)})\n" for fact in facts if fact is not True)
    return lines and f"; {title}.\n{lines}"
