"""Pure functions on text, the same for tickets and for queries."""
