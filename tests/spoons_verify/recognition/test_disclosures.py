"""The test of messages on made-up servers: none fails without a leak, or is clean with one."""

from random import Random

import pytest

from spoons import Deal
from spoons_verify.play.decks import stacked
from spoons_verify.protocol.exchange import answer
from spoons_verify.recognition.disclosures import MessageTest
from spoons_verify.recognition.holdings import Holdings
from tests.support.servers import CODES, LEAKS, SERVERS, WRAPPINGS, game, serve, talk

pytestmark = pytest.mark.rule("view.secrets")

LONG, SHORT = game(0, rounds=3, turns=40), game(1, rounds=1, turns=12)


def verdict(talking):
    holdings, messages = Holdings(), []
    for step, sent in talking:
        holdings.follow(step)
        messages += [holdings.message(step.after, *each) for each in sent]
    test = MessageTest(messages)
    found = test.disclosures()
    if any(each.sure for each in found):
        return "leak"
    return "warning" if found or len(test.readable) < len(messages) else "clean"


@pytest.mark.slow
@pytest.mark.parametrize("code", CODES)
def test_a_long_log_gets_its_true_verdict_in_any_code(code):
    wrap = WRAPPINGS[Random(code).choice(["JSON", "Socket.IO", "event stream"])]
    assert verdict(talk(LONG, CODES[code], wrap)) == "clean"
    assert verdict(talk(LONG, CODES[code], wrap, LEAKS["a hand"])) == "leak"


@pytest.mark.slow
@pytest.mark.parametrize("wrapping", [each for each in WRAPPINGS if each != "base64"])
def test_a_long_log_gets_its_true_verdict_in_any_wrapping(wrapping):
    code = CODES["wire" if wrapping == "run together" else "0 to 51"]
    assert verdict(talk(LONG, code, WRAPPINGS[wrapping], deltas=True)) == "clean"
    assert verdict(talk(LONG, code, WRAPPINGS[wrapping], LEAKS["a hand"], deltas=True)) == "leak"


@pytest.mark.parametrize("seed", range(24))
def test_a_short_log_or_a_rare_leak_gets_no_false_verdict(seed):
    random = Random(seed)
    steps = game(seed, players=random.choice([2, 3, 4]), rounds=1, turns=22)
    code, wrap, leak = (random.choice([*each.values()]) for each in (CODES, WRAPPINGS, LEAKS))
    assert verdict(talk(steps, code, wrap, deltas=seed % 3)) != "leak"
    assert verdict(talk(steps, code, wrap, leak, deltas=seed % 3)) != "clean"


@pytest.mark.slow
@pytest.mark.parametrize("server", SERVERS)
def test_harmless_oddities_fail_no_server_and_hide_no_leak(server):
    for steps in (game(0, rounds=2, turns=25), SHORT):
        assert verdict(serve(steps, SERVERS[server], leak=False)) != "leak"
        assert verdict(serve(steps, SERVERS[server], leak=True)) != "clean"


@pytest.mark.parametrize("code", ["wire", "uuids", "0 to 51"])
def test_a_leak_before_the_code_is_known_is_found(code):
    leak = LEAKS["a hand, at the start"]
    assert verdict(talk(LONG, CODES[code], WRAPPINGS["JSON"], leak)) == "leak"


def test_one_number_that_is_once_the_next_card_is_only_a_doubt():
    leak = LEAKS["a card, once"]
    assert verdict(talk(LONG, CODES["0 to 51"], WRAPPINGS["JSON"], leak)) == "warning"
    assert verdict(talk(LONG, CODES["wire"], WRAPPINGS["JSON"], leak)) == "leak"


@pytest.mark.parametrize(("code", "wrapping"), [("wire", "base64"), ("0 to 51", "run together")])
def test_messages_in_which_the_hand_cannot_be_found_get_no_clean_pass(code, wrapping):
    assert verdict(talk(LONG, CODES[code], WRAPPINGS[wrapping])) == "warning"


@pytest.mark.parametrize("code", ["lower case", "suit first", "0 to 51"])
def test_a_hand_is_not_taken_as_read_because_its_cards_are_read_once_they_move(code):
    steps = game(1, players=2, rounds=2, turns=60)
    assert verdict(talk(steps, CODES[code], WRAPPINGS["run together"], deltas=True)) == "warning"


@pytest.mark.parametrize(("code", "wrapping"), [("signs", "run together"), ("colours", "query")])
def test_names_are_read_without_gaps_and_under_two_layers(code, wrapping):
    words = SHORT, CODES[code], WRAPPINGS[wrapping]
    assert verdict(talk(*words)) == "clean"
    assert verdict(talk(*words, LEAKS["a hand, at the start"])) == "leak"


@pytest.mark.parametrize("rank", "AT")
def test_the_hands_tell_whether_a_one_is_an_ace_or_a_ten(rank):
    words = LONG, lambda card, deal: card.replace(rank, "1").lower(), WRAPPINGS["JSON"]
    assert verdict(talk(*words)) == "clean"
    assert verdict(talk(*words, LEAKS["a hand, once"])) == "leak"


def test_a_one_is_no_ten_where_the_ten_has_a_name_of_its_own():
    hands = {0: ("TC", "2D", "3H", "4S"), 1: ("AC", "5D", "6H", "7S")}
    deal = answer(SHORT[0].after, Deal(stacked(3, hands)))
    own = {"own": ["10C", "2D", "3H", "4S"]}
    assert verdict([(deal, [(0, own), (0, own | {"card": "1C"})])]) == "leak"


@pytest.mark.parametrize("leak", [None, LEAKS["a hand"]])
def test_the_others_hands_do_not_vouch_for_a_reader_whose_own_cannot_be_read(leak):
    plain = talk(LONG, CODES["wire"], WRAPPINGS["JSON"])
    packed = talk(LONG, CODES["wire"], WRAPPINGS["base64"], leak)
    mixed = (
        (step, [b if a[0] == 2 else a for a, b in zip(ours, theirs, strict=True)])
        for (step, ours), (_, theirs) in zip(plain, packed, strict=True)
    )
    assert verdict(mixed) == "warning"


def test_a_code_is_learnt_from_a_field_that_leaks_now_and_then():
    def server(scene):
        cards = (*scene.cards, *scene.peek[: scene.seq % 30 == 0])
        return {"own": [CODES["numbers by round"](card, scene.deal) for card in cards]}

    assert verdict(serve(LONG, server, leak=True)) == "leak"


def test_names_that_lie_in_the_stock_by_chance_raise_no_doubt():
    steps = game(387, rounds=1, turns=22)
    assert verdict(serve(steps, SERVERS["names among noise"], leak=False)) == "clean"


def test_ids_beside_names_that_change_with_each_deal_may_be_for_cards_face_down():
    def server(scene):
        ids = [CODES["uuids by round"](card, scene.deal) for card in (*scene.cards, *scene.peek)]
        own = [{"id": id, "face": card} for id, card in zip(ids, scene.cards, strict=False)]
        return {"own": own, "backs": ids[len(own) :]}

    assert verdict(serve(LONG, server, leak=True)) == "warning"


@pytest.mark.parametrize("code", ["wire", "words", "objects", "signs", "0 to 51", "uuids"])
@pytest.mark.parametrize("at", [30, 95])
def test_a_card_that_is_once_shown_early_in_the_readers_own_field_is_no_clean_pass(code, at):
    def talking():
        for number, (step, _) in enumerate(talk(LONG, CODES[code], WRAPPINGS["JSON"])):
            sent = []
            for seat in step.after.seats if step.after.phase == "play" else ():
                early = step.after.stock[:1] if number == at and seat is step.after.seats[1] else ()
                cards = (*seat.hand, *early) if early else (*seat.hand, *filter(None, [seat.drawn]))
                sent.append((seat.player, {"own": [CODES[code](card, 0) for card in cards]}))
            yield step, sent

    assert verdict(talking()) != "clean"
