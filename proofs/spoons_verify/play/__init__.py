"""Seeded play that steers games into the corners that chance would never reach."""
