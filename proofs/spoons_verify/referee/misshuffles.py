"""The judge, for a program that shuffles for itself."""

from msgspec.structs import replace

from spoons import State
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Request
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.referee.compare import Scope
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.judge import judge
from spoons_verify.referee.unasked import Steps


def judge_shuffled(
    before: State | None, request: Request | OwnShuffle, said: codec.Json, scope: Scope
) -> tuple[Steps, Finding | None]:
    found = judge(before, request, said, replace(scope, unasked=frozenset({"shuffles"})))
    return found.steps, next(iter(found.findings), None)
