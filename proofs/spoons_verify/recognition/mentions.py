"""Every card that a JSON value names, where nothing says that the value is about cards.

`Ace of Spades` and `7♥` can be nothing else. `as`, `5s`, `h2` and a player called `JD` can, so such
a spelling counts only under a key that speaks of cards, or in the company of other cards.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec import Struct

from spoons import DECK
from spoons_verify.protocol import codec
from spoons_verify.recognition.names import (
    JOKER,
    PICTURES,
    RANK,
    card_named,
    rank_named,
    suit_named,
    vocabulary,
    words_of,
)
from spoons_verify.text import printable, shorten

Path = tuple[str | int, ...]


class Mention(Struct, frozen=True):
    """`card` is in the wire's spelling, and `typed` is what stands at `path`."""

    card: str
    path: Path
    typed: Any


def path_text(path: Path, root: str = "") -> str:
    """As in `players[1].cards`."""
    steps = (f"[{step}]" if type(step) is int else f".{shorten(str(step), 40)}" for step in path)
    return printable((root + "".join(steps)).removeprefix("."))


PILE_WORDS = vocabulary(
    "card cards hand hands drawn waiting stock deck pile piles discard discards discarded trash "
    "queue inbox incoming passed passing"
)
_OTHER_WORDS = vocabulary(
    "name names nick nickname user username player players initials winner loser dealer host id "
    "ids uid token room table code session key hash nonce seed color colour lang language locale "
    "country mode version time timer timeout delay elapsed duration uptime clock ttl age ago "
    "remaining left latency ping interval deadline"
)
_PEOPLE = vocabulary("player players winner loser host")
_MAYBE_PLACES = _PEOPLE | vocabulary("dealer remaining left table")
"""Those of the other words under which a card may also lie, if it is spelt just as on the wire."""
_RANK_KEYS = ("rank", "face", "value", "val", "number", "num", "r", "v")

_SUIT_WORD = "(?:club|diamond|heart|spade)"
_SIGN = "[♠-♧❤]\ufe0f?"
_SHORT = "(?:10|[2-9TJQKA])[CDHS]"
_PLAIN_IN_TEXT = re.compile(
    rf"(?<![^\W_])(?:(?:{RANK})(?:[ _-]?of[ _-]?|[_-]){_SUIT_WORD}s?|(?:{RANK}) of [cdhs]"
    rf"|(?:ace|jack|queen|king) ?{_SUIT_WORD}s?|{_SUIT_WORD}s?[_-](?:{RANK}))(?![^\W_])"
    rf"|(?<![^\W_])(?:10|[2-9tjqka]){_SIGN}|{_SIGN}(?:10|[2-9tjqka])(?![^\W_])"
    rf"|[{''.join(PICTURES)}]",
    re.IGNORECASE,
)
_RUN_IN_TEXT = re.compile(
    rf"(?<![\w#%+./-]){_SHORT}(?:[ ,;|/'\"-]{{0,4}}{_SHORT})*+(?![\w%+/-]|\.\w)", re.IGNORECASE
)
_EACH_SHORT = re.compile(_SHORT, re.IGNORECASE)
_LEAD_IN = re.compile(
    r"(?:dr[ae]ws?|drawn|pass(?:e[sd])?|discard(?:s|ed)?|cards?|hand|holds?|has|got|gets|next|top"
    r"|took|takes|keeps|kept|received|picked up|dealt)(?: is| an?| the| you)?\W{1,3}$",
    re.IGNORECASE,
)
_ALSO_WORDS = re.compile(r"[A-Z]{2}|[234]D")
_CARDS = frozenset(DECK) | {card.replace("T", "10") for card in DECK}


def named_cards(value: Any) -> list[Mention]:
    """The cards of the pack that are named anywhere in the value, keys included, in its order."""
    found = list(_mentions(value, ()))
    columns = defaultdict(set)
    for mention, _ in found:
        columns[_column(mention.path)].add(mention.card)
    piles = {at for at, cards in columns.items() if len({card[1] for card in cards}) > 1}
    piles = {at for at in piles if len(columns[at]) > 2}
    habit = any(not plain and _column(each.path) in piles for each, plain in found)

    def counts(mention: Mention) -> bool:
        words = _key_words(mention.path)
        if _column(mention.path) in piles:
            return True
        if words & _OTHER_WORDS and words & PILE_WORDS:
            return not words & {"time", "timer", "timeout", "delay"}
        if words & _OTHER_WORDS:
            return (
                not _is_a_label(mention) and mention.typed in _CARDS and mention.typed not in labels
            )
        return habit or bool(words & PILE_WORDS) or mention.typed in _CARDS

    labels = {mention.typed for mention, plain in found if not plain and _is_a_label(mention)}
    return [mention for mention, plain in found if plain or counts(mention)]


def _is_a_label(mention: Mention) -> bool:
    """Whether its key makes a short spelling something else, such as initials or a room's code."""
    words = _key_words(mention.path) & _OTHER_WORDS
    if words - _MAYBE_PLACES or (words == {"table"} and isinstance(mention.path[-1], str)):
        return True
    return bool(words & _PEOPLE) and str(mention.typed).isalpha()


def _column(path: Path) -> Path:
    return tuple(0 if type(step) is int else step for step in path)


def _key_words(path: Path) -> frozenset[str]:
    keys = [step for step in path if isinstance(step, str)]
    words = words_of(keys[-1]) if keys else frozenset()
    if len(keys) > 1 and words <= {"id", "name", "code", "key"}:  # As in `card.id`.
        return words | (words_of(keys[-2]) & PILE_WORDS)
    return words


def _mentions(value: Any, path: Path) -> Iterator[tuple[Mention, bool]]:
    """Each possible card, and whether it could be nothing else."""
    if isinstance(value, str):
        yield from _in_string(value, path)
    elif isinstance(value, dict | list | tuple):
        parts = list(value.items() if isinstance(value, dict) else enumerate(value))
        if card := card_of_parts(value):
            yield Mention(card, path, value), True
            parts = [(key, part) for key, part in parts if isinstance(part, dict | list)]
        for key, part in parts:
            if isinstance(key, str) and _may_hold_a_card(key):
                yield from _in_key(key, path)
            if _may_hold_a_card(part):
                yield from _mentions(part, (*path, key))


@lru_cache(maxsize=4096)
def _is_plain_word(text: str) -> bool:
    return not (card_named(text) or _PLAIN_IN_TEXT.search(text) or _RUN_IN_TEXT.search(text))


def _may_hold_a_card(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) > 40 or value[:1] in "[{" or not _is_plain_word(value)
    return isinstance(value, dict | list | tuple) and bool(value)


def _in_key(key: str, path: Path) -> Iterator[tuple[Mention, bool]]:
    for mention, plain in _in_string(key, path):
        if plain or key in _CARDS or _key_words(path) & PILE_WORDS:
            yield mention, plain


def card_of_parts(value: dict[Any, Any] | list[Any] | tuple[Any, ...]) -> str | None:
    """The card that an object or a pair gives as a rank and a suit, if the suit has a name."""
    if not isinstance(value, dict):
        if len(value) != 2:
            return None
        value = dict(enumerate(value))
    suits = [(key, suit) for key, part in value.items() if (suit := suit_named(part))]
    if len({suit for _, suit in suits}) != 1:
        return None
    ranks = {key: rank for key, part in value.items() if (rank := rank_named(part))}
    labelled = [key for word in _RANK_KEYS for key in ranks if word in words_of(str(key))]
    # A lone letter may be a player's S of SPOONS, and `hearts` an avatar beside a score.
    letter = all(value[key].isascii() and len(value[key]) == 1 for key, _ in suits)
    if any(words_of(str(key)) & {"suit", "suite", "s"} for key, _ in suits):
        keys = labelled or [key for key in ranks if type(value[key]) is str or len(ranks) == 1]
    elif letter:
        keys = list(ranks) if suits[0][0] in (0, 1) else [k for k in labelled if "rank" in k]
    else:
        keys = labelled or (list(ranks) if len(value) == 2 else [])
    return ranks[keys[0]] + suits[0][1] if keys else None


def _in_string(text: str, path: Path) -> Iterator[tuple[Mention, bool]]:
    if text in _CARDS:
        yield Mention(text.replace("10", "T"), path, text), False
        return
    if card := card_named(text):
        if card != JOKER:
            plain = not text.isascii() or bool(re.search(f"{_SUIT_WORD}|of|card", text.lower()))
            counting = re.fullmatch(rf"\w+ {_SUIT_WORD}s?", text)  # As in "3 hearts".
            yield Mention(card, path, text), plain and not (counting and text[0].isdigit())
        return
    if text[:1] in ("[", "{") and len(path) < codec.MAX_DEPTH:
        with suppress(ValueError, RecursionError):
            yield from list(_mentions(json.loads(text), path))
            return
    for found in _PLAIN_IN_TEXT.finditer(text):
        if (card := card_named(found[0])) and card != JOKER:
            yield Mention(card, path, found[0]), True
    for found in _RUN_IN_TEXT.finditer(text):
        names = _EACH_SHORT.findall(found[0])
        if _is_run_of_cards(found, names, _key_words(path)):
            yield from ((Mention(card_named(name) or "", path, name), True) for name in names)


def _is_run_of_cards(run: re.Match[str], names: list[str], key: frozenset[str]) -> bool:
    text, packed = run.string, "".join(names) == run[0] and len(names) > 1
    if key & _OTHER_WORDS and not key & PILE_WORDS:
        return len(names) > 2 and not packed
    if run[0] == text.strip() and key & PILE_WORDS:
        return True
    if packed:  # A random token may be made of cards, but hardly of four different ones.
        return len(set(names)) > 3 or (len(set(names)) > 2 and run[0].isupper())
    if len(names) > 2 or (len(names) == 2 and run[0].isupper()):
        return True
    if run[0].isupper() and not _ALSO_WORDS.fullmatch(run[0]):
        return True
    led = _LEAD_IN.search(text, max(run.start() - 20, 0), run.start())
    if run[0].isupper():
        return bool(led) and not (text.isupper() and run[0] == "AS")
    return bool(led) and not re.fullmatch(r"(?i:a[shd]|\d+s)", run[0])
