"""The JSON Schemas of `spec/schema`: the wire's types, and what those types cannot say."""

from typing import get_args

import msgspec

from spoons import BadRules
from spoons.refusals import Refusal
from spoons.state import Table
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.options import FIELDS, FIRST_FIELDS
from spoons_verify.protocol.trace_format import Line

TYPES = {
    "request": (*get_args(wire.AnyMessage), wire.Shuffle),
    "reply": (wire.Greeting, wire.Reply, wire.Shown),
    "state": (Table,),
    "trace": get_args(Line),
}

NULL = {"type": "null"}
CODE = {"$ref": "#/$defs/Refusal"}
CODES = {
    "title": "Refusal",
    "description": "Why the rules refuse a request.",
    "enum": [*get_args(Refusal), BadRules.code],
}


def schema_files():
    for name, types in TYPES.items():
        choices, definitions = msgspec.json.schema_components(types)
        for title, definition in [*definitions.items()]:
            TIGHTENINGS.get(title, lambda definition: None)(definition)
            if "error" in definition["properties"]:
                definitions["Refusal"] = CODES
        dialect = "https://json-schema.org/draft/2020-12/schema"
        schema = {"$schema": dialect, "title": name, "anyOf": choices, "$defs": definitions}
        yield f"schema/{name}.json", msgspec.json.format(codec.encode(standard(schema))) + b"\n"


def standard(schema):
    """Without `discriminator`, which is OpenAPI's and which strict validators refuse."""
    if isinstance(schema, dict):
        return {key: standard(value) for key, value in schema.items() if key != "discriminator"}
    return [*map(standard, schema)] if isinstance(schema, list | tuple) else schema


def coded(line):
    line["properties"]["error"] = {"anyOf": [CODE, NULL]}


def coded_or_free(definition, when):
    free = {"type": "string", "description": f"Any other text, {when}."}
    definition["properties"]["error"] = {"anyOf": [CODE, free, NULL]}


def reply(definition):
    """Every field but `id` is optional alone, yet a reply has to say something."""
    coded_or_free(definition, "from a port without the feature `errors`")
    said = {
        "state": {"type": "object"},
        "error": {"type": "string", "minLength": 1},
        "moves": {"type": "array"},
    }
    definition["anyOf"] = [{"required": [k], "properties": {k: kind}} for k, kind in said.items()]


def greeting(definition):
    names, _ = definition["properties"]["features"]["anyOf"]
    names["items"]["examples"] = [*wire.FEATURES, *wire.ADDED_FEATURES]


def header(line):
    """Format 1 has no added fields of the rules, and in format 2 `resume` has a meaning."""
    coded(line)
    added = {field: False for field in FIELDS if field not in FIRST_FIELDS}
    line["if"] = {"properties": {"format": {"const": 1}}}
    line["then"] = {"properties": {"rules": {"type": "object", "properties": added}}}
    line["else"] = {"properties": {"resume": NULL}}


def tagged_action(line):
    coded_or_free(line, "for a move from an earlier round")
    line["required"].append("round")


TIGHTENINGS = {
    "Reply": reply,
    "Greeting": greeting,
    "Header": header,
    "Resumption": coded,
    "ActionLine": coded,
    "ShuffleLine": coded,
    "TaggedActionLine": tagged_action,
    # Unknown keys are allowed, so a deal with a bad deck would pass for one that has none.
    "OwnDeal": lambda action: action["properties"].update(deck=False),
    "OwnReshuffle": lambda action: action["properties"].update(order=False),
}
