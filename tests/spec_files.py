"""The generated part of `spec/`: schemas from the types, and vectors from the scenarios.

Run this module to write them anew.
"""

from collections.abc import Iterator
from random import Random

from spoons_verify.claims.theorem import statement_of
from spoons_verify.files import write_file
from spoons_verify.play.scenarios import SCENARIOS
from spoons_verify.play.script import Script
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.protocol.rulebook import SPEC, rulebook
from spoons_verify.protocol.trace_format import format_for, trace_lines
from spoons_verify.referee.stakes import rules_exercised
from tests.schemas import schema_files


def generated_files() -> Iterator[tuple[str, bytes]]:
    yield from schema_files()
    yield from _vectors()


def _vectors() -> Iterator[tuple[str, bytes]]:
    """Those that need format 2 have a folder of their own, which a traditional port can ignore."""
    values = {name: option.values for name, option in OPTIONS.items()}
    for scenario in SCENARIOS:
        for rules in scenario.variants(scenario.vector, values):
            variant = f"-{getattr(rules, scenario.option)}" if scenario.option else ""
            script = Script(rules, Random(0))
            scenario.write(script)
            exchanges = script.exchanges
            covered = {rule for exchange in exchanges for rule in rules_exercised(exchange)}
            lines = trace_lines(
                exchanges,
                name=scenario.name + variant,
                description=statement_of(scenario.write),
                covers=[rule for rule in rulebook() if rule in covered],
            )
            folder = (
                "vectors" if format_for(e.request for e in exchanges) == 1 else "vectors/additions"
            )
            yield f"{folder}/{scenario.name}{variant}.jsonl", b"".join(lines)


if __name__ == "__main__":
    for stale in (*SPEC.glob("schema/*.json"), *SPEC.glob("vectors/**/*.jsonl")):
        stale.unlink()
    for path, content in generated_files():
        (SPEC / path).parent.mkdir(parents=True, exist_ok=True)
        write_file(SPEC / path, content)
