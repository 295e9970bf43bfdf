"""Checks that no card of a program's own pack is doubled, lost or invented."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from spoons import DECK
from spoons_verify.audit.changes import changes_since, some
from spoons_verify.audit.guessing.keys import Column
from spoons_verify.audit.guessing.layout import Placing
from spoons_verify.audit.guessing.notation import Card, card_text
from spoons_verify.audit.guessing.packs import NEAR
from spoons_verify.audit.ledger import Fault, Track
from spoons_verify.audit.moments import ANY_CARD, Moment
from spoons_verify.recognition.mentions import path_text
from spoons_verify.text import counted

RULE = "cards.conserved"

Symptom = tuple[Card, int]
"""A card, and which of its copies is extra (from 1 upwards) or lost (from -1 downwards)."""

_FIRST_STATE = "the first state is no whole pack: "
_MOST_COPIES = 100
_TOLD_OF_A_KIND = 3
_NUMBERS = "none one two three four five six seven eight nine ten eleven twelve"


class Tally(Struct):
    """What the checks of all the tables in a file share."""

    patience: int = 0
    """For how many states a card may be out of sight before it counts as lost."""
    copies: int | None = None
    """How often a card may be shown, where the pack itself cannot be seen."""
    excused: int = 0
    """How many states had no whole pack, but lay between rounds."""
    repeats: int = 0
    """How many faults were only counted, the last of them at the line `last_repeat`."""
    last_repeat: int = 0
    kinds: dict[tuple[bool, bool, frozenset[Column]], int] = {}
    """How many faults have piled up, by whether cards were lost, or extra, and from where."""


class CardCheck:
    """For one table. A wrong card is only a suspect until it is clear that play is going on."""

    def __init__(self, track: Track, tally: Tally) -> None:
        self._track, self._tally = track, tally
        self._suspects: dict[Symptom, tuple[Moment, int]] = {}
        """Where each arose, and the number of that state."""
        self._number, self._was_whole = 0, False
        self._last: Moment | None = None
        self._doubles: dict[Symptom, int] = {}
        """The number of the state in which each extra card was last seen."""

    def see(self, now: Moment) -> None:
        self._number, self._last = self._number + 1, now
        symptoms = set(_symptoms(now)) if now.lost or now.extra else set()
        if not now.placing.placed and not now.placing.loose:
            self._suspects.clear()
            return
        between = not now.in_play and (len(symptoms) > NEAR or bool(self._suspects and symptoms))
        self._was_whole = self._was_whole or (now.in_play and not symptoms)
        if not between:
            self._track.update(now.line, symptoms | self._doubles_out_of_sight(now, symptoms))
        new = symptoms - self._track.lasting.keys() if symptoms else symptoms
        if not (now.moved and self._tally.patience) and not self._suspects.keys() <= new:
            self._suspects.clear()
        self._suspects = {key: self._suspects.get(key, (now, self._number)) for key in sorted(new)}
        if between:
            self._tally.excused += 1
        elif new:
            self._convict(now, self._tally.patience)

    def _doubles_out_of_sight(self, now: Moment, symptoms: set[Symptom]) -> set[Symptom]:
        """Where passed cards are not printed, a double is not mended by being passed on."""
        if not (patience := self._tally.patience):
            return set()
        earlier = {} if now.dealt_anew else self._doubles
        self._doubles = {key: at for key, at in earlier.items() if self._number - at < patience}
        self._doubles |= {key: self._number for key in symptoms if key[1] > 0}
        return set(self._doubles)

    def finish(self) -> None:
        """A log may end between rounds, but not with wrong hands, and not before any play."""
        if (last := self._last) and self._suspects and not last.in_play:
            hand_gone = len(last.hands) > 1 and last.listed - len(last.hands) not in {0, *last.out}
            doubled = last.extra and not (last.new_deck and _had_stock(last))
            if not self._was_whole or (not last.dealing and (doubled or hand_gone)):
                self._tally.excused -= 1
                self._convict(last, self._tally.patience)

    def _convict(self, now: Moment, patience: int) -> None:
        by_origin: dict[int, list[Symptom]] = defaultdict(list)
        for symptom, (_, number) in self._suspects.items():
            if symptom[1] > 0 or self._number - number >= patience:
                by_origin[number].append(symptom)
        for number, symptoms in sorted(by_origin.items()):
            origin = self._suspects[symptoms[0]][0]
            for symptom in symptoms:
                del self._suspects[symptom]
            message = self._message(origin, symptoms)
            if known := self._track.arisen_at(
                origin.line
            ):  # A loss is certain later than a double.
                known.message += f"; {message.removeprefix(_FIRST_STATE)}"
                self._track.start(known, symptoms, told=False)
                continue
            fault = Fault(origin.line, RULE, message, _hints(origin))
            fault.states, fault.last_line = self._number - number + 1, now.line
            self._track.start(fault, symptoms, told=not self._repeats(origin, symptoms))

    def _repeats(self, origin: Moment, symptoms: list[Symptom]) -> bool:
        """Whether this is one more of a kind that has piled up, as when every pass loses a card."""
        cards, tally = {card for card, _ in symptoms}, self._tally
        piles = origin.before[1].piles if origin.before else []
        columns = frozenset(pile.column for pile in piles if not cards.isdisjoint(pile.cards))
        kind = (any(n < 0 for _, n in symptoms), any(n > 0 for _, n in symptoms), columns)
        if tally.kinds.get(kind, 0) < _TOLD_OF_A_KIND - 1:
            tally.kinds[kind] = tally.kinds.get(kind, 0) + bool(self._track.lasting)
            return False
        tally.repeats, tally.last_repeat = tally.repeats + 1, origin.line
        return True

    def _message(self, now: Moment, symptoms: list[Symptom]) -> str:
        extra = list({card: 0 for card, n in symptoms if n > 0 and card != ANY_CARD})
        lost = list({card: 0 for card, n in symptoms if n < 0 and card != ANY_CARD})
        gone = [card for card in lost if not now.placing.placed[card]]
        parts = [some((self._miscounted(now, card) for card in extra), 3, "; ")]
        parts.append(some((self._miscounted(now, c) for c in lost if c not in gone), 3, "; "))
        if gone:
            parts.append(f"{some(map(card_text, gone), 16)} {'are' if gone[1:] else 'is'} nowhere")
        if any(card == ANY_CARD for card, _ in symptoms):
            off = now.extra[ANY_CARD] - now.lost[ANY_CARD]
            parts.append(
                f"there {'are' if abs(off) > 1 else 'is'} {counted(abs(off), 'card')} "
                f"too {'many' if off > 0 else 'few'}"
            )
        return _FIRST_STATE * (now.before is None) + "; ".join(filter(None, parts))

    def _miscounted(self, now: Moment, card: Card) -> str:
        name, found = card_text(card), now.placing.placed[card]
        wanted = self._tally.copies or now.pack.cards[card]
        piles = [(path_text(pile.path), pile.cards.count(card)) for pile in now.placing.piles]
        places = [f"in `{at}`" + f" {n} times" * (n > 1) for at, n in piles if n]
        where = some(places, 4, " and " if len(places) == 2 else ", ")
        if not wanted or found <= wanted == self._tally.copies:
            return f"{name} is {where}, but is no card of the pack"
        if wanted == 1:
            return f"{name} is {'both ' * (len(places) == 2)}{where}"
        there = "is" if found == 1 else "are"
        return f"there {there} {_number(found)} of {name}, not {_number(wanted)} ({where})"


def _had_stock(now: Moment) -> bool:
    """A new deck that comes while the old one lasts is for the next round, and no reshuffle."""
    deck = max(now.placing.piles, key=lambda pile: len(pile.cards))
    piles = now.before[1].piles if now.before else []
    counted_only = len(deck.cards) < len(DECK) // 2
    return counted_only or any(p.path == deck.path and len(p.cards) > 1 for p in piles)


def _symptoms(now: Moment) -> Iterator[Symptom]:
    for sign, cards in ((1, now.extra), (-1, now.lost)):
        for card, many in cards.items():
            yield from ((card, sign * n) for n in range(1, min(many, _MOST_COPIES) + 1))


def _number(number: int) -> str:
    words = _NUMBERS.split()
    return words[number] if number < len(words) else f"{number:,}"


def _hints(now: Moment) -> list[str]:
    if now.before is None:
        return ["If the program has further piles, print those too."] * (now.lost.total() > NEAR)
    return [changes_since(now.before[0], _piles(now.before[1]), _piles(now.placing))]


def _piles(placing: Placing) -> dict[str, list[str]]:
    piles = (*placing.piles, *placing.loose_piles)
    return {path_text(pile.path): [card_text(card) for card in pile.cards] for pile in piles}
