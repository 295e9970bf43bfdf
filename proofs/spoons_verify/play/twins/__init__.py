"""Twin games: two games that one player must not be able to tell apart [view.secrets]."""
