"""The guess goes by the data. Where they leave the verdict open, it says so."""

import json
import re
import shlex
from random import Random

import pytest
from msgspec.structs import replace

from spoons import DECK
from spoons_verify.audit.reading import Meter, Reading
from tests.support.audits import audited, reported
from tests.support.logs import as_lines
from tests.support.own_games import race, turns


def outcome(folder, states, **options):
    faults, account = audited(folder, states, **options)
    return "failed" if faults else "warned" if account.warnings else "clean"


def reading_of(folder, states):
    faults, account = audited(folder, states)
    assert (faults, account.warnings) == ([], [])
    return account.reading


def discards_twice(key):
    """Each discard goes under the deck, and also to a list."""
    states = turns(36)[::3]
    return [{"hands": s["hands"], "deck": s["trash"] + s["deck"], key: s["trash"]} for s in states]


@pytest.mark.parametrize(("key", "status"), [("discard", 1), ("used", 0), ("history", 0)])
def test_a_tie_names_the_flags_that_settle_it(key, status, tmp_path):
    states = discards_twice(key)
    found, report = reported(tmp_path, states, "--spoons", "none")
    flags = re.findall(r"--\w+ \w+", *report["warnings"])
    settled = {flag: reported(tmp_path, states, *shlex.split(flag))[1] for flag in flags}
    assert (found, report["checked"][0]["caveats"]) == (status, ["the reading is in doubt"])
    assert {flag: (each["status"], each["warnings"]) for flag, each in settled.items()} == {
        f"--pile {key}": (1, []),
        f"--ignore {key}": (0, []),
    }


RECORDS = {
    "discards": lambda states, n: states[n]["trash"],
    "passes": lambda states, n: [card for state in states[: n + 1] for card in state["passing"]],
    "draws": lambda states, n: states[0]["deck"][len(states[n]["deck"]) :],
    "the last discards": lambda states, n: states[n]["trash"][-2:],
    "all the cards": lambda states, n: Random(n // 20).sample(DECK, 52),
    "the first deck": lambda states, n: states[0]["deck"],
}


@pytest.mark.parametrize("record", RECORDS)
def test_a_record_of_cards_is_no_tie_whatever_its_name(record, tmp_path):
    states = turns(30)
    states = [state | {"x": RECORDS[record](states, n)} for n, state in enumerate(states)]
    assert reading_of(tmp_path, states).ignored == ("x",)


def test_lists_of_all_the_cards_are_no_further_packs_even_after_a_lobby(tmp_path):
    lobby = [{"hands": [[]] * n, "deck": [], "trash": [], "passing": []} for n in (1, 2, 3)]
    states = [state | {"a": DECK, "b": DECK[::-1]} for state in lobby + turns()]
    reading = reading_of(tmp_path, states)
    assert (reading.pack, reading.ignored) == (52, ("a", "b"))


def test_a_deck_that_nothing_leaves_is_a_tie_under_any_name(tmp_path):
    def named(key):
        return [{"hands": state["hands"], key: DECK} for state in turns()]

    assert (outcome(tmp_path, named("deck")), outcome(tmp_path, named("x"))) == ("failed", "warned")


def test_a_number_that_never_moves_is_no_hidden_pile(tmp_path):
    states = [{"hands": state["hands"], "limit": 40} for state in turns()]
    assert audited(tmp_path, states)[0] == []


def with_an_index(states):
    array = states[0]["deck"] + [card for hand in states[0]["hands"] for card in hand]
    return [
        {"a": array, "i": len(s["deck"]), "made": 52, "hands": s["hands"], "on": s["passing"]}
        for s in states
    ]


def test_discards_may_stay_behind_the_index(tmp_path):
    states = with_an_index(turns(20))
    assert reading_of(tmp_path, states).cursor.hides_discards
    states[9]["hands"][0][0] = states[9]["a"][0]
    assert [fault.line for fault in audited(tmp_path, states)[0]] == [10]


def test_discards_may_stay_in_a_deck_with_flags(tmp_path):
    def written(state):
        deck = [{"card": card, "x": card in state["deck"]} for card in DECK]
        return {"hands": state["hands"], "deck": deck}

    assert reading_of(tmp_path, [*map(written, turns(30)[::3])]).dealt_mark.hides_discards


def test_hands_of_numbers_may_each_have_a_key(tmp_path):
    def written(state):
        hands = dict(zip(("me", "you", "it"), state.pop("hands"), strict=True))
        return hands | state | {"passing": (state["passing"] or [0])[0], "wins": [1, 2, 0, 1]}

    states = [*map(written, turns(20, pack=[*range(1, 14)] * 4))]
    assert reading_of(tmp_path, states).hands == ("me", "you", "it")


def test_a_pack_that_is_never_whole_earns_no_patience(tmp_path):
    states = [{"hands": s["hands"], "deck": s["deck"][5:], "trash": s["trash"]} for s in turns(14)]
    assert audited(tmp_path, states)[0][0].line == 1


def test_cards_that_lie_face_down_are_counted(tmp_path):
    def written(state):
        mine, *others = state["hands"]
        backs = [["back"] * len(hand) for hand in others]
        return {"me": mine, "others": backs, "n": len(state["deck"]), "trash": state["trash"]}

    states = [*map(written, turns(30)[::3])]
    edited = Reading(piles=("me", "trash"), counts=("others[]", "n"))
    assert outcome(tmp_path, states) == "warned"
    assert outcome(tmp_path, states, reading=edited) == "clean"
    states[4]["others"][0].pop()
    assert outcome(tmp_path, states, reading=edited) == "failed"


def test_a_key_with_a_digit_in_it_is_no_row_of_keys(tmp_path):
    states = [{"x7q": state} for state in race((3, 0), (3, 0), (2, 1))]
    assert reading_of(tmp_path, states).spoons == "x7q.spoonsLeft"


def test_a_rank_may_be_under_any_key(tmp_path):
    states = turns(pack=[{"x": rank} for rank in range(13)] * 4)
    assert reading_of(tmp_path, states).cards.rank == "x"


def test_ranks_may_be_numbers_and_letters_at_once(tmp_path):
    states = turns(pack=[*range(2, 11), *"JQKA"] * 4)
    assert len(reading_of(tmp_path, states).faces) == 13


def test_every_key_may_speak_of_spoons(tmp_path):
    def written(state, n):
        state |= {"turn": n % 3, "round": 1, "left": 2, "size": len(state["deck"])}
        return {f"spoon_game_{key}": value for key, value in state.items()}

    states = [written(state, n) for n, state in enumerate(turns())]
    assert reading_of(tmp_path, states).spoons == "spoon_game_left"


@pytest.mark.parametrize("keys", [("players", "seats"), ("seats", "players")])
def test_players_who_are_printed_twice_hold_their_spoons_once(keys, tmp_path):
    def written(state):
        pairs = zip(state.pop("hands"), state.pop("hasSpoon"), strict=True)
        players = [{"hand": hand, "newest": hand[-1], "hasSpoon": has} for hand, has in pairs]
        return state | dict.fromkeys(keys, players)

    states = [*map(written, race(*RACE))]
    assert len(reading_of(tmp_path, states).holders) == 1
    states[-1]["spoonsLeft"] -= 1
    assert outcome(tmp_path, states) == "failed"


def test_two_lists_of_other_players_both_hold_spoons(tmp_path):
    def written(state):
        pairs = zip(state.pop("hands"), state.pop("hasSpoon"), strict=True)
        players = [{"hand": hand, "hasSpoon": has} for hand, has in pairs]
        return state | {"people": players[::2], "bots": players[1::2]}

    assert len(reading_of(tmp_path, [*map(written, race(*RACE))]).holders) == 2


def test_a_grab_that_marks_a_player_in_each_of_two_lists_is_a_fault(tmp_path):
    def written(state):
        hands, flags = state.pop("hands"), state.pop("hasSpoon")
        players = [{"hand": hand, "hasSpoon": flags[at // 2]} for at, hand in enumerate(hands)]
        return state | {"people": players[::2], "bots": players[1::2]}

    assert outcome(tmp_path, [*map(written, race(*RACE))]) == "failed"


def test_a_pile_that_is_first_used_late_is_still_found(tmp_path):
    states = [state | {"aside": []} for state in turns(110)]
    for state in states[105:]:
        state["aside"].append(state["trash"].pop(0))
    assert "aside" in reading_of(tmp_path, states).piles


def counted_apart(states):
    """The deck, the discards and the other players' cards each have a number."""
    return [
        {"me": s["hands"][0], "a": len(s["deck"]), "b": len(s["trash"]), "c": 8 + len(s["passing"])}
        for s in states
    ]


def with_a_stray_blank(states):
    states[5]["hands"][1].append(None)
    return states


def kept_in_a_field(states):
    """It holds a few cards by itself, and is once left as it was."""
    states = [state | {"x": (state.pop("passing") or [None])[0]} for state in states]
    states[6]["x"] = states[6]["trash"][-1]
    return states


def beside_all_the_cards(states):
    """Some of them are behind any index."""
    return [{"hands": state["hands"], "x": DECK, "n": 20} for state in states]


def behind_other_numbers(states):
    return [dict.fromkeys("defghijklopqrstu", 60 + n) | state for n, state in enumerate(states)]


def with_a_late_copy(states):
    """A list of repeats, which once has a card that was lost."""
    states = [state | {"x": state["trash"][-1:]} for state in states]
    states[6]["trash"].pop()
    return states


THRESHOLDS = {
    "packs._MOST_COUNTS": (2, counted_apart(turns())),
    "cards._SIZES": ([52, 104], turns(pack=DECK * 3)),
    "habits._SELDOM": (100, with_a_stray_blank(turns())),
    "habits._RARE": (1, [{**state, "passing": []} for state in turns(30)]),
    "habits._MANY": (1, kept_in_a_field(turns())),
    "habits.ENOUGH": (1, [s | {"deck": s["deck"][n == 1 :]} for n, s in enumerate(turns())]),
    "candidates._RARELY": (1, beside_all_the_cards(turns())),
    "survey._FOLLOWING": (1, counted_apart(turns())),
    "packs.EARLY": (
        1,
        [
            s | {"deck": s["deck"][n == 0 :]}
            for n, s in enumerate(turns(pack=range(100, 9900, 190)))
        ],
    ),
    "places.LARGEST_HAND": (99, with_an_index(turns(20))),
    "spelling._SUITS_SEEN": ((), turns(pack=[{"a": n % 13, "b": n // 13} for n in range(52)])),
    "spelling._MOST_RANKS": (
        99,
        turns(pack=[{"id": n, "suit": card[1], "x": n // 4 + 2} for n, card in enumerate(DECK)]),
    ),
    "packs._MOST_NUMBERS": (99, behind_other_numbers(counted_apart(turns()))),
    "places.mostly": (any, with_a_late_copy(turns(30))),
    "spelling._MOST_SORTS": (0, turns(pack=[{"a": n} for n in range(52)])),
}


@pytest.mark.parametrize("name", THRESHOLDS)
def test_each_threshold_decides_something(name, tmp_path, monkeypatch):
    def result():
        report = reported(tmp_path, states)[1]
        return report["status"], report["warnings"], report["checked"][0].get("reading")

    other, states = THRESHOLDS[name]
    usual = result()
    monkeypatch.setattr(f"spoons_verify.audit.guessing.{name}", other)
    assert usual[0] != 2
    assert result() != usual


def lose(states, at, rng):
    card = states[at]["deck"][0]
    for state in states[at : rng.choice([at + 1, None])]:
        state["deck"].remove(card)


def lose_often(states, at, rng):
    for state in states[at::4]:
        state["deck"].pop(0)


def double(states, at, rng):
    key = rng.choice(["deck", "trash", "passing"])
    for state in states[at : rng.choice([at + 1, None])]:
        state[key].append(states[0]["deck"][0])


def put_discards_back_too(states, at, rng):
    start = len(states[rng.choice([0, at])]["trash"])
    for state in states:
        state["deck"][:0] = state["trash"][start:]


def keep_dealt_cards(states, at, rng):
    for state in states:
        state["deck"] = list(DECK)


def mislay_a_spoon(states, at, rng):
    for state in states[-2:]:
        state["spoonsLeft"] -= 1


FAULTS = [lose, lose_often, double, put_discards_back_too, keep_dealt_cards, mislay_a_spoon]
NAMES = ["history", "all", "last", "deck", "discard", "seen", "scores", "x", "zz", "current"]


def faulty_game(seed):
    rng = Random(seed)
    states = race(*[(3, 0)] * 33, (2, 1), (1, 2), (1, 2), seed=seed)
    FAULTS[seed % len(FAULTS)](states, rng.randrange(14, 24), rng)
    extra = rng.choice([*RECORDS, None])
    if extra:
        states = [state | {"more": RECORDS[extra](states, n)} for n, state in enumerate(states)]
    return json.loads(json.dumps(states)), rng


def doubts(folder, states, *flags):
    """The caveats of a log that passes."""
    status, report = reported(folder, states, *flags)
    assert status == 0
    return report["checked"][0]["caveats"]


RACE = *[(3, 0)] * 6, (2, 1), (1, 2)


def test_a_pass_that_needs_no_allowance_has_no_caveat(tmp_path):
    assert doubts(tmp_path, [state | {"eliminated": []} for state in race(*RACE)]) == []
    assert doubts(tmp_path, turns(), "--spoons", "none") == []


def test_a_count_that_is_wrong_from_the_start_is_no_clean_pass_under_another_name(tmp_path):
    falling = race(*[(left + 1, held) for left, held in RACE], count="x")
    assert "with --spoons x the log fails at line 1" in audited(tmp_path, falling)[1].warnings[0]
    constant = audited(tmp_path, [state | {"x": 7} for state in turns()])[1]
    assert "with --spoons x the log fails at line 1" in constant.warnings[0]
    settings = {"numPlayers": 3, "cardCount": 4}
    assert doubts(tmp_path, [state | settings for state in turns()]) == ["spoons not checked"]


def test_a_count_that_never_falls_is_no_clean_pass_under_another_name(tmp_path):
    steps = [(3, held) for _, held in RACE]
    assert outcome(tmp_path, race(*steps, count="spoonsOnTable")) == "failed"
    assert doubts(tmp_path, race(*steps, count="spoons")) == [
        "the count was taken to include held spoons, or else line 7 is wrong"
    ]


def test_a_pass_says_when_it_hangs_on_the_name_of_those_who_are_out(tmp_path):
    def named(key):
        return [state | {key: [1]} for state in race(*[(2, 0)] * 6)]

    assert outcome(tmp_path, named("x")) == "failed"
    assert doubts(tmp_path, named("eliminated")) == [
        "`eliminated` was taken to say who is out, or else line 1 is wrong"
    ]


def out_of_sight(many):
    return [{key: state[key] for key in state if key != "passing"} for state in turns(many)]


def test_a_pass_says_when_it_hangs_on_patience(tmp_path):
    assert outcome(tmp_path, out_of_sight(3)) == "failed"
    assert doubts(tmp_path, out_of_sight(30), "--spoons", "none") == [
        "cards were taken to be passed out of sight, or else line 2 is wrong"
    ]


def test_a_card_that_comes_back_late_hides_no_loss(tmp_path):
    states = out_of_sight(60)
    for state in states[10:30] + states[45:]:
        state["deck"].pop(0)
    assert [fault.line for fault in audited(tmp_path, states)[0]] == [11, 46]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(18))
def test_renaming_keys_never_turns_a_failure_into_a_clean_pass(seed, tmp_path):
    states, rng = faulty_game(seed)
    outcomes = {outcome(tmp_path, states)}
    for _ in range(3):
        names = dict(zip(states[0], rng.sample(NAMES, len(states[0])), strict=True))
        renamed = [{names[key]: value for key, value in state.items()} for state in states]
        outcomes.add(outcome(tmp_path, renamed))
    assert "clean" not in outcomes


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(18))
def test_lengthening_a_log_never_turns_a_failure_into_a_clean_pass(seed, tmp_path):
    states, rng = faulty_game(seed)
    lengths = sorted([*rng.sample(range(1, len(states)), 5), len(states)])
    outcomes = [outcome(tmp_path, states[:length]) for length in lengths]
    failed = outcomes.index("failed") if "failed" in outcomes else -1
    assert "clean" not in outcomes[failed:]


def test_a_rank_may_be_a_variant_that_holds_a_number(tmp_path):
    def card(name):
        rank = {"Number": int(name[0])} if name[0].isdigit() else name[0]
        return json.dumps({"Standard": {"rank": rank, "suit": name[1]}})

    def printed(states):
        return re.sub(r'"([2-9TJQKA][CDHS])"', lambda found: card(found[1]), as_lines(states))

    states = turns()
    assert audited(tmp_path, printed(states))[0] == []
    states[5]["trash"].append(states[5]["deck"][0])
    assert [fault.line for fault in audited(tmp_path, printed(states))[0]] == [6]


def test_the_flags_of_who_holds_a_spoon_are_not_taken_for_unread_cards(tmp_path):
    states = [state | {"got": [0, 1, 0]} for state in turns(pack=range(52))]
    reading = replace(reading_of(tmp_path, turns(pack=range(52))), holders=(Meter("got"),))
    assert audited(tmp_path, states, reading=reading)[1].warnings == []
    assert audited(tmp_path, states, reading=replace(reading, holders=()))[1].warnings
