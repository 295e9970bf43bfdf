"""The example under "Adding a theorem" in the manual of release 1. Never edit it."""

from spoons import Draw
from spoons_verify.claims.contract import contract
from spoons_verify.logic import size
from spoons_verify.smt.prover import prove


@contract(Draw, "draw.stock")
def stock_never_grows(step):
    """No draw adds to the stock."""
    return size(step.after.stock) <= size(step.before.stock)


print(prove(max_players=2, jobs=1).proved)  # True
