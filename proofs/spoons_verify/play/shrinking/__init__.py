"""The one shrinker, which cuts a failing game down."""
