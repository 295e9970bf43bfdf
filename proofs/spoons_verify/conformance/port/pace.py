"""How many requests may be on their way at once."""

MOST_IN_FLIGHT = 1024

_SHARE = 1 / 8
"""The part of a timeout that the requests in flight should take, at the port's recent pace."""

_MEMORY = 0.75


class Pace:
    """A port need flush only before it waits for more, so one reply may wait on all behind it.

    The window starts at one request, and grows as far as the port's speed allows.
    """

    def __init__(self) -> None:
        self.window = 1
        self._replies, self._waited = 0, 0.0
        self._recent_replies = self._recent_wait = 0.0

    def update(self, replies: int, waited: float, timeout: float) -> None:
        """So many replies have come since the greeting, and so long was waited for them."""
        if replies == self._replies:
            return
        self._recent_replies = _MEMORY * self._recent_replies + replies - self._replies
        self._recent_wait = _MEMORY * self._recent_wait + waited - self._waited
        self._replies, self._waited = replies, waited
        affordable = _SHARE * timeout * self._recent_replies / max(self._recent_wait, 1e-9)
        self.window = int(max(1, min(affordable, 4 * replies, MOST_IN_FLIGHT)))
