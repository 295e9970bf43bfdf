"""Checks the states that a program prints: in the shape of the wire, or in its own."""
