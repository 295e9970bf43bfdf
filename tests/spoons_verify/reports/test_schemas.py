"""The schemas, as Python's jsonschema and JavaScript's Ajv read them."""

import json
import shutil
import subprocess

import pytest
from jsonschema import Draft202012Validator

from spoons import DECK
from spoons.refusals import GROUNDS
from spoons_verify.protocol.rulebook import SPEC
from tests.support.commands import ROOT, require

SEAT = {"player": 0, "letters": 0, "hand": [], "drawn": None, "waiting": [], "spoon": False}
STATE = {"phase": "deal", "spoons": 1, "out": [], "seats": [SEAT], "stock": [], "discard": []}
GRAB = {"type": "grab", "player": 0}
HOUSE_RULES = {"players": 2, "early_grab": "refused", "discards": "stock"}

VALID = [
    ("state", STATE),
    ("request", {"id": 1, "op": "new", "rules": HOUSE_RULES}),
    ("request", {"id": 1, "op": "act", "action": {"type": "deal", "deck": [*DECK]}}),
    ("request", {"id": 1, "op": "act", "action": {"type": "reshuffle"}}),
    ("request", {"id": 1, "op": "act", "action": {"type": "leave", "player": 1}}),
    ("request", {"id": 1, "op": "view", "player": 1}),
    ("reply", {"id": 1, "protocol": 1, "features": ["view", "later"], "avoid": ["queues"]}),
    ("reply", {"id": 1, "protocol": 1, "supports": {"reshuffle": ["when_no_four"]}}),
    ("reply", {"id": 1, "state": STATE, "error": None, "took_ms": 3}),
    ("reply", {"id": 1, "state": STATE, "error": "You cannot do that."}),
    ("reply", {"id": None, "error": "bad_request", "message": "no op"}),
    ("reply", {"id": 1, "moves": []}),
    ("reply", {"id": 1, "view": None}),
    ("trace", {"format": 1, "rules": {"players": 2}, "resume": "means nothing"}),
    ("trace", {"format": 2, "rules": HOUSE_RULES, "resume": STATE, "round": 3}),
    ("trace", {"action": GRAB, "error": "too_early"}),
    ("trace", {"action": GRAB, "error": "too late!", "round": 1}),
    ("trace", {"action": {"type": "deal"}, "state": STATE}),
    ("trace", {"to": 1, "sent": ["anything"]}),
]
INVALID = [
    ("state", STATE | {"stock": ["1S"]}),
    ("request", {"id": 1, "op": "new", "rules": {"players": 2, "discards": "floor"}}),
    ("request", {"id": 1, "op": "act", "action": {"type": "deal", "deck": ["ZZ"]}}),
    ("reply", {"id": 1}),
    ("reply", {"id": 1, "protocol": "one"}),
    ("reply", {"id": 1, "protocol": 1, "avoid": ["mondays"]}),
    ("reply", {"id": 1, "state": None}),
    ("reply", {"id": 1, "error": ""}),
    ("reply", {"id": 1, "error": "game_over", "state": {"phase": "over"}}),
    ("reply", {"id": 1, "moves": [{"type": "leave", "player": 0}]}),
    ("trace", {"format": 1, "rules": HOUSE_RULES}),
    ("trace", {"format": 2, "rules": {"players": 2}, "resume": {"phase": "play"}}),
    ("trace", {"action": GRAB, "error": "too late!"}),
    ("trace", {"to": 1}),
]

WITH_AJV = """
const Ajv = require("ajv/dist/2020");
const { schemas, cases } = JSON.parse(require("fs").readFileSync(0));
const valid = Object.fromEntries(
  Object.entries(schemas).map(([name, schema]) => [name, new Ajv().compile(schema)]));
console.log(JSON.stringify(cases.map(([name, value]) => valid[name](value))));
"""


def schemas():
    return {path.stem: json.loads(path.read_bytes()) for path in SPEC.glob("schema/*.json")}


@pytest.mark.parametrize(("name", "value"), VALID + INVALID)
def test_a_schema_accepts_just_what_the_protocol_allows(name, value):
    assert Draft202012Validator(schemas()[name]).is_valid(value) == ((name, value) in VALID)


@pytest.mark.parametrize("name", ["reply", "trace"])
def test_every_refusal_code_is_listed(name):
    assert {*schemas()[name]["$defs"]["Refusal"]["enum"]} == {*GROUNDS, "bad_rules"}


@pytest.mark.parametrize("version", [1, 2])
def test_the_frozen_traces_fit_the_schema(version):
    validator = Draft202012Validator(schemas()["trace"])
    for line in (ROOT / f"tests/compatibility/format_{version}.jsonl").read_bytes().splitlines():
        validator.validate(json.loads(line))


@pytest.mark.slow
def test_ajv_compiles_the_schemas_with_its_default_options_and_agrees(tmp_path):
    require(shutil.which("node") and shutil.which("npm"), "Node.js and npm are not installed")
    install = ["npm", "install", "--no-audit", "--no-fund", "--prefix", ".", "ajv@8.17.1"]
    subprocess.run(install, cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)
    given = json.dumps({"schemas": schemas(), "cases": VALID + INVALID})
    result = subprocess.run(
        ["node", "-e", WITH_AJV], cwd=tmp_path, input=given, capture_output=True, text=True
    )
    assert result.stderr == "", "Ajv's strict mode complains here"
    assert json.loads(result.stdout) == [True] * len(VALID) + [False] * len(INVALID)
