"""Tickets in SQL, which are the truth, and the search index, which is derived from them."""
