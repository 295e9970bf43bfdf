"""The one recogniser of cards."""

import pytest

from spoons_verify.recognition.names import card_of, names_in
from spoons_verify.recognition.spelling import card_name


@pytest.mark.parametrize(
    "value",
    [
        *("TH", "10♥", "h10", "Ten of Hearts", "img/10_of_hearts.png", "🂺"),
        *({"suit": "hearts", "value": 10}, ["10", "H"], {"s": "♥", "r": "T", "up": True}),
    ],
    ids=repr,
)
def test_a_card_has_many_names(value):
    assert card_of(value) == "TH"


@pytest.mark.parametrize(
    "value", ["Joker", "Ann", 10, [1, 2], {"letters": "S", "score": 3}, None], ids=repr
)
def test_other_values_name_no_card_of_the_pack(value):
    assert card_of(value) is None


def test_the_names_in_a_text_are_found_whatever_parts_them():
    assert names_in("Ann: 7H, Ace of Spades | 2CKD (4 left)") == ["7H", "Ace of Spades", "2C", "KD"]


def test_the_wire_takes_only_short_spellings():
    typed = ["10h", "th", "10♥\ufe0f", "1H", "h10", "Ten of Hearts", "2X"]
    assert card_name(typed) == ["TH", "TH", "TH", *typed[3:]]
