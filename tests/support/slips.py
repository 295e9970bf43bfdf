"""Edits to a copy of the engine that a prover could overlook or choke on, and ways to try them."""

import gc
import os
import pickle
import shutil
import signal
import traceback
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import spoons
from tests.mutants.checkers import using

MOST_SECONDS = 120


def edited(folder, *edits):
    """Copy the engine into the folder. An edit is a module, a text in it, and what replaces that.

    With no text to replace, the module is a new one beside the engine.
    """
    package = folder / "spoons"
    shutil.copytree(Path(spoons.__file__).parent, package, ignore=shutil.ignore_patterns("*.pyc"))
    for module, old, new in edits:
        source = (package if old else folder) / f"{module}.py"
        text = source.read_text(encoding="utf-8") if old else ""
        assert text.count(old) == 1, f"{old!r} is not in {module} just once"
        source.write_text(text.replace(old, new), encoding="utf-8")
    return folder


def on_engine(folder, function, *arguments):
    """What the function gives in a fork, where all that it imports stands on that engine."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            gc.disable()  # A collection would copy every page of the parent.
            signal.alarm(MOST_SECONDS)
            try:
                with using(str(folder)):
                    outcome = function(*arguments), None
            except BaseException:
                outcome = None, traceback.format_exc()
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(outcome, pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        sent = pipe.read()
    os.waitpid(child, 0)
    result, crash = pickle.loads(sent) if sent else (None, "it never came back")
    assert not crash, crash
    return result


def cases_named(*texts):
    """The cases whose names contain such a text, for two seats unless it gives their number."""
    return [
        case
        for case in import_module("spoons_verify.smt.cases").cases(12)
        if any(text in case.name and (case.seats <= 2 or text[:1].isdigit()) for text in texts)
    ]


def status_of(name, cases):
    """How one theorem stands in those cases."""
    claims, smt = import_module("spoons_verify.claims"), import_module("spoons_verify.smt")
    import_module("spoons_verify.smt.settling")
    needed = [each for each in claims.THEOREMS.values() if each.invariant or each.name == name]
    setting = smt.setting.Setting(needed)
    checker = smt.checking.Checker(setting, task := smt.obligations.Task((name,)))
    verdict = smt.verdicts.Verdict(claims.THEOREMS[name])
    smt.settling.settle({name: verdict}, map(checker.check, cases_named(cases)), setting, task)
    return verdict.status


def report_on(*cases, games=False, smtlib=None):
    """The report and the text of a proof that is cut down to those cases.

    Guards that only other cases meet stay unmet, so look at `causes` rather than at `proved`.
    """
    from rich.console import Console

    prover = import_module("spoons_verify.smt.prover")
    prover.cases = lambda most: cases_named(*cases)
    prover.outcomes_possible = lambda seats: set()
    if not games:
        prover.steered_games = prover.games_towards = lambda _: []
    proof = prover.prove(2, jobs=1, smtlib=smtlib, hash_seeds=())
    with (console := Console(width=200)).capture() as text:
        import_module("spoons_verify.cli.proof_text").print_proof(console, proof, [], 0, None)
    report = import_module("spoons_verify.smt.report").as_report(proof, [])
    return Told(report["proved"], {each["name"]: each for each in report["theorems"]}, text.get())


class Told(NamedTuple):
    proved: bool
    theorems: dict
    text: str

    @property
    def statuses(self):
        return {each["status"] for each in self.theorems.values()}

    @property
    def causes(self):
        """The theorems that fall by themselves, and not with another or for want of a case."""
        excuses = "rests on", "no input meets the guard"
        return {
            name: each
            for name, each in self.theorems.items()
            if each["status"] != "proved" and not each.get("reason", "").startswith(excuses)
        }


class Slip(NamedTuple):
    """`cases` is part of the name of the cases that run the edited code."""

    theorem: str
    cases: str
    edits: tuple


def slip(theorem, cases, *edits):
    return Slip(theorem, cases, edits)


def before(module, anchor, added):
    return module, anchor, added + anchor


_SET = "from msgspec.structs import force_setattr\n"
_CACHE = "from functools import cache\n"
_STRUCT = "from msgspec import Struct\n"
_REPLACE = "from msgspec.structs import replace\n"
_LAST_OPTION = '    reshuffle: ReshuffleOption = "when_empty"\n'
_VIEW_ALL = "    return tuple(view_event(event, player) for event in events)"
_LOOKING = "    if seat.drawn:\n"
_SPECS, _TYPES, _COVER = "values_are_the_specs", "exact_types", "paths_cover_all"
_DRAW, _PASS, _GRAB = (f"play-transition-{kind}" for kind in ("draw", "pass", "grab"))

# fmt: off
FALSE_PROOFS = {
    # Inputs left concrete.
    "a_new_flag_loses_a_card": slip("each_card_once", _DRAW,
        ("rules", _LAST_OPTION, _LAST_OPTION + "    burn: bool = False\n"),
        ("passing", "state.stock[1:]", "state.stock[2:] if state.rules.burn else state.stock[1:]")),
    "a_new_number_keeps_a_spoon": slip("one_spoon_too_few", "deal-transition-leave",
        ("rules", _LAST_OPTION, _LAST_OPTION + "    spare: int = 0\n"),
        ("scoring", "state.spoons - 1", "state.spoons - 1 + state.rules.spare")),
    "a_new_value_of_an_option_keeps_a_card": slip("each_card_once", _PASS,
        ("rules", '["pile", "stock"]', '["pile", "stock", "gone"]'),
        before("passing", '    if state.rules.discards == "stock":',
            '    if state.rules.discards == "gone":\n'
            "        return replace(state, seats=seats)\n")),
    # Shape.
    "a_list_for_a_hand": slip(_TYPES, _PASS,
        ("passing", "hand=hand, drawn=None", "hand=[*hand], drawn=None")),
    "empty_text_for_no_card": slip(_TYPES, "start",
        ("state", "drawn=None, waiting", 'drawn="", waiting')),
    "one_for_true": slip(_TYPES, f"03-{_GRAB}", ("grabbing", "spoon=True", "spoon=1")),
    "false_for_zero_in_an_event": slip(_TYPES, "deal-transition-leave",
        ("scoring", "SpoonRemoved(state.spoons)", "SpoonRemoved(state.spoons or False)")),
    "a_list_of_moves": slip(_TYPES, "deal-listing",
        ("machine", '"play":\n        return ()', '"play":\n        return []')),
    "a_card_for_a_truth_in_a_view": slip(_TYPES, "play-glance",
        ("views", "bool(seat.drawn)", "seat.drawn or False")),
    "an_event_that_can_be_changed": slip(_SPECS, "definitions",
        ("events", 'frozen=True, gc=False, tag="drew"', 'tag="drew"')),
    # Shared constants.
    "three_in_hand": slip(_SPECS, "definitions", ("cards", "HAND_SIZE = 4", "HAND_SIZE = 3")),
    "ten_spelled_as_zero": slip(_SPECS, "definitions", ("cards", "9TJ", "90J")),
    "a_shorter_longest_word": slip("new_game", "making-rules", ("rules", "1, 33", "1, 32")),
    "another_default": slip(_SPECS, "definitions", ("rules", 'Option = "left"', 'Option = "same"')),
    "another_name_on_the_wire": slip(_SPECS, "definitions", ("actions", '"leave"', '"quit"')),
    "another_rule_for_a_refusal": slip(_SPECS, "definitions",
        ("refusals", '("grab.too_early"', '("grab.false"')),
    # Errors that cancel.
    "swapped_fields": slip("pass_to_the_left", _PASS,
        ("events", "    player: int\n    to: int\n", "    to: int\n    player: int\n")),
    "an_event_that_alters_its_value": slip("reshuffle", "play-transition-reshuffle",
        before("events", _STRUCT, _SET),
        ("events", "    count: int\n", "    count: int\n\n    def __post_init__(self):\n"
            '        force_setattr(self, "count", min(self.count, 40))\n')),
    "a_seat_with_its_own_equality": slip(_SPECS, "definitions",
        ("state", "    spoon: bool\n", "    spoon: bool\n\n    def __eq__(self, other):\n"
            "        return self.player == other.player\n")),
    # Stand-ins that hide code.
    "a_cached_generator": slip(_COVER, "play-listing",
        before("machine", "def step(",
            "@cache\ndef _grabs(player):\n    yield _grab(player)\n\n\n"),
        ("machine", "append(_grab(player))", "extend(_grabs(player))")),
    "a_cached_list": slip(_COVER, "start",
        before("dealing", _REPLACE, _CACHE),
        before("dealing", "def new_game(", "@cache\ndef _all(n):\n    return [*range(n)]\n\n\n"),
        ("dealing", "in range(rules.players)", "in _all(rules.players)")),
    "a_long_deck_is_cut_short": slip("arguments_arrive", "cards-deal",
        ("arguments", "tuple(cards)", "tuple(cards)[:52]")),
    "a_list_is_kept_as_it_is": slip("arguments_arrive", "cards-reshuffle",
        ("arguments", "tuple(cards)", "cards")),
    "a_stranger_is_turned_away_early": slip("arguments_arrive", "making-leave",
        ("actions", "\n\nMove =", '        if self.player < 0:\n'
            '            raise ValueError("no such player")\n\n\nMove =')),
    "no_fewest_players": slip("new_game", "making-rules",
        ("rules", "allowed[0] <= count <=", "count <=")),
    # Secrecy.
    "the_last_grab_is_shown": slip("events_are_complete", _GRAB,
        before("views", _VIEW_ALL, "    if len(events) > 4:\n        return tuple(events)\n")),
    "a_long_history_is_shown": slip(_COVER, "sighting-drew",
        before("views", _VIEW_ALL, "    if len(events) > 99:\n        return tuple(events)\n")),
    "the_last_player_sees_draws": slip("no_leaks_in_events", "sighting-drew",
        ("views", "Drew) and event.player != player", "Drew) and event.player != player != 11")),
    # Code outside the scan.
    "a_helper_asks_for_a_type": slip("refusals", _DRAW,
        ("helper", "", "def is_count(value):\n    return type(value) is int and value > 1\n"),
        before("passing", _REPLACE, "from helper import is_count\n"),
        ("passing", _LOOKING, "    if seat.drawn or is_count(seat.letters):\n")),
    "a_helper_matches_a_sequence": slip(_COVER, _DRAW,
        ("helper", "", "def pair(pile):\n    match pile:\n        case [_, _]:\n"
            "            return True\n    return False\n"),
        before("passing", _REPLACE, "import helper\n"),
        ("passing", _LOOKING, "    if seat.drawn or helper.pair(seat.waiting):\n")),
    "a_helper_remembers": slip(_COVER, _DRAW,
        ("helper", "", "SEEN = []\n\n\ndef tired():\n    SEEN.append(1)\n"
            "    return len(SEEN) > 10**6\n"),
        before("passing", _REPLACE, "from helper import tired\n"),
        ("passing", _LOOKING, "    if seat.drawn or tired():\n")),
    "isinstance_under_another_name": slip(_COVER, _DRAW,
        before("passing", _REPLACE, "_is = isinstance\n"),
        ("passing", _LOOKING, "    if seat.drawn or _is(seat.letters, int):\n")),
    "getattr_finds_a_proxys_own_field": slip(_COVER, _DRAW,
        ("passing", _LOOKING, '    if seat.drawn or getattr(seat.waiting, "size", -1) < 0:\n')),
    "an_iterator_is_read_twice": slip("arguments_arrive", "making_of_cards-deal",
        ("arguments", "    pile = tuple(cards)\n", "    len([*cards])\n    pile = tuple(cards)\n")),
    "a_state_cannot_be_hashed": slip("values_are_the_specs", "definitions",
        ("state", "    rules: Rules\n", "    rules: Rules\n    __hash__ = None\n")),
    "a_closure_keeps_a_set": slip(_COVER, _DRAW,
        ("passing", "seat: Seat) -> Refusal", "seat: Seat, o=frozenset('ab')) -> Refusal")),
    "the_order_of_a_set_decides": slip(_COVER, _DRAW,
        ("passing", 'return "already_looking"',
            'grounds = {"already_looking"}\n        return grounds.pop()')),
    "a_constant_takes_the_order_of_a_set": slip(_COVER, _DRAW,
        ("cards", 'SUITS = "CDHS"', 'SUITS = "CDHS"\nFIRST, *_ = set(SUITS)')),
    "the_environment_sets_a_constant": slip(_COVER, _DRAW,
        ("settings", "", 'import os\n\nPAUSED = "SPOONS_PAUSED" in os.environ\n'),
        before("passing", _REPLACE, "from settings import PAUSED\n"),
        ("passing", _LOOKING, "    if seat.drawn or PAUSED:\n")),
    "a_function_on_the_side_sets_a_constant": slip(_COVER, _DRAW,
        before("passing", "def draw(",
            "_PAUSED = False\n\n\ndef pause():\n    global _PAUSED\n    _PAUSED = True\n\n\n"),
        ("passing", _LOOKING, "    if seat.drawn or _PAUSED:\n")),
    "a_check_only_when_debugging": slip(_COVER, _DRAW,
        ("passing", _LOOKING, "    if __debug__ and seat.drawn:\n")),
    "an_assert_does_the_work": slip(_COVER, _DRAW,
        ("machine", "moves.append(_grab(player))", "assert not moves.append(_grab(player))")),
    "an_error_whose_text_fails": slip("step_is_total", "making-rules",
        ("rules", "{count}", "{count:s}")),
    "a_pile_after_a_percent_sign": slip("step_is_total", "deal-transition-deal",
        ("dealing", '"bad_deck", deck, DECK', '"bad_deck", "%s" % deck, DECK')),
    "a_record_is_known_by_identity": slip(_COVER, "start",
        before("dealing", "def new_game(", "DUEL = Rules(2)\n\n\n"),
        ("dealing", '"deal", rules.players - 1', '"deal", rules.players - (rules is not DUEL)')),
    "any_stops_before_the_work_is_done": slip("each_card_once", "play-transition-leave",
        before("scoring", "def clear_table(", "def _clear(cell):\n    old = cell.pop()\n"
            "    cell.append(empty_handed(old.player, old.letters))\n    return old.drawn\n\n\n"),
        ("scoring", "tuple(empty_handed(seat.player, seat.letters) for seat in state.seats)",
            "[[seat] for seat in state.seats]\n    any(_clear(cell) for cell in seats)\n"
            "    seats = tuple(cell[0] for cell in seats)")),
    "a_method_of_a_dataclass_remembers": slip(_COVER, _DRAW,
        before("passing", _REPLACE, "from dataclasses import dataclass\n"),
        before("passing", "def draw(", "SEEN = []\n\n\n@dataclass\nclass Look:\n    card: str\n\n"
            "    def __post_init__(self):\n        SEEN.append(1)\n\n\n"),
        ("passing", "state.stock[0]", "Look(state.stock[0]).card")),
    "an_assert_has_a_helper_do_the_work": slip(_COVER, _DRAW,
        before("machine", "def step(", "def _add(to, move):\n    to.append(move)\n\n\n"),
        ("machine", "moves.append(_grab(player))", "assert not _add(moves, _grab(player))")),
    # Calls that only a stand-in would take.
    **{f"a_wrong_call_{name}": slip("step_is_total", "play-glance",
        ("views", "len(state.stock),", f"{call},")) for name, call in {
            "of_max": "max(len(state.stock), 0, default=0)",
            "of_len": "len(pile=state.stock)",
            "of_count": "len(state.stock) + 0 * state.stock.count(value='AS')",
        }.items()},
    # Caches that take one key for another.
    "a_key_has_its_own_equality": slip(_COVER, "play-listing",
        before("machine", _CACHE, _STRUCT),
        before("machine", "def step(", "class _Key(Struct, frozen=True):\n    player: int\n"
            "    card: str\n    __eq__ = lambda self, other: True\n    __hash__ = lambda _: 0\n\n\n"
            "@cache\ndef _move(key):\n    return Pass(key.player, key.card)\n\n\n"),
        ("machine", "_pass(player, card))", "_move(_Key(player, card)))")),
    "a_key_holds_a_truth": slip(_COVER, "play-glance",
        before("views", _STRUCT, _CACHE),
        before("views", "def view(", "@cache\ndef _first(pair):\n    return pair[0]\n\n\n"),
        ("views", "spoon=own.spoon", "spoon=_first((own.spoon,))")),
    "the_keys_of_a_dict_make_a_set": slip(_COVER, "deal-transition-leave",
        ("scoring", "events += (Eliminated(player), SpoonRemoved(state.spoons))",
            "news = {'out': Eliminated(player), 'spoon': SpoonRemoved(state.spoons)}\n"
            "    events += tuple(news[name] for name in news.keys() & news)")),
    "the_environment_decides": slip(_COVER, _DRAW,
        before("passing", _REPLACE, "import os\n"),
        ("passing", _LOOKING, '    if seat.drawn or os.getenv("SPOONS_PAUSED"):\n')),
}

_FOUR = "all(card[0] == hand[0][0] for card in hand)"

FOLLOWED = {
    "is_none": ("play-listing", ("passing", "if seat.drawn else ()",
        "if seat.drawn is not None else ()")),
    "counters": ("play-transition-reshuffle",
        before("cards", "from typing", "from collections import Counter\n"),
        ("cards", "sorted(one) == sorted(other)", "not Counter(other) != Counter(one)")),
    "a_stride": ("deal-transition-deal", ("dealing",
        "tuple(deck[lap * seated + turn] for lap in range(HAND_SIZE))",
        "deck[: HAND_SIZE * seated][turn::seated]")),
    "a_tuple_of_classes": ("sighting-drew", ("views", "(event, Drew)", "(event, (Drew,))")),
    "a_match_on_a_record": ("sighting-spoontaken", ("views",
        "    if isinstance(event, SpoonTaken) and event.player != player:\n",
        "    match event:\n      case SpoonTaken(taker) if taker != player:\n")),
    "in_a_range": (_DRAW, ("machine", "0 <= player < state.rules.players",
        "player >= 0 and player not in range(state.rules.players, 12) and player < 12")),
    "a_set_that_is_only_searched": (_DRAW,
        before("passing", "def draw(", '_PHASES = frozenset({"deal"} | {"over"})\n\n\n'),
        ("passing", _LOOKING, "    known = set(_PHASES)\n    known.add('lobby')\n"
            "    assert sorted(known) and all(len(each) > 1 for each in known)\n"
            "    if seat.drawn or state.phase in known:\n")),
    "a_variable_that_was_never_set": (_DRAW,
        before("passing", "def draw(", "def _make(fast):\n    if fast:\n        table = ()\n"
            "    return lambda pile: table if fast else pile[0]\n\n\n_top = _make(False)\n\n\n"),
        ("passing", "state.stock[0]", "_top(state.stock)")),
    "records_of_the_standard_library": (_DRAW,
        before("passing", _REPLACE,
            "from dataclasses import dataclass\nfrom typing import NamedTuple, NewType\n"),
        before("passing", "def draw(", 'Top = NewType("Top", str)\n\n\n@dataclass(frozen=True)\n'
            "class One:\n    card: str\n\n\nclass Two(NamedTuple):\n    card: str\n\n\n"),
        ("passing", "state.stock[0]", "Two(One(Top(state.stock[0])).card).card")),
    "a_slice_of_a_card": ("hand", ("cards", _FOUR, "all(c[:1] == hand[0][:1] for c in hand)")),
}
"""Harmless edits that are proved, each after the cases that run it."""

NOT_FOLLOWED = {
    "a_log": (_DRAW, '_LOG.info("drawing")',
        before("passing", _REPLACE, "import logging\n_LOG = logging.getLogger()\n"),
        before("passing", "    dealer = state.seats[DEALER]\n", '    _LOG.info("drawing")\n')),
    "a_set_of_ranks": ("hand", "{c[0] for c in hand}",
        ("cards", _FOUR, "len({c[0] for c in hand}) < 2")),
    "a_star": (_PASS, "(*state.discard, card)",
        ("passing", "state.discard + (card,)", "(*state.discard, card)")),
    "a_method_of_text": ("hand", "startswith",
        ("cards", _FOUR, "all(card.startswith(hand[0][0]) for card in hand)")),
}
"""Harmless edits that are not, each with a part of the line that must be shown."""
# fmt: on
