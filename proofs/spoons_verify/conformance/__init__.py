"""The conformance kit, which holds a port to the engine, and the reference port.

A wrong answer has four forms on its way to the report, each made from the one before:

- A `Finding` is the rule, the field and a sentence. Replaying a trace gives these too.
- A `Mistake` adds the request and the reply, so that the rest of the reply can be judged.
- A `Fault` adds the game that leads there. It is what gets shrunk, and may also be a breakdown.
- A `Failure` has the hints and the command to rerun, and is the same for every command's report.
"""
