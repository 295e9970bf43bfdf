"""Evidence about the rules of Spoons: proofs, tests, traces and the conformance kit."""
