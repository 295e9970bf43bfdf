"""The one way to talk to a port."""
