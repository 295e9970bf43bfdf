"""Checks that no card of a program's own pack is doubled, lost or invented."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct, field

from spoons import DECK
from spoons_verify.audit.layouts import Layout
from spoons_verify.audit.ledger import Track, Violation
from spoons_verify.audit.reading import Reading
from spoons_verify.audit.rounds import ANY_CARD, Stage
from spoons_verify.recognition.notation import Card
from spoons_verify.recognition.paths import path_text
from spoons_verify.text import counted, printable, shorten, some

RULE = "cards.conserved"

Symptom = tuple[Card, int]
"""A card, and which of its copies is extra (from 1 upwards) or lost (from -1 downwards)."""

_FIRST_STATE = "the first state is no whole pack: "
_MOST_COPIES = 100
"""How many wrong copies of a card are followed. A wrong count may say millions."""
_MOST_PILED_UP = 2
"""Further faults of their kind are only counted, or one habit would fill the screen."""


class Untold(Struct):
    """What the checks of all the tables in a file have let pass, or only counted."""

    excused: int = 0
    """How many states had no whole pack, but lay between rounds."""
    repeats: int = 0
    """How many faults were only counted, the last of them at the line `last_repeat`."""
    last_repeat: int = 0
    kinds: Counter[tuple[bool, bool]] = field(default_factory=Counter)
    """How many faults have piled up, by whether cards were lost, and whether extra."""


class CardCheck:
    """For one table. A wrong card is only a suspect until it is clear that play is going on."""

    def __init__(self, reading: Reading, track: Track, untold: Untold) -> None:
        self._slack, self._patience = reading.slack, reading.patience
        self._track, self._untold = track, untold
        self._suspects: dict[Symptom, tuple[Stage, int]] = {}
        """Where each arose, and the number of that state."""
        self._number, self._was_whole = 0, False
        self._last: Stage | None = None
        self._doubles: dict[Symptom, int] = {}
        """The number of the state in which each extra card was last seen."""

    def see(self, now: Stage) -> None:
        self._number, self._last = self._number + 1, now
        if not now.placed and not now.loose:
            self._suspects.clear()
            self._untold.excused += 1
        elif now.lost or now.extra or self._suspects or self._track.lasting:
            self._judge(now, set(_symptoms(now)))
        elif now.in_play:
            self._was_whole = True

    def _judge(self, now: Stage, symptoms: set[Symptom]) -> None:
        far = len(symptoms) > self._slack
        between = not now.in_play and (far or bool(self._suspects and symptoms))
        self._was_whole = self._was_whole or (now.in_play and not symptoms)
        if not between:
            self._track.update(now.line, symptoms | self._doubles_out_of_sight(now, symptoms))
        new = symptoms - self._track.lasting.keys()
        if not (now.moved and self._patience) and not self._suspects.keys() <= new:
            self._suspects.clear()
        self._suspects = {key: self._suspects.get(key, (now, self._number)) for key in sorted(new)}
        if between:
            self._untold.excused += 1
        elif new:
            self._convict(now)

    def _doubles_out_of_sight(self, now: Stage, symptoms: set[Symptom]) -> set[Symptom]:
        """Where passed cards are not printed, a double is not mended by being passed on."""
        earlier = {} if now.dealt_anew else self._doubles
        since = self._number - self._patience
        self._doubles = {key: at for key, at in earlier.items() if at > since}
        self._doubles |= {key: self._number for key in symptoms if key[1] > 0}
        return set(self._doubles)

    def finish(self) -> None:
        """A log may end between rounds, but not with wrong hands, and not before any play."""
        if (last := self._last) and self._suspects and not last.in_play:
            hand_gone = len(last.hands) > 1 and last.hand_gone
            doubled = last.extra and not (last.new_deck and _had_stock(last))
            if not self._was_whole or (not last.dealing and (doubled or hand_gone)):
                self._untold.excused -= 1
                self._convict(last)

    def _convict(self, now: Stage) -> None:
        by_origin: dict[int, list[Symptom]] = defaultdict(list)
        for symptom, (_, number) in self._suspects.items():
            if symptom[1] > 0 or self._number - number >= self._patience:
                by_origin[number].append(symptom)
        for number, symptoms in sorted(by_origin.items()):
            origin = self._suspects[symptoms[0]][0]
            for symptom in symptoms:
                del self._suspects[symptom]
            message = _message(origin, symptoms)
            # A loss is certain later than a double.
            lasting = self._track.lasting.values()
            if known := next((fault for fault in lasting if fault.line == origin.line), None):
                known.message += f"; {message.removeprefix(_FIRST_STATE)}"
                self._track.start(known, symptoms, told=False)
                continue
            fault = Violation(origin.line, RULE, message, [*_hints(origin)])
            fault.details["cards"] = sorted({card for card, _ in symptoms}.intersection(DECK))
            fault.states, fault.last_line = self._number - number + 1, now.line
            self._track.start(fault, symptoms, told=not self._repeats(origin, symptoms))

    def _repeats(self, origin: Stage, symptoms: list[Symptom]) -> bool:
        """Whether this is one more of a kind that has piled up, as when every pass loses a card."""
        untold = self._untold
        kind = any(n < 0 for _, n in symptoms), any(n > 0 for _, n in symptoms)
        if untold.kinds[kind] < _MOST_PILED_UP:
            untold.kinds[kind] += bool(self._track.lasting)
            return False
        untold.repeats, untold.last_repeat = untold.repeats + 1, origin.line
        return True


def _message(now: Stage, symptoms: list[Symptom]) -> str:
    cards = dict.fromkeys(card for card, _ in sorted(symptoms, key=lambda each: each[1] < 0))
    gone = [card for card in cards if card != ANY_CARD and not now.placed[card]]
    parts = [some((_miscounted(now, card) for card in cards if now.placed[card]), 3, "; ")]
    if gone:
        parts.append(f"{some(map(_name, gone), 16)} {'are' if gone[1:] else 'is'} nowhere")
    if ANY_CARD in cards:
        off = now.extra[ANY_CARD] - now.lost[ANY_CARD]
        parts.append(f"{counted(abs(off), 'card')} too {'many' if off > 0 else 'few'}")
    return ("" if now.before else _FIRST_STATE) + "; ".join(filter(None, parts))


def _miscounted(now: Stage, card: Card) -> str:
    name, found, wanted = _name(card), now.placed[card], now.pack[card]
    piles = [(path_text(pile.path), pile.cards.count(card)) for pile in now.layout.piles]
    places = [f"in `{at}` {n} times" if n > 1 else f"in `{at}`" for at, n in piles if n]
    where = some(places, 4, " and " if len(places) == 2 else ", ")
    if not wanted:
        return f"{name} is {where}, but is no card of the pack"
    if wanted == 1:
        return f"{name} is both {where}" if len(places) == 2 else f"{name} is {where}"
    return f"{name} occurs {counted(found, 'time')}, not {wanted} ({where})"


def _hints(now: Stage) -> Iterator[str]:
    if now.before:
        yield changes_since(now.before.line, _piles(now.before), _piles(now.layout))
    if now.lost and not now.extra:
        yield "Print every place, with the discards and a card that is being passed."


def _symptoms(now: Stage) -> Iterator[Symptom]:
    for sign, cards in ((1, now.extra), (-1, now.lost)):
        for card, many in cards.items():
            yield from ((card, sign * n) for n in range(1, min(many, _MOST_COPIES) + 1))


def _name(card: Card) -> str:
    return printable(shorten(card, 40))


def _piles(layout: Layout) -> dict[str, list[str]]:
    return {path_text(place.path): [*map(_name, place.cards)] for place in layout.shown}


def _had_stock(now: Stage) -> bool:
    """A new deck that comes while the old one lasts is for the next round, and no reshuffle."""
    deck = max(now.layout.piles, key=lambda pile: len(pile.cards))
    piles = now.before.piles if now.before else []
    counted_only = len(deck.cards) < now.layout.unseen
    return counted_only or any(p.path == deck.path and len(p.cards) > 1 for p in piles)


def changes_since(line: int, before: dict[str, list[str]], after: dict[str, list[str]]) -> str:
    changes = []
    for place in before | after:
        old, new = Counter(before.get(place, ())), Counter(after.get(place, ()))
        ways = {"lost": old - new, "gained": new - old}
        if moves := [f"{verb} {some(ways[verb].elements(), 4)}" for verb in ways if ways[verb]]:
            changes.append(f"`{place}` {' and '.join(moves)}")
    return f"Since line {line}: {some(changes, 6, '; ') or 'no card has moved'}."
