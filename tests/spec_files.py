"""The generated part of `spec/`: schemas from the types, and vectors from the scenarios.

Run this module to write them anew.
"""

from collections.abc import Iterator
from random import Random
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from spoons.state import Table
from spoons_verify.claims.theorem import statement_of
from spoons_verify.files import write_file
from spoons_verify.play.scenarios import SCENARIOS
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.protocol.rulebook import SPEC, rulebook
from spoons_verify.protocol.trace_format import Line, trace_lines
from spoons_verify.referee.coverage import rules_exercised

SCHEMAS: dict[str, tuple[Any, ...]] = {
    "request": get_args(wire.AnyMessage),
    "reply": (wire.Greeting, wire.Reply),
    "state": (Table,),
    "trace": get_args(Line),
}


def generated_files() -> Iterator[tuple[str, bytes]]:
    for name, types in SCHEMAS.items():
        choices, definitions = msgspec.json.schema_components(types)
        dialect = "https://json-schema.org/draft/2020-12/schema"
        schema = {"$schema": dialect, "title": name, "anyOf": choices, "$defs": definitions}
        yield f"schema/{name}.json", msgspec.json.format(codec.encode(schema)) + b"\n"
    yield from _vectors()


def _vectors() -> Iterator[tuple[str, bytes]]:
    for scenario in SCENARIOS:
        variants = {scenario.write.__name__: scenario.vector}
        if option := scenario.option:
            variants = {
                f"{scenario.write.__name__}-{value}": replace(scenario.vector, **{option: value})
                for value in OPTIONS[option].values
            }
        for name, rules in variants.items():
            exchanges = scenario.play(rules, Random(0))
            covered = {rule for exchange in exchanges for rule in rules_exercised(exchange)}
            lines = trace_lines(
                exchanges,
                name=name,
                description=statement_of(scenario.write),
                covers=[rule for rule in rulebook() if rule in covered],
            )
            yield f"vectors/{name}.jsonl", b"".join(lines)


if __name__ == "__main__":
    for stale in (*SPEC.glob("schema/*.json"), *SPEC.glob("vectors/*.jsonl")):
        stale.unlink()
    for path, content in generated_files():
        (SPEC / path).parent.mkdir(exist_ok=True)
        write_file(SPEC / path, content)
