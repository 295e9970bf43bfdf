"""Finds the cards in states of a program's own shape, with no word from the program's author.

`notation` learns how a card is written, `sighting` collects all that may be a pile, `layout` learns
which of those are places, and `packs` what the pack is. Checking them is the audit's business.
"""
