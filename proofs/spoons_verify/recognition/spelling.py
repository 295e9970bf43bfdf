"""Cards and words as people type them, put into the wire's spelling."""

import re
import unicodedata
from typing import Any

from spoons_verify.protocol import codec
from spoons_verify.recognition.names import PACK, card_of

_TYPED = re.compile(r" *(?:10|[2-9TJQKA]) *\S[\ufe0e\ufe0f ]*", re.IGNORECASE)
"""A rank and one sign for the suit. Longer names, and `1H`, are no spelling of the wire's."""

_CARD_FIELDS = ("card", "drawn", "hand", "waiting", "stock", "discard", "deck", "order")
_TEXT_FIELDS = ("word", "letter")
_PARTS = ("state", "seats", "action", "events", "moves", "rules")


def card_name(typed: Any) -> Any:
    """`10h`, `th` and `10♥` are all `TH`. What is no card in any spelling is left as it is."""
    if isinstance(typed, list):
        return typed if PACK.issuperset(map(str, typed)) else [*map(card_name, typed)]
    if not isinstance(typed, str) or typed in PACK or not _TYPED.fullmatch(typed):
        return typed
    return card_of(typed) or typed


def typed_word(word: str) -> str:
    """A word as the wire has it [table.word]."""
    return unicodedata.normalize("NFC", word)


def respell(record: codec.Json) -> None:
    """Put right every card and word in a record, leaving other keys alone."""
    for key, value in record.items():
        if key in _CARD_FIELDS:
            record[key] = card_name(value)
        elif key in _TEXT_FIELDS and isinstance(value, str):
            record[key] = typed_word(value)
        elif key in _PARTS:
            for part in value if isinstance(value, list) else [value]:
                if isinstance(part, dict):
                    respell(part)
