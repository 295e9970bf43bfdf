"""`spec/` agrees with the code, and each of its rules is checked."""

import ast
import json
import re
from typing import get_args

import pytest
from jsonschema import Draft202012Validator

import spoons
from spoons.refusals import GROUNDS, Refusal
from spoons_verify.claims import values
from spoons_verify.claims.grounds import grounds
from spoons_verify.conformance.reference import ReferencePort
from spoons_verify.play.plan import vectors
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import message_for
from spoons_verify.protocol.rulebook import SPEC, rulebook
from tests import evidence
from tests.spec_files import generated_files
from tests.support.commands import ROOT
from tests.support.logs import right_steps

RULES = (SPEC / "rules.md").read_text("utf-8")
PROTOCOL = (SPEC / "protocol.md").read_text("utf-8")
GAME_RULES = {name for name, rule in rulebook().items() if rule.kind != "protocol"}
ID = r"[a-z]+\.[a-z_]+"


def cited_in(text):
    return {
        name
        for group in re.findall(rf"(?<![\w\]])\[({ID}(?:,\s+{ID})*)\](?!\()", text)
        for name in re.findall(ID, group)
    }


def prose_of(path):
    """A source file's strings and comments."""
    source = path.read_text("utf-8")
    strings = [n.value for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Constant)]
    return "\n".join([*map(str, strings), *re.findall("# .*", source)])


def test_each_rule_is_traditional_or_a_ruling_with_a_reason():
    assert len(re.findall(r"^- `\w+\.", RULES + PROTOCOL, re.M)) == len(rulebook())
    for rule in map(rulebook().get, GAME_RULES):
        assert (rule.kind, "*Reason:*" in rule.text) in {("traditional", False), ("ruling", True)}


def test_the_engine_cites_every_rule_of_the_game_and_no_other():
    cited = {rule for path in (ROOT / "engine").rglob("*.py") for rule in cited_in(prose_of(path))}
    assert cited | {rule for rule, _ in GROUNDS.values()} == GAME_RULES


def test_no_tool_or_page_names_an_unknown_rule():
    families = "|".join({name.partition(".")[0] for name in rulebook()} - {"spoons"})
    named = cited_in(RULES + PROTOCOL)
    for path in (ROOT / "proofs").rglob("*.py"):
        named |= cited_in(prose_of(path))
        named |= set(re.findall(rf"^(?:{families})\.[a-z_]+$", prose_of(path), re.M))
    for path in (ROOT / "docs/examples/typescript/src").iterdir():
        named |= cited_in("\n".join(re.findall(r"(?://|\*) .*", path.read_text("utf-8"))))
    assert named - {"rules.md", "protocol.md", "table.js"} == set(rulebook())


def test_each_rule_has_a_theorem_an_example_and_a_vector():
    assert set(evidence.theorems_by_rule()) == GAME_RULES
    assert set(evidence.examples_by_rule()) == set(rulebook())
    assert set(evidence.vectors_by_rule()) == GAME_RULES - {"view.secrets"} | {"protocol.games"}


def test_the_generated_files_are_fresh():
    files = SPEC.glob("*/**/*.json*")
    on_disk = {path.relative_to(SPEC).as_posix(): path.read_bytes() for path in files}
    fresh = dict(generated_files())
    assert [n for n in on_disk | fresh if on_disk.get(n) != fresh.get(n)] == [], "run `make spec`"
    assert evidence.current_page() == evidence.PAGE.read_text("utf-8"), "run `make spec`"
    assert sum(map(len, on_disk.values())) < 3_050_000, "ports commit these files"


def refusals_that_apply(exchange):
    if exchange.error == "bad_rules":
        return []
    return [code for code, applies in grounds(exchange.before, exchange.request) if applies]


def test_the_vectors_have_every_event_refusal_and_precedence():
    exchanges = list(vectors())
    assert {type(event) for each in exchanges for event in each.events or ()} == {
        *get_args(spoons.Event)
    }
    assert {each.error for each in exchanges} == {None, "bad_rules", *get_args(Refusal)}
    contests = {
        (each.error, loser)
        for each in exchanges
        if each.error
        for loser in refusals_that_apply(each)[1:]
    }
    idle = ["unknown_player", "player_out", "stock_empty", "nothing_waiting", "nothing_drawn"]
    idle += ["card_not_held", "discard_empty", "bad_order"]
    beats = {
        "game_over": [*set(idle) - {"nothing_waiting"}, "bad_deck"],
        "not_dealt": idle,
        "round_in_progress": ["bad_deck"],
        "already_looking": ["stock_empty", "nothing_waiting"],
        "nothing_drawn": ["card_not_held"],
        "stock_not_empty": ["discard_empty", "bad_order"],
        "discard_empty": ["bad_order"],
        "four_in_hand": ["bad_order"],
    }
    assert contests == {(winner, loser) for winner, losers in beats.items() for loser in losers}


def schema(name):
    document = json.loads((SPEC / f"schema/{name}.json").read_bytes())
    Draft202012Validator.check_schema(document)
    return Draft202012Validator(document)


@pytest.mark.slow
def test_the_vectors_replay_and_validate():
    lines, requests, states = schema("trace"), schema("request"), schema("state")
    texts, asked = set(), set()
    for path in SPEC.glob("vectors/**/*.jsonl"):
        for step, text in zip(right_steps(str(path)), path.read_bytes().splitlines(), strict=True):
            texts.add(text)
            asked.add(step.request)
        states.validate(codec.as_json(wire.table_of(step.after)))
    for text in texts:
        lines.validate(json.loads(text))
    for request in asked:
        requests.validate(codec.as_json(message_for(request, 1)))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("request", {"id": 1, "op": "act", "action": {"type": "pass", "player": 0, "card": "ZZ"}}),
        ("request", {"id": 1, "op": "new", "rules": {"players": 2, "jokers": 1}}),
        ("reply", {"id": 1, "state": {"phase": "play"}}),
        ("trace", {"format": 3, "rules": {"players": 2}}),
    ],
)
def test_the_schemas_reject_what_they_should(name, value):
    assert not schema(name).is_valid(value)


def test_the_transcript_is_a_real_conversation_from_hello_to_the_win():
    port, turns = ReferencePort(), re.findall(r"^→ (.*)\n← (.*)$", PROTOCOL, re.M)
    for request, reply in turns:
        given, told = codec.as_json(port.reply(request.encode())), json.loads(reply)
        if "features" in told:  # The transcript's port offers no additions.
            assert {*told["features"]} <= {*given["features"]}
            given = {key: given[key] for key in told} | {"features": told["features"]}
        assert given == told
        schema("request").validate(json.loads(request))
        schema("reply").validate(json.loads(reply))
    assert '"hello"' in turns[0][0]
    assert '"game_won"' in turns[-1][1]


def test_the_claims_own_the_options_that_the_rules_give():
    rows = re.findall(r'^\| `(\w+)` \| `"(\w+)"` or `"(\w+)"` \| `"(\w+)"` \|$', RULES, re.M)
    assert {name: (first, second) for name, first, second, _ in rows} == values.OPTIONS
    assert all(default == first for _, first, _, default in rows)


def test_the_worked_round_goes_as_written():
    top = re.search(r"^    (7C .*) …$", RULES, re.M)[1].split()
    deck = top + [card for card in spoons.DECK if card not in top]
    state = spoons.step(spoons.new_game(spoons.Rules(3)), spoons.Deal(deck)).state
    worked = RULES.partition("## A worked round")[2]
    for kind, player, card, result in re.findall(
        r"^\| `(\w+)\{(\d),?(\w*)\}` \| (.*?) \|", worked, re.M
    ):
        action = getattr(spoons, kind.title())(int(player), *card.split())
        try:
            step = spoons.step(state, action)
        except spoons.IllegalAction as error:
            told = [error.code]
        else:
            state, events = step.state, [list(e.values()) for e in codec.as_json(step.events)]
            told = [f"{name}{{{','.join(map(str, fields))}}}" for name, *fields in events]
        assert told == result.replace("`", "").split()
    assert [(seat.player, seat.letters) for seat in state.seats] == [(1, 0), (2, 1), (0, 0)]
