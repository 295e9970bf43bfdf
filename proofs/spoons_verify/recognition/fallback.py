"""The search by name, for a card that is shown too seldom for the places where it lies to tell.

`Ace of Spades` and `7♥` can be little else. `as`, `5s` and `JD` can, so their key breaks the tie.
"""

import re

from spoons_verify.recognition.code import CardCode
from spoons_verify.recognition.fields import MessageField, Showing
from spoons_verify.recognition.names import PACK, vocabulary, words_of
from spoons_verify.recognition.tokens import Sign, Token, name_of, spelling, tokens_in

_CARD_WORDS = vocabulary(
    "card cards hand hands drawn drew draws waiting stock deck pile discard discards discarded "
    "queue incoming passed passes next top"
)
_LABEL_WORDS = vocabulary(
    "name names nick nickname user username initials winner loser host player by from room table "
    "code title avatar word letters time timer timeout round players spoons score scores version"
)
_PLAIN_NAME = re.compile(r".*[^\0-~].*|.+ of .+|\S{5,}|(?:ace|jack|queen|king) .+", re.IGNORECASE)
_LONGEST_COUNT = 12
"""A longer sign, such as a UUID, is no count that equals a card's id by chance."""


def named_cards(value: object) -> list[Sign]:
    """The names in a value that could hardly be anything but cards."""
    names = (token.sign for token in tokens_in(value) if name_of(token.sign))
    return [name for name in names if name in PACK or _is_plain(name)]


def is_a_label(token: Token) -> bool:
    return bool(_words_before(token) & _LABEL_WORDS)


def is_harmless(suspect: Showing, code: CardCode, labels: set[Sign]) -> bool:
    """Whether a short sign is someone's number, initials or letters, or in no card's spelling."""
    message, token = suspect
    if not code.name(token.sign):
        return len(token.sign) == 1 and is_a_label(token)
    if _is_plain(token.sign) or _is_of_cards(token):
        return False
    sign = str(token.sign)
    if sign.isalpha() and (sign in labels or message.state.rules.word.startswith(sign)):
        return True
    return sign not in PACK and _is_foreign(sign, code)


def is_a_card(suspect: Showing, field: MessageField, code: CardCode, *, few: bool) -> bool:
    """A log of very `few` messages shows no constants, so its names are taken at face value."""
    message, token = suspect
    sign = token.sign
    if not code.name(sign):
        return len(sign) > _LONGEST_COUNT and "+" not in sign and bool(code.cards(message, sign))
    if _is_foreign(sign, code) and not few:
        return False
    alike = [each for each in field.signs if spelling(each) == spelling(sign) and code.name(each)]
    if _is_of_cards(token) or sum(message in field.signs[each] for each in alike) > 2:
        return True
    if is_a_label(token) or any(m.state is not message.state for m in field.signs[sign]):
        return False
    if _is_plain(sign):
        return True
    if str(sign).isalpha():  # Initials are far more common than such a leak.
        alone = not (token.word or _is_foreign(sign, code) or field.signs[sign][1:])
        return few and sign in PACK and alone
    return str(sign).replace("10", "T") in PACK and not (token.word and sign in ("2D", "3D"))


def _is_foreign(name: Sign, code: CardCode) -> bool:
    return bool(code.spellings or code.own_fields) and spelling(name) not in code.spellings


def _is_plain(name: Sign) -> bool:
    return isinstance(name, tuple) or bool(_PLAIN_NAME.fullmatch(name))


def _is_of_cards(token: Token) -> bool:
    return bool(_words_before(token) & _CARD_WORDS) and not is_a_label(token)


def _words_before(token: Token) -> frozenset[str]:
    keys = [step for step in token.path if isinstance(step, str) and step != "id"]
    return words_of(token.word or "".join(keys[-1:]))
