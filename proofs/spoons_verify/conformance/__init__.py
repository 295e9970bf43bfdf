"""The conformance kit, which holds a port to the engine, and the reference port."""
