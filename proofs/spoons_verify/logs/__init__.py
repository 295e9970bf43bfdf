"""A file as records with line numbers, for replay and the audit alike."""
