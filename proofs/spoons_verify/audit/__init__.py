"""Checks bare states: those in the wire's shape strictly, and all others as the program's own."""
