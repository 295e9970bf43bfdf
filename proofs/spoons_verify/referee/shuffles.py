"""The quick yes, for a program that shuffles for itself."""

from msgspec.structs import replace

from spoons import State
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Request
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.referee import unasked
from spoons_verify.referee.compare import Scope
from spoons_verify.referee.shuffled import filled_in as filled_in
from spoons_verify.referee.unasked import Steps as Steps
from spoons_verify.referee.unasked import asked_in as asked_in
from spoons_verify.referee.unasked import joined as joined


def settle(
    before: State | None, request: Request | OwnShuffle, said: wire.Outcome, scope: Scope
) -> Steps | None:
    return unasked.settle(before, request, said, replace(scope, unasked=frozenset({"shuffles"})))
