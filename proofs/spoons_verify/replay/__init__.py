"""Referees recorded games, move by move."""
