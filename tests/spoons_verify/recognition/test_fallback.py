"""The cards that a lone message names, and ordinary words that only look like them."""

import json
import random
import string
import uuid

import pytest

from spoons import DECK
from spoons_verify.recognition.disclosures import MessageTest
from spoons_verify.recognition.holdings import Holdings
from spoons_verify.recognition.names import PICTURES, card_named
from tests.support.tables import seat, table

pytestmark = pytest.mark.rule("view.secrets")


def disclosed(value):
    """What one message gives away to an onlooker."""
    holdings, state = Holdings(), table(seat(0), seat(1))
    holdings.resume(state)
    return MessageTest([holdings.message(state, 9, value)]).disclosures()


def cards_in(value):
    return [card for each in disclosed(value) if each.sure for card in each.cards]


@pytest.mark.parametrize(
    "typed",
    [
        *("TH", "10H", "10♥", "♥10", "10 ♥️", "T♡", "🂺", "[10♥]", "\x1b[31m10♥\x1b[0m"),
        *("Ten of Hearts", "10 of hearts", "t of h", "10_of_hearts", "TenOfHearts", "TEN_HEARTS"),
        *("hearts-10", "HEART_TEN", "img/cards/10_of_hearts.png", "cardHearts10.png"),
        *("Card(rank='10', suit='hearts')", "<Card 10 of Hearts>", "('10', 'hearts')"),
        *("Ann passed the ten of hearts.", "Ann has 10♥!", "Ann drew TH", "<b>10H</b>"),
        {"rank": "10", "suit": "hearts"},
        {"suit": "H", "rank": 10, "faceUp": True},
        {"s": "♥", "v": "T"},
        {"design": "HEART", "value": 10},
        {"suit": "Suit.HEARTS", "rank": "Rank.TEN", "id": 7},
        ["10", "hearts"],
        ["H", 10],
        {"TH": True},
        json.dumps({"next": "TH"}),
    ],
    ids=repr,
)
def test_a_card_is_found_in_every_spelling(typed):
    assert cards_in({"x": [1, typed]}) == ["TH"]


def test_every_card_has_its_own_picture_and_long_name():
    assert sorted(PICTURES.values()) == sorted(DECK)
    assert [card_named(name) for name in ("🂡", "🃞", "j of h", "0S", "S13")] == [
        *("AS", "KC", "JH", "TS", "KS")
    ]


def test_a_face_beats_a_value_in_points():
    assert cards_in({"suit": "clubs", "value": 10, "rank": "K"}) == ["KC"]


@pytest.mark.parametrize(
    ("value", "cards"),
    [
        ({"lastCard": "as"}, ["AS"]),
        ({"card": {"id": "h7"}}, ["7H"]),
        ({"x": ["as", "5s", "2h"]}, ["AS", "5S", "2H"]),
        ({"x": [{"id": "AS"}, {"id": "JD"}, {"id": "KC"}]}, ["AS", "JD", "KC"]),
        ({"remaining": ["KS"], "left": "10H"}, ["KS", "TH"]),
        ({"dealer": "KS"}, ["KS"]),
        ({"x": "AS KD"}, ["AS", "KD"]),
        ({"x": "7HAS2C"}, ["7H", "AS", "2C"]),
        ({"x": "seat 1: 7h,as,10c"}, ["7H", "AS", "TC"]),
    ],
)
def test_a_doubtful_spelling_counts_under_a_key_of_cards_or_among_cards(value, cards):
    assert cards_in(value) == cards


@pytest.mark.parametrize(
    "value",
    [
        {"x": "as", "y": "Ah", "z": "5s", "ts": 1, "js": 2, "h2": "h1"},
        {"name": "JD", "word": "SPOONS", "letters": "S", "timeout": "5s", "room": "2C3D"},
        {"players": [{"name": "KC", "letters": "S", "score": 2}, {"name": "AS", "id": "c2"}]},
        {"x": "Pass as fast as you can, in 3D! Ah, the 10th round ends in 5s. It has 2 hearts."},
        {"x": "GRAB AS SOON AS YOU CAN", "y": "a club for a heart-to-heart", "z": "3 hearts"},
        {"dealer": "JD", "players": [{"name": "JD"}], "winner": "KC", "table": "4C"},
        {"remaining": "5s", "timeLeft": "5S", "dealerName": "AS"},
        {"letter": "S", "value": 3},
        {"avatar": "heart", "score": 3, "seat": 2},
        {"x": "2026-01-02T03:04:05Z", "y": "#2C3D4C", "z": "Joker"},
    ],
    ids=repr,
)
def test_ordinary_words_are_no_cards(value):
    assert cards_in(value) == []


@pytest.mark.parametrize("value", [{"player": "4C"}, {"table": ["2D"]}, {"x": "kd"}], ids=repr)
def test_a_name_that_may_be_a_label_is_a_doubt(value):
    assert [each.sure for each in disclosed(value)] == [False]


def test_random_tokens_are_no_cards():
    rng = random.Random(0)
    for _ in range(200):
        letters = "".join(rng.choices(string.ascii_letters + string.digits + "-_", k=20))
        unique = str(uuid.UUID(int=rng.getrandbits(128)))
        assert cards_in([letters, unique, unique.upper(), rng.randbytes(4).hex()]) == []


def test_a_card_comes_with_its_path():
    [leak] = disclosed({"players": [{}, {"cards": ["7♥"]}]})
    assert leak.finding("view").message.endswith('as "7♥", at view.players[1].cards[0]')
