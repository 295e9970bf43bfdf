"""Each convention of logs that release 2 promised, with its result. These logs never change."""

import gzip
import json
import unicodedata
from copy import deepcopy
from pathlib import Path

import pytest

from tests.support.commands import in_process

RANKS, SUITS = "A23456789TJQK", "CDHS"
FACES = ["A", *map(str, range(2, 11)), "J", "Q", "K"]
RANK_WORDS = ["Ace", *FACES[1:10], "Jack", "Queen", "King"]
SUIT_WORDS = ["clubs", "diamonds", "hearts", "spades"]
PACK = [rank + suit for rank in RANKS for suit in SUITS]
CLEAN, WARNED, FAILED = (0, False), (0, True), 1
FAULTY = 9  # The line of the state that a test spoils.


def checked(tmp_path, command, content, *flags):
    if isinstance(content, list):
        content = lines_of(content)
    log = tmp_path / "game.log"
    log.write_bytes(content.encode() if isinstance(content, str) else content)
    report = json.loads(in_process(command, log, "--json", "-", *flags).stdout)
    report["outcome"] = report["status"] or (0, bool(report["warnings"]))
    report["faults"] = [(each["line"], each["rule"]) for each in report["failures"]]
    return report


@pytest.fixture
def audit(tmp_path):
    return lambda *arguments: checked(tmp_path, "audit", *arguments)


@pytest.fixture
def replay(tmp_path):
    return lambda *arguments: checked(tmp_path, "replay", *arguments)


def lines_of(records, write=json.dumps):
    return "".join(write(record) + "\n" for record in records)


def round_of(pack=PACK, players=3, stride=11, turns=8):
    """The states of a round, in which one card at a time goes round the table."""
    deck = [pack[n * stride % len(pack)] for n in range(len(pack))]
    hands = [deck[4 * n : 4 * n + 4] for n in range(players)]
    state = {"hands": hands, "deck": deck[4 * players :], "trash": []}
    states = [deepcopy(state)]
    for turn in range(turns):
        card = state["deck"].pop(0)
        for hand in hands:
            hand.append(card)
            states.append(deepcopy(state))
            card = hand.pop((3 * turn + len(states)) % 5)
        state["trash"].append(card)
        states.append(deepcopy(state))
    return states


def game_of(pack=PACK):
    return round_of(pack) + round_of(pack, stride=19)


def doubled(states):
    """In one state, the second player also holds a card of the first."""
    states = deepcopy(states)
    hands = states[FAULTY - 1]["hands"]
    hands[1].append(hands[0][0])
    return states


def printed(states, pile=list, more=lambda state: {}):
    return [
        {
            "players": [{"cards": pile(hand)} for hand in state["hands"]],
            "deck": pile(state["deck"]),
            "trash": pile(state["trash"]),
        }
        | more(state)
        for state in states
    ]


def assert_tells_apart(audit, write, *flags, states=None, clean=CLEAN):
    """The right game passes, and a doubled card is found at its line."""
    states = states or game_of()
    assert audit(write(states), *flags)["outcome"] == clean
    assert audit(write(doubled(states)), *flags)["faults"] == [(FAULTY, "cards.conserved")]


SPELLINGS = {
    "TH": lambda r, s: RANKS[r] + SUITS[s],
    "10♥": lambda r, s: FACES[r] + "♣♦♥♠"[s],
    "h10": lambda r, s: (SUITS[s] + FACES[r]).lower(),
    "Ace of Spades": lambda r, s: f"{RANK_WORDS[r]} of {SUIT_WORDS[s].title()}",
    "j of h": lambda r, s: f"{FACES[r]} of {SUITS[s]}".lower(),
    "picture": lambda r, s: f"img/{RANK_WORDS[r]}_of_{SUIT_WORDS[s]}.png".lower(),
    "object": lambda r, s: {"suit": SUIT_WORDS[s], "value": r + 1},
    "object with any keys": lambda r, s: {"s": s, "r": r},
    "tuple": lambda r, s: [FACES[r], SUITS[s]],
    "0 to 51": lambda r, s: 13 * s + r,
    "1 to 52": lambda r, s: 4 * r + s + 1,
    "hundreds": lambda r, s: 100 * (s + 1) + r + 1,
    "7.0": lambda r, s: float(13 * s + r),
    "rank as a number": lambda r, s: r + 1,
    "rank as a name": lambda r, s: FACES[r],
    "7 de copas": lambda r, s: f"{r + 1} de {['bastos', 'oros', 'copas', 'espadas'][s]}",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_cards_may_be_written_as(audit, spelling):
    def pile(cards):
        return [SPELLINGS[spelling](RANKS.index(rank), SUITS.index(suit)) for rank, suit in cards]

    assert_tells_apart(audit, lambda states: printed(states, pile))


def linked(cards):
    return {"card": cards[0], "next": linked(cards[1:])} if cards else None


PILES = {
    "numbered slots": lambda cards: {str(n): card for n, card in enumerate(cards)},
    "numbered fields": lambda cards: {f"card{n + 1}": card for n, card in enumerate(cards)},
    "a linked list": linked,
    "one string": " ".join,
    "a list with null slots": lambda cards: cards + [None] * (6 - len(cards)),
    "a list with blank slots": lambda cards: cards + [""] * (6 - len(cards)),
}


@pytest.mark.parametrize("pile", PILES)
def test_a_pile_may_be(audit, pile):
    assert_tells_apart(audit, lambda states: printed(states, PILES[pile]))


@pytest.mark.parametrize(
    ("entry", "card"),
    [(list, str), (lambda held: [card[1] for card in held], str), (len, lambda card: card[0])],
    ids=["cards", "suits", "a count"],
)
def test_a_hand_may_be_a_map_from_each_rank_to(audit, entry, card):
    def by_rank(hand):
        return {rank: entry([each for each in hand if each[0] == rank]) for rank, _ in hand}

    def more(state):
        return {"players": [{"cards": by_rank(hand)} for hand in state["hands"]]}

    assert_tells_apart(audit, lambda states: printed(states, lambda p: [*map(card, p)], more))


def test_a_slot_that_is_undefined_is_a_warning(audit):
    states = game_of()
    states[FAULTY - 1]["hands"][0].append("undefined")
    assert audit(printed(states))["outcome"] == WARNED


@pytest.mark.parametrize(
    ("pack", "clean"),
    [(PACK[:32], CLEAN), (PACK * 2, CLEAN), ([*PACK, "Joker", "Joker"], CLEAN), (PACK[4:], WARNED)],
    ids=["short", "doubled", "with jokers", "of twelve ranks"],
)
def test_the_pack_may_be(audit, pack, clean):
    assert_tells_apart(audit, printed, states=game_of(pack), clean=clean)


def test_a_first_state_that_is_no_whole_pack_is_a_fault(audit):
    assert audit(printed(round_of(PACK[1:])))["faults"] == [(1, "cards.conserved")]


def test_the_pack_may_change_only_with_the_number_of_players(audit):
    first = round_of(PACK[:40], players=4)
    assert audit(printed(first + round_of(PACK[:36], players=3)))["outcome"] == CLEAN
    assert audit(printed(first + round_of(PACK[:36], players=4)))["outcome"] == FAILED


COPIES = {
    "a lone card": lambda state: {"lastCard": state["hands"][0][-1]},
    "a list of all cards": lambda state: {"allCards": PACK},
    "the current player": lambda state: {"current": {"cards": state["hands"][0]}},
}


@pytest.mark.parametrize("copy", COPIES)
def test_a_copy_is_no_pile(audit, copy):
    assert_tells_apart(audit, lambda states: printed(states, more=COPIES[copy]))


def test_a_history_is_no_pile(audit):
    def write(states):
        history, records = [], printed(states)
        for record, state in zip(records, states, strict=True):
            history = history + [hand[4] for hand in state["hands"] if len(hand) > 4][:1]
            record["history"] = history
        return records

    assert_tells_apart(audit, write, states=round_of())


@pytest.mark.parametrize("key", ["glow", "ui.glow"])
def test_a_copy_may_be_named(audit, key):
    def more(state):
        return {"ui": {"glow": state["deck"][:2]}}

    assert_tells_apart(audit, lambda states: printed(states, more=more), "--ignore", key)


def holding(states):
    """The same game, with the card that is going round apart from the hands."""
    return [
        state
        | {"hands": [hand[:4] for hand in state["hands"]]}
        | {"held": next((hand[4] for hand in state["hands"] if len(hand) > 4), None)}
        for state in states
    ]


def test_a_lone_card_that_is_nowhere_else_is_counted(audit):
    def write(states):
        return printed(states, more=lambda state: {"passing": state["held"]})

    assert_tells_apart(audit, write, "--all-piles", states=holding(game_of()))


def test_a_passed_card_may_be_out_of_sight_unless_all_piles_are_shown(audit):
    assert_tells_apart(audit, printed, states=holding(game_of()))
    assert audit(printed(holding(game_of())), "--all-piles")["outcome"] == FAILED


def test_a_deal_may_take_several_states(audit):
    dealt = round_of(stride=19)
    empty = {"hands": [[], [], []], "deck": [], "trash": []}
    between = [empty, empty | {"deck": PACK[:26]}, empty | {"deck": PACK}]
    assert_tells_apart(audit, printed, states=round_of() + between + dealt)


@pytest.mark.parametrize(
    "out", [{"cards": []}, {"cards": round_of()[-1]["hands"][2], "eliminated": True}]
)
def test_players_who_are_out_may_be_listed(audit, out):
    def write(states):
        records = printed(states)
        for record in records:
            players = [dict.fromkeys(out, False) | player for player in record["players"]]
            record["players"] = [*players, out][:3]
        return records

    assert_tells_apart(audit, write, states=round_of() + round_of(players=2, stride=19))


def test_dealt_cards_may_stay_in_the_array(audit):
    def with_an_index(state):
        return {"deck": whole, "top": 52 - len(state["deck"])}

    def with_flags(state):
        return {"deck": [{"card": card, "dealt": card not in state["deck"]} for card in whole]}

    whole = [PACK[n * 11 % 52] for n in range(52)]
    for more in with_an_index, with_flags:
        assert_tells_apart(audit, lambda s, more=more: printed(s, more=more), states=round_of())


def test_a_pile_may_be_a_count(audit):
    def write(states):
        return [
            {"hands": state["hands"], "deckSize": len(state["deck"]), "trash": state["trash"]}
            for state in states
        ]

    assert_tells_apart(audit, write)
    states = game_of()
    states[FAULTY - 1]["deck"].pop()
    assert audit(write(states))["faults"] == [(FAULTY, "cards.conserved")]


def test_the_hands_alone_show_doubles(audit):
    def write(states):
        return [{"hands": state["hands"]} for state in states]

    assert_tells_apart(audit, write, clean=WARNED)


def test_a_log_without_hands_is_a_warning(audit):
    records = [{"deck": state["deck"], "trash": state["trash"]} for state in game_of()]
    assert audit(records)["outcome"] == WARNED


def test_discards_that_are_thrown_away_are_lost(audit):
    records = [{"hands": state["hands"], "deck": state["deck"]} for state in game_of()]
    assert audit(records)["faults"][0] == (5, "cards.conserved")


def test_tables_may_take_turns_or_share_a_record(audit):
    def in_turns(states):
        pairs = zip(printed(states), printed(round_of(stride=19)), strict=True)
        return [record | {"table": n} for pair in pairs for n, record in enumerate(pair)]

    def together(states):
        pairs = zip(printed(states), printed(round_of(stride=19)), strict=True)
        return [{"rooms": {"a": one, "b": other}} for one, other in pairs]

    assert audit(in_turns(round_of()), "--game-key", "table")["outcome"] == CLEAN
    report = audit(in_turns(doubled(round_of())), "--game-key", "table")
    assert report["faults"] == [(2 * FAULTY - 1, "cards.conserved")]
    assert_tells_apart(audit, together, states=round_of())


def test_an_event_among_the_states_is_skipped(audit):
    report = audit([*printed(round_of()), {"event": "pass", "card": "7H"}])
    assert (report["status"], report["checked"][0]["counts"]["states"]) == (0, 33)


NAMES = ["Ann", "Bo", "Cy"]
SPOONS = {
    "in the game": lambda count, taken: {"spoons": count},
    "on the table": lambda count, taken: {"spoonsLeft": count - taken},
    "a list": lambda count, taken: {"spoons": ["spoon"] * (count - taken)},
    "a row": lambda count, taken: {"spoons": "🥄" * (count - taken)},
    "slots": lambda count, taken: {"spoons": [0] * taken + [1] * (count - taken)},
    "with their holders": lambda count, taken: {
        "spoons": count - taken,
        "spoonHolders": NAMES[:taken],
    },
    "with a number taken": lambda count, taken: {"spoons": count - taken, "spoonsTaken": taken},
    "with slots for holders": lambda count, taken: {
        "spoons": count - taken,
        "spoonHolders": NAMES[:taken] + [None] * (count - taken),
    },
}


@pytest.mark.parametrize("style", SPOONS)
def test_spoons_may_be_counted(audit, style):
    def log(second_count):
        records = []
        for players, count in (3, 2), (2, second_count):
            states = printed(round_of(players=players, stride=7 + 4 * players))
            records += [state | SPOONS[style](count, 0) for state in states]
            records += [states[-1] | SPOONS[style](count, taken) for taken in range(1, players)]
        return records

    assert audit(log(1))["outcome"] == CLEAN
    assert {rule for _, rule in audit(log(2))["faults"]} == {"spoons.count"}


def python_objects(record):
    players = ", ".join(f"Player(cards={player['cards']})" for player in record["players"])
    return f"Game(players=[{players}], deck={record['deck']}, trash={record['trash']})"


OWN_WRITERS = {
    "a bare list": lambda r: json.dumps(
        [*(p["cards"] for p in r["players"]), r["deck"], r["trash"]]
    ),
    "a dataclass": python_objects,
    "sets": lambda r: repr(r | {"players": [{"cards": {*p["cards"]}} for p in r["players"]]}),
    "unquoted keys": lambda r: (
        f"{{ players: {r['players']}, deck: {r['deck']}, trash: {r['trash']} }}"
    ),
    "a logger's message": lambda r: json.dumps({"level": "info", "msg": json.dumps(r)}),
}


@pytest.mark.parametrize("writer", OWN_WRITERS)
def test_a_state_may_be_printed_as(audit, writer):
    assert_tells_apart(audit, lambda states: lines_of(printed(states), OWN_WRITERS[writer]))


SEATS = [{"hand": ["7h", "2c", "3c", "4c"]}, {"hand": ["8♥", "5c", "6c", "8c"]}]


def test_a_strict_audit_needs_only_the_seats(audit):
    assert audit([{"seats": SEATS}])["status"] == 0
    twice = [SEATS[0], {"hand": ["7♥", "5c", "6c", "8c"]}]
    assert audit([{"seats": twice}])["faults"] == [(1, "cards.conserved")]
    assert audit([{"seats": SEATS, "spoons": 2}])["faults"] == [(1, "spoons.count")]
    assert audit([{"seats": SEATS}], "--all-piles")["faults"] == [(1, "cards.conserved")]


def test_a_strict_audit_takes_the_rules_from_flags(audit):
    state = {"seats": [seat | {"letters": 2} for seat in SEATS]}
    assert audit([state], "--players", 2, "--word", "PIG")["status"] == 0
    assert audit([state], "--players", 2, "--word", "NO")["status"] == FAILED
    assert audit([state | {"rules": {"players": 2, "word": "NO"}}])["status"] == FAILED


def test_the_wire_s_keys_may_have_conventions_of_their_own(audit):
    def write(states):
        return [
            {
                "seats": [{"hand": hand} for hand in s["hands"]],
                "stock": s["deck"],
                "discard": s["trash"],
            }
            for s in states
        ]

    assert audit(write(game_of()))["faults"][0] == (2, "cards.hand")
    assert_tells_apart(audit, write, "--any-shape")


def test_a_seat_may_look_at_several_cards(audit):
    seats = [SEATS[0] | {"drawn": ["9c", "9d"]}, SEATS[1]]
    assert "cards.conserved" not in dict(audit([{"seats": seats}])["faults"]).values()
    seats = [SEATS[0] | {"drawn": ["9c", "5c"]}, SEATS[1]]
    assert (1, "cards.conserved") in audit([{"seats": seats}])["faults"]


def trace():
    """Two whole games. The first is on lines 1 to 11, and the second resumes on line 12."""
    text = Path(__file__).with_name("format_2.jsonl").read_text("utf-8")
    return [json.loads(line) for line in text.splitlines()]


def respelt(records):
    text = lines_of(records)
    for card in PACK:
        text = text.replace(
            f'"{card}"', f'"{card[0].replace("T", "10")}{"♣d♥s"[SUITS.index(card[1])]}"'
        )
    return text


FILES = {
    "a byte-order mark": lambda r: lines_of(r).encode("utf-8-sig"),
    "UTF-16": lambda r: lines_of(r).encode("utf-16"),
    "UTF-16 with no mark": lambda r: lines_of(r).encode("utf-16-le"),
    "CRLF": lambda r: lines_of(r).replace("\n", "\r\n"),
    "CR": lambda r: lines_of(r).replace("\n", "\r"),
    "blank lines and spaces": lambda r: lines_of(r).replace("\n", " \n\n  "),
    "gzip": lambda r: gzip.compress(lines_of(r).encode()),
    "pretty-printed records": lambda r: lines_of(r, lambda each: json.dumps(each, indent=2)),
    "one array": json.dumps,
    "one pretty-printed array": lambda r: json.dumps(r, indent=1),
    "text on each line": lambda r: lines_of(r, lambda e: f"[12:00:01] > {json.dumps(e)} (ok)"),
    "Python's dicts": lambda r: lines_of(r, repr),
    "extra keys": lambda r: [record | {"at": 1.5, "by": "server"} for record in r],
    "other spellings": respelt,
}


@pytest.mark.parametrize("form", FILES)
def test_a_file_reads_like_a_clean_one_with(audit, replay, form):
    for check, records in (replay, trace()), (audit, trace()), (audit, printed(round_of())):
        clean, report = check(records), check(FILES[form](records))
        assert report["outcome"] == clean["outcome"] == CLEAN
        assert report["checked"][0]["counts"] == clean["checked"][0]["counts"]


def test_a_word_may_be_decomposed(replay):
    deal, grab = {"type": "deal", "deck": PACK[::2] + PACK[1::2]}, {"type": "grab", "player": 0}
    events = [
        {"type": "false_grab", "player": 0},
        {"type": "letter_given", "player": 0, "letter": "É"},
    ]
    header = {"format": 1, "rules": {"players": 2, "word": unicodedata.normalize("NFD", "ÉA")}}
    assert (
        replay([header, {"action": deal}, {"action": grab, "events": events}])["outcome"] == CLEAN
    )


@pytest.mark.parametrize("line", ["Server started", '{"level": "info", "port": 80}'])
def test_other_lines_are_skipped_with_a_warning(replay, line):
    report = replay(line + "\n" + lines_of(trace()))
    assert (report["outcome"], report["checked"][0]["counts"]["lines_skipped"]) == (WARNED, 1)
    assert replay(line + "\n" + lines_of(trace()), "--strict")["status"] == FAILED


UNREADABLE = {
    "cut off at its end": lambda line: line[:-30],
    "cut off at its start": lambda line: line[30:],
    "a key given twice": lambda line: line.replace('"spoons": 1', '"spoons": 1, "spoons": 2'),
    "a newer format": lambda line: '{"format": 99, "rules": {"players": 2}}',
    "over 1 MB": lambda line: line[:-1] + ', "more": "' + "x" * 2**20 + '"}',
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_record_that_cannot_be_read_is_never_skipped(audit, replay, cause):
    lines = lines_of(trace()).splitlines()
    lines[5] = UNREADABLE[cause](lines[5])
    for check in audit, replay:
        report = check("\n".join(lines))
        assert (report["status"], len(report["errors"])) == (2, 1)


def test_a_fault_before_a_broken_record_is_still_reported(replay):
    records = trace()
    records[2]["error"] = "nothing_drawn"
    report = replay(lines_of(records)[:-30])
    assert (report["status"], report["faults"]) == (2, [(3, "grab.too_early")])


def test_an_unknown_field_of_the_rules_and_a_lone_header_are_errors(replay):
    records = trace()
    assert replay([{"format": 1, "rules": {"players": 2}}])["status"] == 2
    records[0]["rules"]["jokers"] = True
    assert replay(records)["status"] == 2


def test_an_unread_key_that_holds_a_state_is_a_warning(replay):
    records = trace()
    records[5]["snapshot"] = records[5].pop("state")
    assert replay(records)["outcome"] == WARNED


def test_a_game_needs_a_winner_only_if_that_is_asked(replay):
    assert replay(trace()[:9])["outcome"] == CLEAN
    (fault,) = replay(trace()[:9], "--require-finished")["faults"]
    assert fault[1] == "game.finished"


def test_tables_are_told_apart_by_a_key(replay):
    records = [record | {"at": {"table": table}} for record in trace() for table in "ab"]
    report = replay(records, "--game-key", "at.table")
    assert (report["status"], report["checked"][0]["counts"]["games"]) == (0, 4)
    assert replay(records)["status"] == FAILED


def test_the_events_of_a_header_are_not_compared(replay):
    records = trace()
    records[0]["events"] = [{"type": "game_won", "player": 1}]
    assert replay(records)["status"] == 0


def test_a_late_move_must_be_refused(replay):
    records = trace()
    records[5]["round"] = 1
    assert replay(records[:6])["faults"] == [(6, "play.late")]


def test_any_refusal_passes_as_late_after_a_resume_without_a_round(replay):
    header = trace()[11]
    late = {"action": {"type": "pass", "player": 2, "card": "KS"}, "round": 4, "error": "late"}
    assert replay([header, late])["status"] == FAILED
    del header["round"]
    assert replay([header, late])["status"] == 0


def told(message):
    """The first game, with one more message to player 1, who holds AS, 6S, 5S and 4D."""
    records = trace()[:11]
    return [*records[:2], {"to": 1, "sent": message}, *records[2:]]


def test_a_message_may_name_only_the_reader_s_cards(replay):
    assert replay(told({"hand": ["AS", "6S", "5S", "4D"], "room": "KH"}))["status"] == 0
    assert replay(told({"winner": "JH", "name": "KH"}))["status"] == 0
    for leak in {"next": ["KH", "JH", "TH", "AH"]}, {"dealer": "KH"}:
        assert replay(told(leak))["faults"] == [(3, "view.secrets")]


@pytest.mark.parametrize("ace", [0, 1])
def test_a_message_may_give_ranks_as_numbers(replay, ace):
    def cards(names):
        return [
            {"rank": RANKS.index(rank) + ace, "suit": SUIT_WORDS[SUITS.index(suit)]}
            for rank, suit in names.split()
        ]

    assert replay(told({"hand": cards("AS 6S 5S 4D")}))["status"] == 0
    leak = {"hand": cards("AS 6S 5S 4D"), "next": cards("KH JH TH AH")}
    assert replay(told(leak))["faults"] == [(3, "view.secrets")]


def test_after_a_resume_a_whole_hand_further_round_the_table_is_a_leak(replay):
    header, *rest = trace()[11:]
    further = header["resume"]["seats"][1]["hand"]
    assert replay([header, {"to": 2, "sent": {"passed": further[0]}}, *rest])["status"] == 0
    assert replay([header, {"to": 2, "sent": {"next": further}}, *rest])["status"] == FAILED
