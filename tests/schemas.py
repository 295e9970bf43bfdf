"""The JSON Schemas of `spec/schema`: the wire's types, and what those types cannot say.

That part is said with `not` and `if`, which validators heed and generators of code pass over.
"""

from typing import get_args

import msgspec

from spoons import Action, BadRules, Card, Event, Leave, Move
from spoons.refusals import Refusal
from spoons.state import Table
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.options import FIELDS, FIRST_FIELDS
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.protocol.trace_format import Line

TYPES = {
    "request": (*get_args(wire.AnyMessage), wire.Shuffle, wire.Arrange),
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

SHARED = {
    "Card": Card,
    "Id": wire.Id,
    "Move": Move,
    "Action": Action | Leave,
    "OwnShuffle": OwnShuffle,
    "Event": Event,
}
"""Types that have no class, and so no name for a generator of code unless they are given one."""


def schema_files():
    for name, types in TYPES.items():
        choices, definitions = standard(msgspec.json.schema_components(types))
        for title, definition in [*definitions.items()]:
            TIGHTENINGS.get(title, lambda definition: None)(definition)
            if "error" in definition["properties"]:
                definitions["Refusal"] = CODES
        for title, shared in SHARED.items():
            definitions = with_name(title, shared, definitions)
        dialect = "https://json-schema.org/draft/2020-12/schema"
        schema = {"$schema": dialect, "title": name, "anyOf": choices, "$defs": definitions}
        # Ports generate their types from the published name, which is that of the request's `op`.
        text = codec.encode(schema).replace(b'Show"', b'View"')
        yield f"schema/{name}.json", msgspec.json.format(text) + b"\n"


def with_name(title, shared, definitions):
    """The definitions, with a reference wherever that type was written out."""
    (written_out,), _ = standard(msgspec.json.schema_components([shared]))

    def referring(schema):
        if schema == written_out:
            return {"$ref": f"#/$defs/{title}"}
        if isinstance(schema, dict):
            return {key: referring(value) for key, value in schema.items()}
        return [*map(referring, schema)] if isinstance(schema, list) else schema

    named = referring(definitions)
    return named if named == definitions else named | {title: {"title": title, **written_out}}


def standard(schema):
    """Without `discriminator`, which is OpenAPI's and which strict validators refuse."""
    if isinstance(schema, dict):
        return {key: standard(value) for key, value in schema.items() if key != "discriminator"}
    return [*map(standard, schema)] if isinstance(schema, list | tuple) else schema


def without(*keys):
    return {"not": {"anyOf": [{"required": [key]} for key in keys]}}


def coded(line):
    line["properties"]["error"] = {"anyOf": [CODE, NULL]}


def coded_or_free(definition, when):
    free = {"type": "string", "description": f"Any other text, {when}."}
    definition["properties"]["error"] = {"anyOf": [CODE, free, NULL]}


def reply(definition):
    """Every field but `id` is optional alone, yet a reply has to say something."""
    coded_or_free(definition, "from a port without the feature `errors`")
    nothing = {"state": NULL, "error": {"enum": [None, ""]}, "moves": NULL}
    definition["not"] = {"properties": nothing}


def greeting(definition):
    names, _ = definition["properties"]["features"]["anyOf"]
    names["items"]["examples"] = [*wire.FEATURES, *wire.ADDED_FEATURES]


def header(line):
    """Format 1 has no added fields of the rules, and in format 2 `resume` has a meaning."""
    coded(line)
    added = [field for field in FIELDS if field not in FIRST_FIELDS]
    line["if"] = {"properties": {"format": {"const": 1}}}
    line["then"] = {"properties": {"rules": {"type": "object", **without(*added)}}}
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
    "OwnDeal": lambda action: action.update(without("deck")),
    "OwnReshuffle": lambda action: action.update(without("order")),
}
