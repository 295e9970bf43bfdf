"""The verdict of a check, and every form in which it is shown."""
