"""The search by name, for a card that is shown too seldom for the places where it lies to tell.

`Ace of Spades` and `7♥` can be little else. `as`, `5s` and `JD` can, so their key breaks the tie.
"""

import re
from itertools import pairwise

from spoons_verify.recognition.code import CardCode, names_of, spelling
from spoons_verify.recognition.fields import MessageField, Showing
from spoons_verify.recognition.holdings import PACK
from spoons_verify.recognition.names import vocabulary, words_of
from spoons_verify.recognition.tokens import Sign, Token, tokens_in

_CARD_WORDS = vocabulary(
    "card cards hand hands drawn drew draws waiting stock deck pile discard discards discarded "
    "queue incoming passed passes next top"
)
_LABEL_WORDS = vocabulary(
    "name names nick nickname user username initials winner loser host player by from room table "
    "code title avatar word letters time timer timeout"
)
_PLAIN_NAME = re.compile(r".*[^\0-~].*|.+ of .+|\S{5,}|(?:ace|jack|queen|king) .+", re.IGNORECASE)


def named_cards(value: object) -> list[Sign]:
    """The names in a value that could hardly be anything but cards."""
    names = (token.sign for token in tokens_in(value) if any(names_of(token.sign)))
    return [name for name in names if name in PACK or _is_plain(name)]


class NameSearch:
    """A log of very `few` messages shows no constants, so its names are taken at face value."""

    def __init__(self, code: CardCode, *, few: bool) -> None:
        self._code, self._few = code, few
        labelled = (f for f in code.fields if _words_before(f.showings[0][1]) & _LABEL_WORDS)
        self._labels = {sign for field in labelled for sign in field.signs}

    def is_harmless(self, suspect: Showing) -> bool:
        """Whether a short name is someone's initials or letters, or in no spelling of a card."""
        code, (message, token) = self._code, suspect
        sign, words = str(token.sign), _words_before(token)
        if not code.name(token.sign) or _is_plain(token.sign) or _of_cards(words):
            return False
        if sign.isalpha() and (sign in self._labels or message.state.rules.word.startswith(sign)):
            return True
        foreign = spelling(sign) not in code.shifts and sign not in PACK
        return foreign and bool(code.shifts or code.own_fields)

    def is_a_card(self, suspect: Showing, field: MessageField) -> bool:
        code, (message, token) = self._code, suspect
        sign, words = token.sign, _words_before(token)
        if not code.name(sign):  # No count is as long as a UUID.
            return len(sign) > 12 and "+" not in sign and bool(code.cards(message, sign))
        if spelling(sign) not in code.shifts and not self._few:
            return False
        alike = [each for each in field.signs if spelling(each) == spelling(sign)]
        if not all(code.name(each) or str(each).isalpha() or str(each).isdigit() for each in alike):
            return False  # As with `c12` beside `c40`.
        if len(alike) == len(PACK) and _in_order([code.name(each) or "??" for each in alike]):
            return False
        company = sum(message in field.signs[each] for each in alike if code.name(each))
        if field in code.own_fields or _of_cards(words) or company > 2:
            return True
        if words & _LABEL_WORDS or any(m.state is not message.state for m in field.signs[sign]):
            return False
        if _is_plain(sign):
            return True
        if str(sign).isalpha():  # Initials are far more common than such a leak.
            foreign = (code.shifts or code.own_fields) and spelling(sign) not in code.shifts
            return (
                self._few and sign in PACK and not (token.word or foreign or field.signs[sign][1:])
            )
        return str(sign).replace("10", "T") in PACK and not (token.word and sign in ("2D", "3D"))


def _is_plain(name: Sign) -> bool:
    return isinstance(name, tuple) or bool(_PLAIN_NAME.fullmatch(name))


def _in_order(pack: list[str]) -> bool:
    """As in a list of all the pictures, and not in a shuffled deck."""
    return sum(a[0] == b[0] or a[1] == b[1] for a, b in pairwise(pack)) > 0.7 * len(pack)


def _of_cards(words: frozenset[str]) -> bool:
    return bool(words & _CARD_WORDS) and not words & _LABEL_WORDS


def _words_before(token: Token) -> frozenset[str]:
    keys = [step for step in token.path if isinstance(step, str) and step != "id"]
    return words_of(token.word or "".join(keys[-1:]))
