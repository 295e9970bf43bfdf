"""What programs really do and print: their habits must pass, and their faults must not."""

import json
import tracemalloc
from collections import Counter, deque
from dataclasses import dataclass, field
from enum import Enum
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spoons import DECK
from spoons.cards import RANKS, SUITS
from spoons_verify.audit.reading import Reading
from spoons_verify.files import CannotRun
from spoons_verify.recognition.names import PICTURES
from spoons_verify.recognition.notation import Notation
from tests.support.audits import audited, faults, reported
from tests.support.commands import in_process
from tests.support.logs import as_lines, saved
from tests.support.own_games import race, turns


def lines(folder, states, **settings):
    return [fault.line for fault in audited(folder, states, **settings)[0]]


def told(folder, states, **settings):
    found, account = audited(folder, states, **settings)
    assert found == []
    return "\n".join([*account.notes, *account.limits, *account.warnings])


def test_places_are_named_by_the_programs_own_keys(tmp_path):
    states = turns()
    card = states[4]["hands"][1][0]
    states[4]["deck"].append(card)
    assert faults(tmp_path, states) == [
        f"5 cards.conserved: {card} is both in `hands[1]` and in `deck`"
    ]


def test_the_report_says_how_the_file_was_read(tmp_path):
    said = told(tmp_path, turns())
    assert "the pack has 52 cards" in said
    assert "Piles: `hands[]`, `deck`, `passing`, `trash`." in said


@pytest.mark.parametrize(
    ("pack", "size"),
    [
        (DECK[:32], 32),
        (DECK[20:], 32),
        (DECK * 2, 104),
        ([*DECK, "Red Joker", "Black Joker"], 54),
        ([*DECK, "RJ", "BJ"], 54),
        ([*range(54)], 54),
    ],
    ids=lambda value: len(str(value)),
)
def test_another_pack_is_whole_too_and_still_checked(pack, size, tmp_path):
    states = turns(pack=pack)
    assert f"the pack has {size} cards" in told(tmp_path, states)
    states[6]["deck"].pop(0)
    assert lines(tmp_path, states) == [7]


@pytest.mark.parametrize(
    "pack",
    [
        DECK[1:],
        DECK[3:40:2] + DECK[40:],
        [*DECK, "7H"],
        [card for card in DECK if card[1] != "S"],
        [*DECK[1:], "ZZ"],
        [*range(51)],
        [*range(13)] * 4 + [5],
        [{"rank": r, "suit": s} for r in range(1, 14) for s in range(3)],
        [f"carte {n}" for n in range(51)],
    ],
    ids=range(9),
)
def test_a_first_state_that_is_no_whole_pack_is_reported_once(pack, tmp_path):
    [fault] = faults(tmp_path, turns(pack=pack))
    assert fault.startswith("1 cards.conserved: the first state is no whole pack")


@pytest.mark.parametrize(
    ("pack", "zero"),
    [
        ([*range(1, 53)], 0),
        ([*range(1, 14)] * 4, 0),
        ([{"Rank": r, "Suit": s} for r in range(1, 14) for s in range(4)], {"Rank": 0, "Suit": 0}),
    ],
    ids=range(3),
)
def test_a_zero_in_an_array_of_fixed_size_is_an_empty_slot(pack, zero, tmp_path):
    states = [s | {"hands": [[*hand, zero] for hand in s["hands"]]} for s in turns(pack=pack)]
    assert "empty slot" in told(tmp_path, states)
    states[6]["hands"][0][0] = zero
    assert lines(tmp_path, states) == [7]


@pytest.mark.parametrize("item", ["undefined", None, "", {}], ids=repr)
def test_a_stray_item_that_is_no_card_is_a_warning(item, tmp_path):
    states = turns()
    states[5]["hands"][1].append(item)
    said = f"line 6 does not fit the reading: `hands[1][4]` is {json.dumps(item)}, which is no card"
    assert said in told(tmp_path, states)


def test_a_slot_that_is_regularly_empty_is_no_warning(tmp_path):
    states = [s | {"hands": [[*hand, None] for hand in s["hands"]]} for s in turns()]
    assert "which is no card" not in told(tmp_path, states)


def test_a_pack_without_one_rank_is_a_warning(tmp_path):
    assert "lacks just one rank" in told(tmp_path, turns(pack=DECK[:48]))


def test_each_game_may_have_as_many_ranks_as_players(tmp_path):
    def pig(players):
        rng = Random(players)
        cards = rng.sample(DECK[: 4 * players], 4 * players)
        passed = (cards[n:] + cards[:n] for n in range(5))
        return [{"hands": [each[n : n + 4] for n in range(0, len(each), 4)]} for each in passed]

    states = pig(5) + pig(4) + pig(6)
    assert lines(tmp_path, states) == []
    states[7]["hands"][0].pop()
    assert lines(tmp_path, states) == [8]


RESHUFFLE = 121  # The first state after the first reshuffle of three players.


@pytest.mark.parametrize(
    "spoil",
    [
        lambda state, old: state["trash"].extend(old),
        lambda state, old: state.update(trash=state["deck"]),
        lambda state, old: state.update(deck=[*DECK]),
        lambda state, old: state["deck"].pop(0),
        lambda state, old: state["deck"].clear(),
    ],
    ids=["keeps the discards", "shares one list", "takes new cards", "loses one", "loses all"],
)
@pytest.mark.parametrize("after", [1, 2])
def test_a_wrong_reshuffle_is_one_fault_at_its_line(spoil, after, tmp_path):
    states = turns(RESHUFFLE + after)
    for state in states[RESHUFFLE:]:
        spoil(state, states[RESHUFFLE - 1]["trash"])
    assert lines(tmp_path, states) == [RESHUFFLE + 1]


@pytest.mark.parametrize(
    ("spoil", "line"),
    [
        (lambda state: state.update(deck=[*DECK]), 1),
        (lambda state: state.update(hands=[state["hands"][0]] * 3), 1),
    ],
    ids=["the deal leaves its cards in the deck", "all hands are one list"],
)
def test_a_fault_in_every_state_is_no_convention(spoil, line, tmp_path):
    states = turns()
    for state in states:
        spoil(state)
    assert lines(tmp_path, states)[0] == line


def test_a_deck_that_is_added_to_the_old_one_is_no_second_pack(tmp_path):
    assert lines(tmp_path, turns(6) + turns(6, pack=DECK * 2, seed=1)) == [7]


def test_discards_that_stay_from_the_last_round_are_a_fault(tmp_path):
    old, new = turns(30), turns(6, seed=1)
    for state in new:
        state["trash"] += old[-1]["trash"]
    assert lines(tmp_path, old + new) == [31]


def test_a_card_lost_at_every_pass_is_told_a_few_times_and_then_counted(tmp_path):
    states = [state | {"trash": []} for state in turns(60)]
    found, account = audited(tmp_path, states)
    assert (found[0].line, len(found) < 6) == (4, True)
    assert any("more times, last at line 58" in note for note in account.notes)
    assert "with the discards and a card that is being passed" in found[0].hints[-1]


def test_a_card_in_a_local_variable_is_lost_only_if_it_never_comes_back(tmp_path):
    states = [{k: v for k, v in state.items() if k != "passing"} for state in turns(60)]
    assert "go out of sight and come back" in told(tmp_path, states)
    assert lines(tmp_path, states, all_piles=True)[0] == 2
    for state in states[20:]:
        state["deck"].pop(0)
    assert lines(tmp_path, states) == [21]


def test_a_double_that_is_passed_out_of_sight_is_one_fault(tmp_path):
    states = turns(60)
    victim = next(c for s in states[25:] for c in s["passing"] if c in states[21]["hands"][0])
    twin = states[0]["deck"][0]
    for state in states[21:]:
        for pile in (*state["hands"], state["trash"]):
            pile[:] = [twin if card == victim else card for card in pile]
    [fault] = faults(tmp_path, [{k: v for k, v in s.items() if k != "passing"} for s in states])
    assert fault.startswith(f"22 cards.conserved: {twin} is both in")
    assert fault.endswith(f"{victim} is nowhere")


def test_cards_that_trickle_back_from_a_lost_pile_are_no_habit(tmp_path):
    states = [state for seed in range(5) for state in turns(30, seed=seed)]
    for state in states[70:]:
        state["deck"].clear()
    assert lines(tmp_path, states)[0] == 71


def test_a_field_that_only_ever_repeats_a_card_does_not_hide_its_loss(tmp_path):
    states = [state | {"last": (state["trash"] or [None])[-1]} for state in turns(19)]
    states[-1]["trash"].pop()
    assert lines(tmp_path, states) == [19]


def counted_only(state):
    """With the number of cards in the deck and in the trash, and not the cards."""
    sizes = {"deckSize": len(state["deck"]), "trashSize": len(state["trash"])}
    return {key: state[key] for key in state if key not in ("deck", "trash")} | sizes


def test_the_last_discard_hides_no_loss_among_counted_piles(tmp_path):
    states = [counted_only(s) | {"lastCard": (s["trash"] or [None])[-1]} for s in turns(9)]
    assert lines(tmp_path, states) == []
    for state in states[5:]:
        state["deckSize"] -= 1
    assert lines(tmp_path, states) == [6]


def test_counts_that_leave_out_the_discards_do_not_add_up_to_a_pack(tmp_path):
    def written(state):
        players = [{"handSize": len(hand), "hand": []} for hand in state["hands"]]
        players[0]["hand"] = state["hands"][0]
        return {"players": players, "deckSize": len(state["deck"])}

    assert "lost cards are not looked for" in told(tmp_path, [*map(written, turns(24))])


def test_a_card_last_passed_may_be_a_place_among_counted_piles(tmp_path):
    states = turns(9)
    for state in states:
        state["lastPassed"] = (state.pop("passing") or state["trash"] or [None])[-1]
    assert lines(tmp_path, [*map(counted_only, states)]) == []


def test_a_field_that_is_now_a_place_and_now_a_reminder_is_allowed(tmp_path):
    states = turns(40)
    for state in states:
        state["passedCard"] = (state.pop("passing") or state["trash"] or [None])[-1]
    assert "not checked while it is in `passedCard`" in told(tmp_path, states)


def lone(states):
    return [state | {"lastCard": (state.pop("passing") or [None])[0]} for state in states]


@pytest.mark.parametrize("pack", [DECK, [*range(13)] * 4], ids=["suits", "no suits"])
def test_a_lone_field_that_is_always_a_place_hides_no_double(pack, tmp_path):
    states = lone(turns(60, pack=pack))
    assert lines(tmp_path, states) == []
    states[31]["deck"].append(states[31]["lastCard"])
    assert lines(tmp_path, states) == [32]


def test_a_lone_field_may_keep_its_card_when_a_round_ends(tmp_path):
    old, new = lone(turns(61)), lone(turns(30, seed=1))
    old[-1]["lastCard"] = old[-1]["trash"][-1]
    assert "not checked while it is in `lastCard`" in told(tmp_path, old + new)
    old[-1]["lastCard"], new[0]["lastCard"] = None, "7H"
    assert lines(tmp_path, old + new) == []


def by_rank(part):
    return lambda hand: {c[0]: [part(x) for x in hand if x[0] == c[0]] for c in hand}


def each(card):
    return lambda pile: [*map(card, pile)]


def number(card):
    return RANKS.index(card[0]) + 1


def in_parts(card):
    return {"rank": number(card), "suit": SUITS.index(card[1])}


def in_floats(card):
    return {key: float(value) for key, value in in_parts(card).items()}


WRITINGS = {
    "counts of names": (lambda hand: Counter(c[0] for c in hand), each(lambda c: c[0])),
    "counts of numbers": (
        lambda hand: dict.fromkeys(range(1, 14), 0) | Counter(map(number, hand)),
        each(number),
    ),
    "suits by rank": (by_rank(lambda c: c[1]), list),
    "suits beside objects": (by_rank(lambda c: c[1]), each(lambda c: {"r": c[0], "suit": c[1]})),
    "cards by rank": (by_rank(str), list),
    "float ranks": (each(lambda c: float(number(c))),) * 2,
    "float objects": (each(in_floats),) * 2,
    "float pairs": (each(lambda c: [float(number(c)), c[1]]),) * 2,
}


@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize("form", WRITINGS)
def test_hands_may_be_keyed_by_rank_and_ranks_may_be_floats(form, by_name, tmp_path):
    hand, pile = WRITINGS[form]

    def written(state):
        hands = [*map(hand, state["hands"])]
        piles = {key: pile(state[key]) for key in ("deck", "trash", "passing")}
        return piles | {"hands": dict(zip("xyz", hands, strict=True)) if by_name else hands}

    states = turns()
    assert "Piles: `deck`, `hands[]`, `passing`, `trash`." in told(
        tmp_path, [*map(written, states)]
    )
    states[4]["hands"][1].append(states[4]["hands"][1][0])
    states[8]["hands"][0].pop()
    assert lines(tmp_path, [*map(written, states)]) == [5, 9]


def test_the_numbers_of_seats_are_no_ranks(tmp_path):
    states = turns(pack=[*range(1, 14)] * 4)
    for state in states:
        state["hands"] = dict(enumerate(state["hands"], 1))
        state["handSizes"] = dict.fromkeys(state["hands"], 4)
    assert "Piles: `hands[]`, `deck`, `passing`, `trash`." in told(tmp_path, states)


def test_numbered_slots_are_no_ranks(tmp_path):
    states = turns(pack=[*range(1, 14)] * 4)
    states = [s | {"hands": [dict(enumerate(hand, 1)) for hand in s["hands"]]} for s in states]
    assert "the pack has 52 cards" in told(tmp_path, states)


def test_a_whole_deck_beside_hands_that_were_not_read_is_a_warning(tmp_path):
    states = [{"deck": DECK, "hands": [{"size": 4}] * 3}] * 3
    assert "no hands were found" in told(tmp_path, states)


FLAGS = {
    "dealt": lambda card, gone: in_parts(card) | {"dealt": gone},
    "left out": lambda card, gone: in_parts(card) | ({"isUsed": 1} if gone else {}),
    "the opposite": lambda card, gone: in_parts(card) | {"inDeck": not gone},
    "wrapped": lambda card, gone: {"card": in_parts(card), "used": gone},
}


@pytest.mark.parametrize("flag", FLAGS)
def test_a_deck_may_keep_its_dealt_cards_and_flag_them(flag, tmp_path):
    def written(state):
        piles = {key: each(in_parts)(state[key]) for key in ("trash", "passing")}
        deck = [FLAGS[flag](card, card not in state["deck"]) for card in DECK]
        return piles | {"hands": [*map(each(in_parts), state["hands"])], "deck": deck}

    states = turns()
    assert "whether it is still in `deck`" in told(tmp_path, [*map(written, states)])
    states[4]["deck"].append(states[4]["hands"][1][0])
    states[8]["deck"].pop()
    assert lines(tmp_path, [*map(written, states)]) == [5, 9]


def test_a_flag_may_stay_on_a_card_that_is_back_in_the_deck(tmp_path):
    pack = [in_parts(card) | {"dealt": n % 3 == 0} for n, card in enumerate(DECK)]
    assert "A flag" not in told(tmp_path, turns(pack=pack))


COPIES = {
    "a history": lambda s: {"log": [f"{card} was thrown" for card in s["trash"]], "x": s["trash"]},
    "a view": lambda s: {"shown": sorted(s["hands"][0])},
    "a hand by rank": lambda s: {"cardsByRank": by_rank(str)(s["hands"][0])},
    "a winning hand": lambda s: {"quad": s["hands"][1] if len(s["trash"]) == 3 else None},
    "what was dealt": lambda s: {"dealt": [card for hand in turns(1)[0]["hands"] for card in hand]},
    "a shared deck": lambda s: {"bots": [{"deck": s["deck"]} for _ in s["hands"]]},
    "a player again": lambda s: {"host": {"hand": s["hands"][0]}},
    "the state before": lambda s: {"before": turns(1)[0]},
    "a template": lambda s: {"cards": list(DECK)},
    "names like cards": lambda s: {"names": ["JD", "Bo", "KC"], "seat": {"name": "AS"}},
}


@pytest.mark.parametrize("copy", COPIES)
def test_a_copy_is_no_duplicate_and_hides_no_loss(copy, tmp_path):
    states = [json.loads(json.dumps(state | COPIES[copy](state))) for state in turns()]
    assert lines(tmp_path, states) == []
    states[7]["hands"][2].pop(0)
    assert lines(tmp_path, states) == [8]


def test_the_players_names_never_make_up_a_pack_of_words(tmp_path):
    states = turns(pack=[f"carte {n}" for n in range(51)])
    assert lines(tmp_path, [state | {"names": ["Ann"]} for state in states]) == [1]


def test_a_flag_is_no_index_into_a_list_of_all_the_cards(tmp_path):
    states = [s | {"cards": list(DECK), "racing": int(n > 9)} for n, s in enumerate(turns())]
    assert "says which cards" not in told(tmp_path, states)


def test_a_pile_between_two_players_may_be_printed_for_both(tmp_path):
    def written(state, turn):
        between = [state["passing"] if turn % 3 == seat else [] for seat in (1, 2)]
        piles = [state["deck"], *between, state["trash"]]
        seats = enumerate(state["hands"])
        return {"players": [{"hand": h, "from": piles[n], "to": piles[n + 1]} for n, h in seats]}

    def wrong(**settings):
        return lines(tmp_path, [written(state, n) for n, state in enumerate(states)], **settings)

    states, piles = turns(90), ("players[].hand", "players[].from", "players[].to")
    edited = Reading(piles=piles, hands=piles[:1], shared=piles[2:], faces=DECK)
    flags = {"piles": ("players[2].to",), "ignored": ("players[0].to", "players[1].to")}
    assert wrong(reading=edited) == wrong(**flags) == []
    states[40]["trash"].pop()
    assert wrong(reading=edited) == wrong(**flags) == [41]


def test_ignore_mends_a_wrong_guess_and_says_when_it_names_nothing(tmp_path):
    states = turns()
    states[5]["ui"] = {"glow": states[5]["hands"][0][:1]}
    assert lines(tmp_path, states) == [6]
    for key in ("glow", "ui", "ui.glow"):
        assert lines(tmp_path, states, ignored=(key,)) == []
    assert '"shine"' in audited(tmp_path, states, ignored=("shine",))[1].warnings[0]


def test_a_player_who_is_out_may_keep_an_old_hand(tmp_path):
    old, new = turns(6, players=4), turns(6, seed=1)
    for state in new:
        state["hands"].append(old[-1]["hands"][3])
    assert lines(tmp_path, old + new) == [7]
    assert lines(tmp_path, old + [state | {"eliminated": [3]} for state in new]) == []
    lives = {"players": [{"lives": n} for n in (2, 1, 1, 0)]}
    assert lines(tmp_path, old + [state | lives for state in new]) == []


def test_an_old_hand_stays_old_while_its_cards_are_passed_round(tmp_path):
    old, new = turns(6, players=4), turns(90, seed=1)
    for state in new:
        state["hands"].append(old[-1]["hands"][3])
        state |= {"eliminated": [3], "passing": (state["passing"] or [None])[0]}
    assert lines(tmp_path, old + new) == []
    new[50]["deck"].append(new[50]["hands"][0][0])
    assert lines(tmp_path, old + new) == [57]


def test_a_list_of_those_who_are_out_may_keep_their_old_hands(tmp_path):
    old = turns(6, players=4)
    new = [s | {"eliminated": [{"hand": old[-1]["hands"][3]}]} for s in turns(6, seed=1)]
    assert lines(tmp_path, old + new) == []
    new[3]["deck"].pop()
    assert lines(tmp_path, old + new) == [10]


def test_a_deal_from_a_deck_that_is_not_printed_yet_is_allowed(tmp_path):
    states = turns()
    hands = states[0]["hands"]
    dealing = [{"hands": hands[:n] + [[]] * (3 - n), "deck": None, "trash": []} for n in range(3)]
    assert "outside play" in told(tmp_path, [*dealing, *states, *dealing, *states])


def test_hands_alone_are_checked_for_doubles_and_say_so(tmp_path):
    states = [{"hands": state["hands"]} for state in turns()]
    assert "lost cards are not looked for" in told(tmp_path, states)
    states[3]["hands"][0][0] = states[3]["hands"][1][0]
    assert lines(tmp_path, states) == [4]


def chain(cards):
    return {"card": cards[0], "next": chain(cards[1:])} if cards else None


CONTAINERS = {
    "text": " ".join,
    "a list as text": lambda cards: f"[{', '.join(cards)}]",
    "JSON as text": json.dumps,
    "slots": lambda cards: dict(enumerate(cards)),
    "a set": lambda cards: dict.fromkeys(cards, True),
    "a linked list": lambda cards: {"head": chain(cards)},
    "wrapped cards": lambda cards: [{"card": card, "faceUp": False} for card in cards],
    "blank slots": lambda cards: [*cards, "", "--"],
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_pile_may_be_kept_in_any_container(container, tmp_path):
    def written(state):
        keep = CONTAINERS[container]
        players = [{"hand": keep(hand)} for hand in state["hands"]]
        return {"players": players, "deck": keep(state["deck"]), "trash": keep(state["trash"])}

    states = turns(30)[::3]
    assert lines(tmp_path, [*map(written, states)]) == []
    states[6]["trash"].append(states[6]["hands"][0][0])
    assert lines(tmp_path, [*map(written, states)]) == [7]


Suit = Enum("Suit", "CLUBS DIAMONDS HEARTS SPADES")


@dataclass
class Card:
    rank: str
    suit: Suit


@dataclass
class Game:
    hands: list
    deck: deque
    trash: list = field(default_factory=list)


class Named(str):
    def __repr__(self):
        return f"{self[0]} of {Suit('CDHS'.index(self[1]) + 1).name.title()}"


def game_of(state, card):
    hands = [[*map(card, hand)] for hand in state["hands"]]
    return Game(hands, deque(map(card, state["deck"])), [*map(card, state["trash"])])


def structured(name):
    return Card(name[0], Suit("CDHS".index(name[1]) + 1))


def without_quotes(value):
    return json.dumps(value).replace('"', "")


PRINTS = {
    "a dataclass": lambda s: repr(game_of(s, structured)),
    "its vars": lambda s: f"DEBUG:root:{vars(game_of(s, structured))}",
    "own reprs": lambda s: repr(vars(game_of(s, Named))),
    "a bare list": lambda s: repr([*s["hands"], s["deck"], s["trash"]]),
    "a list of piles": lambda s: json.dumps(
        [{"cards": pile} for pile in (*s["hands"], s["deck"], s["trash"])]
    ),
    "JavaScript": lambda s: json.dumps(s, indent=2).replace('":', ":").replace('\n  "', "\n  "),
    "Java": lambda s: "Game" + without_quotes(s).replace(": ", "="),
    "a logger's message": lambda s: json.dumps({"level": 30, "msg": json.dumps(s)}),
}


@pytest.mark.parametrize("form", PRINTS)
def test_one_print_of_the_game_is_enough(form, tmp_path):
    states = turns(18)[::3]
    assert lines(tmp_path, "\n".join(map(PRINTS[form], states))) == []
    lost = states[4]["deck"].pop(0)
    [fault] = faults(tmp_path, "\n".join(map(PRINTS[form], states)))
    assert fault.endswith(f"{lost} is nowhere")


class Shown(str):
    """An object whose `__repr__` gives this text."""

    __repr__ = str.__str__


SOCKET = Shown(
    "<Writer transport=<Socket write=<idle, size=0>> reader=<Reader at=<To <x, size=1>>>>"
)


@pytest.mark.parametrize(
    ("card", "player"),
    [
        ("Card({})", "Player(hand={})"),
        ("\x1b[31m{}\x1b[0m", "Player(hand={})"),
        ("{}", "Ann's hand: {}"),
        ("{}", "Player Ann holds {}"),
    ],
    ids=["a call", "colours", "an apostrophe", "a sentence"],
)
def test_a_class_may_print_itself_in_its_own_way(card, player, tmp_path):
    def written(state):
        def pile(cards):
            return [Shown(card.format(each)) for each in cards]

        players = [Shown(player.format(pile(hand))) for hand in state["hands"]]
        piles = {key: pile(state[key]) for key in ("deck", "trash", "passing")}
        return repr({"players": players, "socket": SOCKET, **piles}) + "\n"

    states = turns(RESHUFFLE + 2)[RESHUFFLE - 3 :]
    assert "outside play" not in told(tmp_path, "".join(map(written, states)))
    states[3]["trash"] = states[2]["trash"]
    assert lines(tmp_path, "".join(map(written, states))) == [4]


def test_cards_in_brackets_are_piles_of_one_unless_the_reading_says_otherwise(tmp_path):
    states = turns(pack=[[card] for card in DECK])
    piles = "hands[]", "deck", "passing", "trash"
    edited = Reading(piles=piles, cards=Notation(bracketed=True), faces=DECK)
    assert lines(tmp_path, states) == lines(tmp_path, states, reading=edited) == []
    states[4]["deck"].append(states[4]["hands"][0][0])
    assert lines(tmp_path, states) == lines(tmp_path, states, reading=edited) == [5]


def test_cards_may_be_the_pictures_of_unicode(tmp_path):
    states = turns(pack=list(PICTURES))
    assert lines(tmp_path, states) == []
    states[4]["deck"].pop()
    assert lines(tmp_path, states) == [5]


def test_a_record_of_the_card_in_flight_is_no_tie(tmp_path):
    states, passed = lone(turns(30)), []
    for state in states:
        passed = state["x"] = passed + [card for card in [state["lastCard"]] if card]
    assert audited(tmp_path, states)[1].warnings == []


def test_objects_that_print_no_contents_are_named_as_the_cause(tmp_path):
    state = {"players": [object(), object()], "deck": [object() for _ in range(44)]}
    with pytest.raises(CannotRun, match=r"`players\[\]` is printed as"):
        audited(tmp_path, f"{state}\n" * 2)


def three_of_four_of_a_kind(deck, trash):
    """All the hands are complete, so the other cards look like a pack of ten ranks."""
    return {"hands": [[*DECK[n : n + 4]] for n in (0, 4, 8)], "deck": deck, "trash": trash}


@pytest.mark.parametrize(
    ("players", "warning"),
    [
        ({}, "no hands were found"),
        (["Ann", "Bo", "Cy"], "no hands were found"),
        ([{"hand": "[Array]"}] * 3, 'hand` is printed as "[Array]"'),
    ],
    ids=["a Map", "names", "too deep"],
)
def test_hands_that_are_not_printed_are_a_warning_and_no_short_pack(players, warning, tmp_path):
    late = [three_of_four_of_a_kind([*DECK[n:]], [*DECK[12:n]]) for n in range(13, 30)]
    states = [
        {"players": players, "deck": s["deck"], "trash": s["trash"]} for s in turns(9)[::3] + late
    ]
    assert warning in told(tmp_path, states)
    states[5]["trash"].append(states[5]["deck"][0])
    assert lines(tmp_path, states) == [6]


@pytest.mark.parametrize(
    ("deck", "warning"),
    [("<Deck object at 0x7f>", "`deck` is printed as"), ("a deck", "no deck was found")],
)
def test_a_deck_that_is_not_printed_is_a_warning_even_if_it_runs_out(deck, warning, tmp_path):
    states = [state | {"deck": deck} for state in turns(RESHUFFLE + 5)]
    assert warning in told(tmp_path, states)
    states[9]["trash"].append(states[9]["hands"][0][0])
    assert lines(tmp_path, states) == [10]


def test_cards_with_private_fields_are_named_as_the_cause(tmp_path):
    with pytest.raises(CannotRun, match="fields are private"):
        audited(tmp_path, [{"hands": [[{}] * 4] * 3, "deck": [{}] * 40}])


def test_a_round_that_loses_all_but_the_hands_has_no_smaller_pack(tmp_path):
    states = [three_of_four_of_a_kind([*DECK[n:]], [*DECK[12:n]]) for n in (12, 13, 14, 15)]
    states[2] |= {"deck": [], "trash": []}
    assert lines(tmp_path, states) == [3]


def test_tables_are_told_apart_by_a_key_and_else_get_the_hint(tmp_path):
    one, two = turns(6), turns(6, seed=1)
    for state in one[2:]:
        state["deck"].pop(0)
    mixed = [s | {"roomId": n} for pair in zip(one, two, strict=True) for n, s in enumerate(pair)]
    assert lines(tmp_path, mixed, game_key="roomId") == [5]
    assert "--game-key roomId" in audited(tmp_path, mixed)[1].warnings[0]
    assert 'no line has the key "room"' in told(tmp_path, two, game_key="room")


def test_a_server_may_print_all_its_tables_at_once(tmp_path):
    one, two = turns(6), turns(6, seed=1)
    rooms = [
        {"rooms": {"a": a} | ({"b": b} if n > 1 else {})}
        for n, (a, b) in enumerate(zip(one, two, strict=True))
    ]
    assert lines(tmp_path, rooms) == []
    card = rooms[4]["rooms"]["b"]["deck"].pop(0)
    rooms[4]["rooms"]["a"]["deck"].append(card)
    assert lines(tmp_path, rooms) == [5, 5]


ROUND = [(3, 0), (3, 0), (2, 1), (1, 2), (0, 3)]


@pytest.mark.parametrize(
    ("states", "wrong"),
    [
        (race(*ROUND) + race((2, 0), (2, 0), (1, 1), players=3, seed=1), []),
        (race((3, 0), (3, 1), (3, 2), (3, 3), (2, 3)), []),
        (race(*ROUND, (0, 0), (3, 0)), []),
        (race(*ROUND[:4], (3, 3)) + race(*ROUND, seed=1), []),
        (race((3, 0), (2, 1), (1, 1), (0, 2)), [3]),
        (race((3, 0), (3, 1), (3, 2), count="spoons_on_table"), [2]),
        (race(*ROUND, (0, 4)), [6]),
        (race(*ROUND, (-1, 3)), [6]),
        (race((4, 0), (4, 0), (3, 1)), [1]),
        (race(*ROUND) + race((0, 0), (0, 0), (0, 0), seed=1), [6]),
        (race(*ROUND) + race((3, 0), (3, 0), (2, 1), players=3, seed=1), [6]),
        (race(*ROUND) + race((3, 3), (3, 3), (3, 3), seed=1), [6]),
    ],
    ids=[
        *("on the table", "in the game", "put back in steps", "put back at once"),
        *("one vanishes", "none leaves the table", "two get the last", "fewer than none"),
        *("one too many", "not put back", "never removed", "still held"),
    ],
)
def test_the_spoons_are_checked_under_either_convention(states, wrong, tmp_path):
    assert lines(tmp_path, states) == wrong


@pytest.mark.parametrize(
    ("rounds", "wrong"),
    [
        ([(3, 3, 3, 2, 1, 0), (3, 3, 2, 2, 2, 0)], []),
        ([(3, 3, 3, 0), (0, 0, 0, 3, 3)], []),
        ([(2, 1, 0), (3, 3, 3), (0,)], []),
        ([(2, 2, 2, 1, 0), (2, 2, 2, 2)], [1]),
        ([(3, 3, 3), (2, 2, 2), (1, 1, 1)], [4]),
        ([(3, 3, 2, 0), (0, 0, 0), (3, 3, 3), (2, 2, 2)], [5, 11]),
    ],
    ids=["races", "put back late", "only races", "one short", "shrinking", "twice"],
)
def test_without_holders_each_round_must_show_the_full_count(rounds, wrong, tmp_path):
    states = [
        state | {"spoons": count}
        for seed, counts in enumerate(rounds)
        for state, count in zip(turns(players=4, seed=seed), counts, strict=False)
    ]
    assert lines(tmp_path, states) == wrong


def test_a_log_that_skips_ahead_into_the_race_is_not_short_of_spoons(tmp_path):
    states = turns(90, players=4)
    start, end = [s | {"spoons": 3} for s in states[:4]], [s | {"spoons": 1} for s in states[85:]]
    assert (lines(tmp_path, start + end), lines(tmp_path, end)) == ([], [])


@pytest.mark.parametrize(("count", "wrong"), [(3, []), (2, [10])])
def test_the_spoons_are_counted_after_a_deal_in_steps(count, wrong, tmp_path):
    first, *rest = race(*[(count, 0)] * 3, seed=1)
    dealing = [
        first
        | {"hands": [hand[:n] for hand in first["hands"]]}
        | {"deck": first["deck"] + [card for hand in first["hands"] for card in hand[n:]]}
        for n in range(4)
    ]
    assert lines(tmp_path, [*race(*ROUND), *dealing, first, *rest]) == wrong


def test_a_count_that_is_always_zero_is_said_not_to_be_checked(tmp_path):
    assert "the spoons were not checked" in told(tmp_path, [s | {"spoons": 0} for s in turns()])


HOLDERS = {
    "names": lambda left, held: {"spoons": left, "spoonHolders": ["a", "b", "c", "d"][:held]},
    "a map": lambda left, held: {"spoons": left, "grabbed": dict.fromkeys("abcd"[:held], True)},
    "a number": lambda left, held: {"spoons": left, "spoonsTaken": held},
    "a setting too": lambda left, held: {"totalSpoons": 3, "spoons": left, "spoons_taken": held},
    "one object": lambda left, held: {"spoons": {"remaining": left, "takenBy": [*range(held)]}},
    "objects": lambda left, held: {"spoons": [{"taken": n < held} for n in range(left + held)]},
    "a store": lambda left, held: {"spoonPile": {"count": left}, "spoonsTaken": held},
    "a semaphore": lambda left, held: {"spoons": {"permits": left}, "spoonsTaken": held},
    "sprites": lambda left, held: {"spoons": [{"isVisible": n < left} for n in range(left + held)]},
    "a spoon each": lambda left, held: {
        "spoons": [{}] * left,
        "players": [{"spoon": {} if n < held else None} for n in range(4)],
    },
}


@pytest.mark.parametrize("form", HOLDERS)
def test_who_holds_a_spoon_may_be_said_in_many_ways(form, tmp_path):
    def written(steps):
        states = zip(turns(players=4), steps, strict=False)
        return [state | HOLDERS[form](*step) for state, step in states]

    assert lines(tmp_path, written(ROUND)) == []
    assert lines(tmp_path, written([*ROUND[:3], (1, 1), (0, 2)])) == [4]


def test_a_total_that_falls_with_the_players_hides_no_fault_of_the_count(tmp_path):
    first = [s | {"totalSpoons": 3} for s in race((3, 0), (2, 1), (1, 1), (0, 2))]
    second = [s | {"totalSpoons": 2} for s in race((2, 0), (2, 0), players=3, seed=1)]
    assert lines(tmp_path, first + second) == [3]


def test_spoons_that_say_whether_they_are_taken_are_held_to_the_players(tmp_path):
    def written(*steps):
        states = race(*steps)
        lefts = [state.pop("spoonsLeft") for state in states]
        spoons = [[{"taken": n >= left} for n in range(3)] for left in lefts]
        return [state | {"spoons": each} for state, each in zip(states, spoons, strict=True)]

    assert lines(tmp_path, written(*ROUND)) == []
    assert lines(tmp_path, written((3, 0), (2, 1), (1, 1), (0, 2))) == [3]


def test_a_player_who_leaves_in_mid_round_must_take_a_spoon_away(tmp_path):
    states = race(*[(3, 0)] * 4, count="spoonsOnTable")
    for state in states[2:]:
        state["trash"] += state["hands"].pop()
    assert faults(tmp_path, states) == ["3 spoons.count: 3 spoons for 3 players still in"]


def test_the_spoons_available_may_be_those_in_the_game(tmp_path):
    assert lines(tmp_path, race((3, 0), (3, 1), (3, 3), count="spoonsAvailable")) == []
    assert lines(tmp_path, race((3, 0), (3, 1), (3, 4), count="spoonsAvailable")) == [3]


@pytest.mark.parametrize(
    "other",
    [
        {"grabbedSpoons": {}},
        {"players": [{"spoon": "SP"}, {"spoon": ""}]},
        {"SPOONS": [*"SPOONS"]},
        {"board": {"spoons": ["", "S", "", "SPO"]}},
        {"board": {"spoons": ["", "", "", ""]}},
        {"board": {"spoons": dict.fromkeys("abcd", "")}},
        {"board": {"spoons": {"ann": 0, "bo": 2, "cy": 1, "di": 0}}},
        {"players": [{"spoonsGrabbed": 2}, {"spoonsGrabbed": 3}]},
        {"spoonHolder": 3},
        {"spoon": {"x": 30, "y": 40}},
        {"spoonEmoji": "🥄"},
        {"cpuSpoon": [False] * 3},
    ],
    ids=[
        *("a Set", "letters", "the word", "words", "no words yet", "none by name"),
        *("scores", "own scores", "a seat", "a position", "a picture", "the bots' flags"),
    ],
)
def test_a_key_may_name_spoons_and_say_nothing_of_them(other, tmp_path):
    def written(*counts):
        return [s | other | {"spoons": n} for s, n in zip(turns(players=4), counts, strict=False)]

    assert lines(tmp_path, [state | other for state in turns(players=4)]) == []
    assert lines(tmp_path, written(3, 3, 2, 1, 0)) == []
    assert lines(tmp_path, written(4, 4, 3, 2, 1)) == [1]


def test_spoons_beside_one_hand_are_said_not_to_be_compared_with_the_players(tmp_path):
    states = [{"hand": s["hands"][0], "spoons": 7} for s in turns()]
    assert "not compared with the players" in told(tmp_path, states)
    assert "not compared" not in told(tmp_path, race(*ROUND))


def test_hands_that_are_shown_at_the_end_do_not_vouch_for_the_spoons_before(tmp_path):
    states = [state | {"spoons": 2} for state in turns()]
    for state in states:
        del state["deck"]
    for state in states[:-1]:
        state["hands"][1:] = [[], []]
    assert "in 11 states without several hands, the spoons were not" in told(tmp_path, states)


SLOTS = {
    "1 is there": lambda left, gone: [1] * left + [0] * gone,
    "1 is taken": lambda left, gone: [0] * left + [1] * gone,
    "true is taken": lambda left, gone: [False] * left + [True] * gone,
    "pictures": lambda left, gone: " ".join("🥄" * left),
    "crosses": lambda left, gone: ["🥄"] * left + ["❌"] * gone,
    "names": lambda left, gone: ["ann", "bo", "cy"][:gone] + [None] * left,
    "seats": lambda left, gone: [*range(gone)] + [-1] * left,
    "ids": lambda left, gone: [*range(left)],
}


@pytest.mark.parametrize("form", SLOTS)
def test_spoons_may_be_slots_or_pictures(form, tmp_path):
    def wrong(states):
        lefts = [state.pop("spoonsLeft") for state in states]
        spoons = [{"spoons": SLOTS[form](left, 3 - left)} for left in lefts]
        return lines(tmp_path, [state | each for state, each in zip(states, spoons, strict=True)])

    assert wrong(race(*ROUND) + race(*ROUND, seed=1)) == []
    assert wrong(race(*ROUND[:3], (1, 1), (0, 2))) == [4]
    assert wrong(race(*ROUND) + race(*[(0, 0)] * 3, seed=1)) == [6]


@pytest.mark.parametrize("key", ["spoons", "spoonOwners"])
def test_slots_alone_say_who_holds_a_spoon(key, tmp_path):
    def written(*rows, seed=0):
        states = zip(turns(players=4, seed=seed), rows, strict=False)
        return [state | {key: [name.strip("-") for name in row]} for state, row in states]

    played = written("---", "---", "-b-", "-ba", "cba")
    assert lines(tmp_path, played + written("---", "a--", seed=1)) == []
    assert lines(tmp_path, played + written("cba", "cba", seed=1)) == [6]
    assert lines(tmp_path, written("---", "---", "-b-", "-bb", "cbb")) == [4]


def test_slots_may_be_left_unused_when_a_player_is_out(tmp_path):
    def written(*rounds):
        states = [state for each in rounds for state in each]
        held = [sum(state.pop("hasSpoon")) for state in states]
        slots = [{"spoons": [1] * n + [0] * (3 - n)} for n in held]
        return [state | each for state, each in zip(states, slots, strict=True)]

    def later(*held):
        return race(*[(0, n) for n in held], count="n", players=3, seed=1)

    assert "not fully checked" in told(tmp_path, written(race(*ROUND, count="n"), later(0, 1, 2)))
    assert lines(tmp_path, written(race(*ROUND, count="n"), later(0, 1, 2, 3))) == [9]


def test_a_slot_for_each_player_is_no_count_of_spoons(tmp_path):
    states = [s | {"spoons": [*map(int, s.pop("hasSpoon"))]} for s in race(*ROUND, count="n")]
    assert "the spoons were not checked" in told(tmp_path, states)


def test_the_first_seat_in_a_list_of_holders_is_no_empty_slot(tmp_path):
    states = race((1, 0), (1, 0), (0, 1), players=2)
    states = [state | {"spoonHolders": [0] * sum(state.pop("hasSpoon"))} for state in states]
    assert "`spoonHolders` says who holds one" in told(tmp_path, states)


def test_what_was_not_seen_of_the_spoons_is_said(tmp_path):
    assert "the race was not checked" in told(tmp_path, race((3, 0), (3, 0)))
    assert "spoon" not in "".join(audited(tmp_path, race(*ROUND))[1].limits)
    states = [state | {"spoonsShown": 3 + n % 2} for n, state in enumerate(race(*ROUND))]
    assert "about spoons were not checked: `spoonsShown`" in told(tmp_path, states)


def test_a_player_who_is_out_and_listed_apart_is_taken_off_once(tmp_path):
    def later(count):
        return [s | {"eliminated": ["di"]} for s in race(*[(count, 0)] * 3, players=3, seed=1)]

    first = [state | {"eliminated": []} for state in race(*ROUND)]
    assert lines(tmp_path, first + later(2)) == []
    assert lines(tmp_path, first + later(1)) == [6]
    assert "not clear how many players are still in" in told(tmp_path, later(1))


def test_a_new_deal_is_seen_without_suits(tmp_path):
    def state(hands, left, held):
        deck = [rank for rank in range(13) for _ in range(4 - sum(h.count(rank) for h in hands))]
        return {"hands": hands, "deck": deck, "spoons": left, "spoonsTaken": held}

    old = [[9, 9, 9, 9], [5, 5, 5, 2], [7, 7, 7, 1]]
    new = [[9, 0, 3, 4], [5, 6, 8, 2], [7, 10, 11, 12]]
    drawn = [[*new[0], 1], *new[1:]]
    states = [state(old, 2, 0), state(old, 0, 2), state(new, 0, 0), state(drawn, 0, 0)]
    assert lines(tmp_path, states) == [3]


@pytest.mark.parametrize(
    "slots", ["card1 card2 card3 card4", "firstCard secondCard thirdCard fourthCard"]
)
def test_numbered_cards_of_a_player_are_a_hand(slots, tmp_path):
    def written(state):
        players = [dict(zip(slots.split(), hand, strict=True)) for hand in state["hands"]]
        return {key: state[key] for key in state if key != "hands"} | {"players": players}

    assert lines(tmp_path, [*map(written, race(*ROUND) + race(*ROUND, seed=1))]) == []
    assert lines(tmp_path, [*map(written, race(*ROUND) + race(*[(0, 0)] * 3, seed=1))]) == [6]


def test_a_player_who_is_printed_again_as_the_dealer_holds_one_spoon(tmp_path):
    def written(state):
        pairs = zip(state.pop("hands"), state.pop("hasSpoon"), strict=True)
        players = [{"hand": hand, "hasSpoon": held} for hand, held in pairs]
        return {"players": players, "dealer": players[0]} | state

    assert lines(tmp_path, [*map(written, race(*ROUND))]) == []
    assert lines(tmp_path, [*map(written, race((3, 0), (2, 1), (1, 1)))]) == [3]


def test_spoons_that_are_laid_out_after_the_deal_are_still_counted(tmp_path):
    states = race((0, 0), (3, 0), (2, 1), (1, 1), count="spoons")
    states.insert(1, states[0] | {"spoons": 3})
    assert lines(tmp_path, states) == [5]


def test_spoons_that_are_a_score_are_not_taken_for_held_ones(tmp_path):
    def written(state, won):
        players = [{"hand": hand, "spoons": won} for hand in state.pop("hands")]
        return state | {"players": players, "numSpoons": 2}

    states = [written(state, won) for won in range(3) for state in turns(4, seed=won)]
    assert "no key names who holds one" in told(tmp_path, states)


def test_two_states_in_one_array_are_no_list_of_piles(tmp_path, monkeypatch):
    text = json.dumps(turns(2))
    assert audited(tmp_path, text)[1].reading.tables is None
    monkeypatch.setattr("spoons_verify.audit.shapes.HALF_A_PACK", 99)
    assert audited(tmp_path, text)[1].reading.tables == "[]"


def test_a_logs_text_stays_text(tmp_path):
    states = [{"\x1b[2J<b>\n": state} for state in turns()]
    states[5]["\x1b[2J<b>\n"]["deck"].append("\x1b[31m\ud800")
    text = "".join(json.dumps(state) + "\n" for state in states)
    result = in_process("audit", saved(tmp_path, text), "--junit", tmp_path / "junit.xml")
    assert (result.returncode, "\x1b" in result.stdout + result.stderr) == (1, False)
    assert "<b>" not in (tmp_path / "junit.xml").read_text()
    assert reported(tmp_path, text)[1]["failures"][0]["line"] == 6


@pytest.mark.slow
def test_memory_does_not_grow_with_the_log(tmp_path):
    def peak(times):
        name = saved(
            tmp_path, as_lines([state | {"pad": "." * 40_000} for state in turns(30)]) * times
        )
        tracemalloc.start()
        assert in_process("audit", name).returncode == 0
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(1) + 1_000_000 > peak(5)  # The longer file has 5 MB more.


KEYS = ["hand", "deck", "players", "seats", "state", "rank", "suit", "next", "spoons", "hasSpoon"]
KEYS += ["rules", "format", "top", "deckSize", "out", "card1", "rooms", ""]
junk = st.recursive(
    st.sampled_from(
        [None, True, -1, 0, 1, 2, 60, 2**70, 1.5, "", "7H", "H", "7", "?", "Joker", "²"]
    )
    | st.sampled_from([list(DECK), [*range(52)], list(DECK[:4]), "7H 2C", "[1, 2]"]),
    lambda inner: (
        st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
    max_leaves=10,
)


@pytest.mark.slow
@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.dictionaries(st.sampled_from(KEYS), junk, max_size=4), min_size=1, max_size=4),
    st.booleans(),
)
def test_any_records_get_a_verdict_or_a_cause(tmp_path_factory, records, among_states):
    if among_states:
        records = [state | record for record in records for state in turns(3)]
    result = in_process("audit", saved(tmp_path_factory.mktemp("junk"), records))
    assert result.returncode in (0, 1) or "log.jsonl" in result.stderr
