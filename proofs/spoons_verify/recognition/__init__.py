"""Which card a value names, and whether a message gives one away."""
