"""What a server's log may hold beside the moves of the traditional game."""

import json
import re
from random import Random

import pytest

from spoons import DECK, Deal, Draw, Grab, Leave, Pass, Reshuffle, Rules
from spoons_verify.logs.resending import games_to_send
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import answer, answer_all
from tests.support.logs import as_lines, records_of, replayed, saved
from tests.support.tables import seat, table

DEAL = Deal(DECK[::5] + DECK[1::5] + DECK[2::5] + DECK[3::5] + DECK[4::5])
"""At three seats, player 1 gets AC 4S 8H QD and player 2 gets 2D 6C 9S KH. The stock starts 2H."""
OTHER_DEAL = Deal(Random(0).sample(DECK, len(DECK)))


def trace(*requests, version=2, **rules):
    records = records_of(answer_all([Rules(3, **rules), *requests]))
    records[0]["format"] = version
    return records


def resumed(state, **more):
    rules = {"players": state.rules.players}
    return {"format": 2, "rules": rules, "resume": codec.as_json(wire.table_of(state)), **more}


def act(action, **more):
    return {"action": codec.as_json(action), **more}


def test_only_a_game_that_needs_format_2_is_written_in_it():
    games = [Rules(3), DEAL, Rules(3), DEAL, Leave(1), Rules(3, discards="stock"), Rules(2)]
    headers = [line for line in records_of(answer_all(games)) if "format" in line]
    assert [(line["format"], len(line["rules"])) for line in headers] == [
        (1, 4),
        (2, 4),
        (2, 5),
        (1, 4),
    ]


def test_an_added_rule_is_played(tmp_path):
    records = trace(DEAL, Grab(1), early_grab="refused")
    assert replayed(tmp_path, records, "--strict").returncode == 0
    records[2] = act(Grab(1))
    assert replayed(tmp_path, records).failures == [(3, "grab.too_early")]


def test_a_leave_is_refereed(tmp_path):
    records = trace(DEAL, Leave(0), Leave(0), Leave(2))
    assert "player 1 wins" in replayed(tmp_path, records, "--require-finished").stdout
    records[2]["state"]["spoons"] = 2
    assert replayed(tmp_path, records).failures == [(3, "spoons.removal")]


@pytest.mark.parametrize(
    "records",
    [
        trace(DEAL, version=1, reshuffle="when_no_four"),
        [{"format": 1, "rules": {"players": 3, "discards": "pile"}}],
        trace(Leave(0), version=1),
        [*trace(version=1), trace(DEAL)[1] | {"action": {"type": "deal"}}],
    ],
)
def test_format_1_has_none_of_the_additions(records, tmp_path):
    result = replayed(tmp_path, records)
    assert result.returncode == 2
    assert 'needs "format":2' in result.stderr


def test_in_format_1_the_new_keys_mean_nothing(tmp_path):
    records = trace(DEAL, Grab(1), DEAL, Grab(1), version=1)
    records[0] |= {"resume": "yes", "round": "first"}
    records[4] |= {"round": 1, "to": 0, "sent": list(DECK)[:3]}
    result = replayed(tmp_path, [*records[:2], {"to": 0, "sent": list(DECK)}, *records[2:]])
    assert (result.returncode, result.counts["messages"], result.counts["late_moves"]) == (0, 0, 0)
    assert sum('"format":2' in warning for warning in result.report["warnings"]) == 2


def test_a_game_goes_on_from_a_saved_state(tmp_path):
    state = table(seat(2, "AC AD AH AS"), seat(0, letters=5), out=(1,))
    header = json.loads(json.dumps(resumed(state)).replace('"AS"', '"a♠"'))
    result = replayed(tmp_path, [header, act(Grab(2))], "--strict", "--require-finished")
    assert (result.returncode, "player 2 wins" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("spoil", "rule", "cause"),
    [
        (lambda s: s["seats"][0].update(hand=["AS"] * 4), "cards.conserved", "AS is both in"),
        (lambda s: s["stock"].append("XX"), "cards.conserved", '"XX" is not a card'),
        (lambda s: s["seats"][1].update(letters=6), "player.out", "6 letters"),
        (lambda s: s.update(spoons=3), "spoons.count", "3 spoons for 3 players"),
        (lambda s: s["seats"].reverse(), "table.seating", "out of order"),
        (lambda s: s.update(seats=[]), "spoons.count", "for 0 players"),
    ],
)
def test_a_saved_state_must_keep_the_invariants(spoil, rule, cause, tmp_path):
    header = resumed(table())
    spoil(header["resume"])
    result = replayed(tmp_path, [header, act(Draw(0))])
    assert (result.returncode, result.failures) == (1, [(1, rule)])
    assert cause in result.stdout


def test_a_resumed_game_is_the_unfinished_one_unless_its_rules_differ(tmp_path):
    forfeit = [resumed(table(seat(0), seat(2), out=(1,))), act(Leave(0))]
    same = replayed(tmp_path, trace(DEAL, version=1) + forfeit, "--require-finished")
    assert (same.returncode, same.counts["games"]) == (0, 1)
    other = replayed(tmp_path, trace(DEAL, word="NO") + forfeit, "--require-finished")
    assert other.failures == [(2, "game.finished")]


IN_ROUND_2 = trace(DEAL, Grab(1), OTHER_DEAL)
BETWEEN = IN_ROUND_2[:3]
PUNISHED = trace(DEAL, Grab(1), OTHER_DEAL, Grab(2))[-1]

LATE = {
    "refused with any word": ([*IN_ROUND_2, act(Grab(2), round=1, error="too slow")], None),
    "refused between rounds": ([*BETWEEN, act(Grab(2), round=1, error="late")], None),
    "refused before its round": ([*IN_ROUND_2, act(Grab(2), round=7, error="late")], None),
    "a false grab in its own round": ([*IN_ROUND_2, PUNISHED | {"round": 2}], None),
    "a leave from an earlier round": ([*IN_ROUND_2, act(Leave(2), round=1)], None),
    "a deal with the round that it starts": ([*BETWEEN, act(OTHER_DEAL, round=2)], None),
    "punished": ([*IN_ROUND_2, PUNISHED | {"round": 1}], "play.late"),
    "accepted": ([*IN_ROUND_2, act(Draw(1), round=1)], "play.late"),
    "accepted between rounds": ([*BETWEEN, act(Grab(2), round=1)], "play.late"),
    "accepted before its round": ([*IN_ROUND_2, act(Draw(1), round=3)], "play.late"),
    "refused, but punished": (
        [*IN_ROUND_2, act(Grab(2), round=1, error="late", state=PUNISHED["state"])],
        "play.late",
    ),
    "refused, but with events": (
        [*IN_ROUND_2, act(Grab(2), round=1, error="late", events=PUNISHED["events"])],
        "play.late",
    ),
    "called late in its own round": (
        [*IN_ROUND_2, act(Draw(1), round=2, error="late")],
        "draw.stock",
    ),
    "after a void round": ([*trace(DEAL, Leave(2), DEAL), act(Draw(0), round=1)], "play.late"),
    "in the round of a header": ([resumed(table(), round=7), act(Draw(0), round=7)], None),
    "before the round of a header": (
        [resumed(table(), round=7), act(Draw(0), round=6)],
        "play.late",
    ),
    "in a round that no header gave": ([resumed(table()), act(Draw(0), round=7)], None),
    "before a round that a move gave": (
        [resumed(table()), act(Draw(0), round=7), act(Grab(1), round=6)],
        "play.late",
    ),
}


@pytest.mark.rule("play.late")
@pytest.mark.parametrize("case", LATE)
def test_a_move_from_another_round_is_refused_and_changes_nothing(case, tmp_path):
    records, rule = LATE[case]
    result = replayed(tmp_path, records, "--strict")
    assert result.failures == ([(len(records), rule)] if rule else [])
    assert result.returncode == bool(rule)


PASSED_ON = trace(DEAL, Draw(0), Pass(0, "2H"))
DOWNSTREAM = resumed(table(seat(0), seat(1, waiting="AS"), seat(2), top="KC"))
OWN = DOWNSTREAM["resume"]["seats"][0]["hand"]

MESSAGES = {
    "the own hand": (PASSED_ON, 1, {"hand": ["AC", "4S", "8H", "QD"]}, None),
    "a card that was passed on": (PASSED_ON, 0, "You passed the two of hearts", None),
    "ranks that count from zero": (PASSED_ON, 2, [{"rank": 4, "suit": "clubs"}], None),
    "a word that spells a card": (trace(DEAL, word="ASH"), 1, {"letters": "AS", "c": "AC"}, None),
    "anything between rounds": (BETWEEN, 1, list(DECK), None),
    "another hand": (PASSED_ON, 1, {"all": [["AC"], ["2D", "6C"]]}, "2D, which is in player 2's"),
    "the own queue": (PASSED_ON, 1, {"next": "2♥"}, "2H, which is in player 1's queue"),
    "the stock, in a text": (PASSED_ON, 0, "next: Ace of Hearts", "AH, which is in the stock"),
    "a card object": (PASSED_ON, 1, {"rank": "K", "suit": "hearts"}, "KH"),
    "a hand of the last round": (IN_ROUND_2, 1, ["AC", "4S", "8H", "QD"], "player 1 is shown"),
    "a hand, to one who is out": (trace(Leave(2), DEAL), 2, {"hand": ["AC"]}, "AC"),
    "what may have gone by before a resume": ([DOWNSTREAM], 0, ["AS", "6C", OWN], None),
    "a whole hand after a resume": ([DOWNSTREAM], 0, ["6C", "7D", "8H", "9S"], "6C"),
    "the own hand, where format 1 is resumed": (
        [*trace(DEAL, version=1), {**trace()[0], "state": None, "resume": trace(DEAL)[1]["state"]}],
        1,
        {"hand": ["AC", "4S", "8H", "QD"]},
        None,
    ),
    "the stock after a resume": ([DOWNSTREAM], 0, {"top": "KC"}, "KC, which is in the stock"),
}


@pytest.mark.rule("view.secrets")
@pytest.mark.parametrize("case", MESSAGES)
def test_a_message_names_no_card_that_its_reader_has_not_held(case, tmp_path):
    records, player, sent, leak = MESSAGES[case]
    result = replayed(tmp_path, [*records, {"to": player, "sent": sent}], "--strict")
    assert result.failures == ([(len(records) + 1, "view.secrets")] if leak else [])
    assert result.returncode == bool(leak)
    for failure in result.report["failures"]:
        assert leak in failure["message"]
        assert failure["path"].startswith("sent")


def test_ranks_that_are_numbers_are_read_one_way_all_game(tmp_path):
    own, peek = ({"to": 2, "sent": {"rank": rank, "suit": "clubs"}} for rank in (6, 5))
    assert replayed(tmp_path, [*PASSED_ON, own, peek]).failures == [(6, "view.secrets")]
    assert replayed(tmp_path, [*PASSED_ON, peek, own]).failures == [(5, "view.secrets")]
    assert "at face value they would be a leak" in replayed(tmp_path, [*PASSED_ON, peek]).stdout
    named = {"to": 2, "sent": {"rank": "5", "suit": "clubs", "id": 20}}
    assert replayed(tmp_path, [*PASSED_ON, named]).failures == [(5, "view.secrets")]


def test_a_leak_is_told_with_its_place_and_a_hint_if_it_may_only_be_early(tmp_path):
    sent = {"view": {"drawn": "2H"}, "moves": [{"card": "2H"}]}
    early, leak = (replayed(tmp_path, [*trace(DEAL), {"to": to, "sent": sent}]) for to in (0, 1))
    assert "which is in the stock, at sent.view.drawn" in leak.stdout
    assert ["log that action first" in each.stdout for each in (early, leak)] == [True, False]


def test_the_events_of_a_header_are_listed_as_unread(tmp_path):
    header, dealt = trace(DEAL)
    header |= {"state": dealt["state"], "events": dealt["events"]}
    result = replayed(tmp_path, [header, act(Draw(0))], "--strict")
    assert (result.returncode, 'not read: "events" on 1 line' in result.stdout) == (0, True)


def test_a_refusal_that_passes_only_since_the_round_is_unknown_is_a_limit(tmp_path):
    refusal = act(Draw(0), round=3, error="late")
    assert "so 1 refusal passed as late" in replayed(tmp_path, [resumed(table()), refusal]).stdout
    assert "as late" not in replayed(tmp_path, [resumed(table(), round=4), refusal]).stdout


def test_messages_that_name_no_card_do_not_count_as_a_test_of_secrecy(tmp_path):
    result = replayed(tmp_path, [*PASSED_ON, {"to": 1, "sent": {"hand": [3, 17, 40, 51]}}])
    assert (result.counts["messages"], result.counts["messages_checked"]) == (1, 0)
    assert "view.secrets was not checked in 1 message" in result.report["warnings"][0]


def test_a_message_with_cards_and_no_one_reader_is_an_error(tmp_path):
    result = replayed(tmp_path, [*PASSED_ON, {"to": "all", "sent": ["AC", "2D", "KH"]}])
    assert (result.returncode, 'line 5: a message needs "to"' in result.stderr) == (2, True)


def own_shuffles():
    """A game whose header deals, whose draw reshuffles, and whose second deal has no deck."""
    header, dealt = trace(DEAL)
    spent = table(stock="")
    order = Reshuffle(spent.discard[::-1])
    state, lines = spent, []
    for action in (order, Draw(0), Grab(1), OTHER_DEAL):
        exchange = answer(state, action)
        state, lines = exchange.after, lines + records_of([exchange])
    drew = lines[1] | {"events": lines[0]["events"] + lines[1]["events"]}
    redealt = lines[3] | {"action": {"type": "deal"}}
    return [
        header | {"state": dealt["state"]},
        act(Draw(0)),
        resumed(spent),
        drew,
        lines[2],
        redealt,
    ]


def test_shuffles_are_read_from_the_state(tmp_path):
    lower_case = re.sub(r'"\w[CDHS]"', lambda card: card[0].lower(), as_lines(own_shuffles()))
    for records in (own_shuffles(), lower_case):
        result = replayed(tmp_path, records, "--strict")
        assert (result.returncode, result.counts["reshuffles"]) == (0, 1)
        assert "game 2: unfinished after 1 round and 3 moves" in result.stdout


def test_a_wrong_shuffle_is_told_in_plain_words(tmp_path):
    records = own_shuffles()
    records[3]["state"]["stock"][0] = "TC"
    result = replayed(tmp_path, records)
    assert result.failures == [(4, "reshuffle.order")]
    assert "TC is both in the stock and in player 2's hand" in result.stdout


def test_a_shuffle_needs_a_state_and_format_2(tmp_path):
    result = replayed(tmp_path, [*trace(), {"action": {"type": "deal"}}])
    assert (result.returncode, "line 2: a shuffle that is left out" in result.stderr) == (2, True)
    refused = {"action": {"type": "deal"}, "error": "round_in_progress"}
    assert replayed(tmp_path, [*trace(DEAL), refused]).returncode == 0
    result = replayed(tmp_path, [own_shuffles()[0] | {"format": 1}])
    assert (result.returncode, 'With "format":2 in the header' in result.stdout) == (1, True)


def test_a_port_is_sent_the_games_with_their_shuffles_and_told_what_is_left_out(tmp_path):
    extras = [{"to": 0, "sent": 1}, act(Grab(2), round=1, error="late"), act(Draw(1), round=2)]
    exchanges, left_out, _ = games_to_send(saved(tmp_path, IN_ROUND_2 + extras + own_shuffles()))
    requests = [exchange.request for exchange in exchanges]
    assert requests[1:5] == [DEAL, Grab(1), OTHER_DEAL, Draw(1)]
    assert requests[6:] == [DEAL, Draw(0)]
    assert [words.partition(" cannot")[0] for words in left_out] == [
        "1 message",
        "1 late move",
        "1 resumed game",
    ]
