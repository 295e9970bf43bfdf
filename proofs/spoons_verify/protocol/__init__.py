"""What goes over the wire and into trace files, and the rule book that both cite."""
