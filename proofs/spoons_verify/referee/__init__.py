"""The right answer to any request, and what is wrong with any other."""
