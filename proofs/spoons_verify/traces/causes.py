from spoons_verify.claims.invariants import Invariant

cause = Invariant.explain
