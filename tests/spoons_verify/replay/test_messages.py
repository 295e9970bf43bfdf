"""Leaks in a log: who may see what, and how a leak is told."""

import pytest

from spoons import DECK, Deal, Draw, Grab, Pass, Rules
from spoons_verify.play.decks import stacked
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import answer_all
from spoons_verify.replay import messages
from tests.support.logs import records_of, replayed, saved
from tests.support.servers import CODES, LEAKS, WRAPPINGS, game, talk

pytestmark = pytest.mark.rule("view.secrets")

DEAL, HAND = Deal(DECK), {"to": 1, "sent": {"hand": ["AC", "AS", "2H", "3D"]}}


def trace(*requests):
    header, *rest = records_of(answer_all([Rules(3, next_dealer="same"), *requests]))
    return [header | {"format": 2}, *rest]


def log_of(seed, code="0 to 51", wrapping="Socket.IO", leak=None, **labels):
    steps, records = game(seed, rounds=3, turns=30), []
    talking = talk(steps, CODES[code], WRAPPINGS[wrapping], LEAKS.get(leak))
    for record, (_, sent) in zip(records_of(steps), talking, strict=True):
        records += [record, *({"to": to, "sent": value} for to, value in sent)]
    records[0]["format"] = 2
    return [record | labels for record in records]


def test_an_onlooker_may_see_only_what_is_open_to_all(tmp_path):
    told = [*trace(DEAL), HAND, {"to": 7, "sent": {"stock": 40, "letters": [0, 0, 0]}}]
    assert replayed(tmp_path, told, "--strict").returncode == 0
    assert replayed(tmp_path, [*told, HAND | {"to": -1}]).failures == [(5, "view.secrets")]


@pytest.mark.parametrize("late", [False, True])
def test_a_card_may_be_said_back_after_the_reader_s_own_refused_move(late, tmp_path):
    refusal = {"action": codec.as_json(Pass(0, "KS"))}
    refusal |= {"round": 1, "error": "late"} if late else {"error": "card_not_held"}
    *start, moved = trace(DEAL, Grab(1), DEAL, Draw(0), Pass(0, "4C"))
    echo = {"to": 0, "sent": {"rejected": {"card": "KS"}}}
    assert replayed(tmp_path, [*start, refusal, echo]).failures == []
    assert replayed(tmp_path, [*start, refusal, echo | {"to": 1}]).failures == [(7, "view.secrets")]
    assert replayed(tmp_path, [*start, refusal, moved, echo]).failures == [(8, "view.secrets")]


def test_a_pass_says_that_it_took_a_one_for_a_ten(tmp_path):
    deal = Deal(stacked(3, {1: ("TC", "AS", "2H", "3D")}))
    told = {"to": 1, "sent": {"hand": ["1c", "as", "2h", "3d"]}}
    result = replayed(tmp_path, [*trace(deal), told], "--strict")
    assert result.returncode == 0
    assert "a rank of 1 was taken for the ten" in "\n".join(result.report["limits"])


def test_a_leak_names_its_table_line_and_field(tmp_path):
    good, bad = log_of(0, table="a"), log_of(1, leak="a hand, once", table="b")
    result = replayed(tmp_path, good + bad, "--game-key", "table")
    (failure,) = result.report["failures"]
    assert (failure["table"], failure["path"]) == ("b", "sent[1].extra[0]")
    assert "extra" in (good + bad)[failure["line"] - 1]["sent"]
    assert "in player 1's hand" in failure["message"]


def test_a_known_leak_is_listed_for_every_field(tmp_path):
    leak = {"to": 1, "sent": HAND["sent"] | {"next": "4C", "hands": [["AD", "2C"], ["AH"]]}}
    known = "--known-failures", saved(tmp_path, "view.secrets\n", "known.txt")
    assert replayed(tmp_path, [*trace(DEAL), leak, leak]).failures == [(3, "view.secrets")]
    result = replayed(tmp_path, [*trace(DEAL), leak, leak], *known)
    paths = [failure["path"] for failure in result.report["known_failures"]]
    assert (result.returncode, paths) == (0, ["sent.next", "sent.hands[0][0]"])
    assert replayed(tmp_path, [*trace(DEAL), HAND], *known).report["stale"] == ["view.secrets"]


def test_a_doubt_is_a_warning_and_unread_messages_are_not_counted(tmp_path):
    doubt = replayed(tmp_path, log_of(0, leak="a card, once"))
    assert (doubt.returncode, "may break view.secrets" in doubt.report["warnings"][0]) == (0, True)
    sealed = replayed(tmp_path, log_of(0, wrapping="base64", leak="a hand"), "--strict")
    assert (sealed.returncode, sealed.failures, sealed.counts["messages_checked"]) == (1, [], 0)


@pytest.mark.slow
def test_a_long_log_is_read_a_part_at_a_time(tmp_path, monkeypatch):
    sizes, test = [], messages.MessageTest
    monkeypatch.setattr(messages, "AT_A_TIME", 300)
    monkeypatch.setattr(messages, "MessageTest", lambda m: sizes.append(len(m)) or test(m))
    leaks = ["a hand, at the start", None, None, None, "a hand, once"]
    games = [log_of(seed, "uuids by round", leak=leak) for seed, leak in enumerate(leaks)]
    result = replayed(tmp_path, [record for records in games for record in records])
    assert [failure["game"] for failure in result.report["failures"]] == [1, 5]
    assert (max(sizes) < 600, sum(sizes)) == (True, result.counts["messages_checked"])
