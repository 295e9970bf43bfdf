"""The schemas, as jsonschema, Ajv and the code generator quicktype read them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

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

ADDED_SINCE = re.compile("unasked|leftovers|arrange|rules_at_stake|release")
PACKAGES = ["ajv@8.17.1", "quicktype-core@26.0.0"]

WITH_AJV = """
const Ajv = require("ajv/dist/2020");
const { schemas, cases } = JSON.parse(require("fs").readFileSync(0));
const valid = Object.fromEntries(
  Object.entries(schemas).map(([name, schema]) => [name, new Ajv().compile(schema)]));
console.log(JSON.stringify(cases.map(([name, value]) => valid[name](value))));
"""

WITH_QUICKTYPE = """
const { quicktype, InputData, JSONSchemaInput } = require("quicktype-core");
async function code(name, schema, lang) {
  const [inputData, input] = [new InputData(), new JSONSchemaInput(undefined)];
  await input.addSource({ name, schema: JSON.stringify(schema) });
  inputData.addInput(input);
  const { lines } = await quicktype({ inputData, lang, rendererOptions: { "just-types": true } });
  return lines.join("\\n");
}
(async () => {
  const made = {};
  for (const [name, schema] of Object.entries(JSON.parse(require("fs").readFileSync(0))))
    made[name] = [await code(name, schema, "go"), await code(name, schema, "typescript")];
  console.log(JSON.stringify(made));
})();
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


def near(value):
    """The value, and each that differs from it in one part."""
    yield from (value, None, 2, "", "AC", [], {})
    if isinstance(value, list) and value:
        yield from ([changed] for changed in near(value[0]))
    if isinstance(value, dict):
        for key in value:
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: changed} for changed in near(value[key]))
        for key in ("deck", "order", "early_grab", "state", "error", "moves", "resume"):
            yield from ({key: added} | value for added in (None, [], "refused"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["request", "reply", "state", "trace"])
def test_a_schema_accepts_and_refuses_what_it_did_when_it_was_released(name):
    released = json.loads(Path(__file__).with_name("released_schemas.json").read_bytes())
    old, new = (Draft202012Validator(each[name]) for each in (released, schemas()))
    seeds = [value for of, value in VALID + INVALID if of == name]
    texts = {json.dumps(value) for seed in seeds for value in near(seed)}
    # What was added since is for the tests above.
    values = [json.loads(text) for text in texts if not ADDED_SINCE.search(text)]
    accepted = [old.is_valid(value) for value in values]
    assert [
        value for value, was in zip(values, accepted, strict=True) if new.is_valid(value) != was
    ] == []
    assert 20 < sum(accepted) < len(values) - 20


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    """Runs a script that reads JSON and writes JSON."""
    require(shutil.which("node") and shutil.which("npm"), "Node.js and npm are not installed")
    folder = tmp_path_factory.mktemp("node")
    install = ["npm", "install", "--no-audit", "--no-fund", "--prefix", ".", *PACKAGES]
    subprocess.run(install, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def run(script, given):
        command, text = ["node", "-e", script], json.dumps(given)
        result = subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True)
        assert result.stderr == ""  # Ajv's strict mode would complain here.
        return json.loads(result.stdout)

    return run


@pytest.mark.slow
@pytest.mark.xdist_group("node")
def test_ajv_compiles_the_schemas_with_its_default_options_and_agrees(node):
    accepted = node(WITH_AJV, {"schemas": schemas(), "cases": VALID + INVALID})
    assert accepted == [True] * len(VALID) + [False] * len(INVALID)


@pytest.mark.slow
@pytest.mark.xdist_group("node")
def test_quicktype_makes_named_go_and_typescript_types_of_each_schema(node):
    wanted = {
        "state": {"State", "Seat"},
        "request": {"Request", "Action", "Proposal"},
        "reply": {"Reply", "Table", "Seat", "Event", "Move", "Supports"},
        "trace": {"Trace", "Table", "Seat", "Event", "Move", "Action", "Proposal"},
    }
    made = node(WITH_QUICKTYPE, schemas())
    for name, types in wanted.items():
        go, typescript = made[name]
        assert types <= {*re.findall(r"type (\w+) struct", go)}
        assert types <= {*re.findall(r"interface (\w+)", typescript)}
        # Only these may hold any value.
        assert {*re.findall(r"(\w+)\??: +(?:unknown|any)", typescript)} <= {"view", "sent"}
        assert {*re.findall(r"(\w+) +\S*(?:interface\{\}|any) +`", go)} <= {"View", "Sent"}
