"""A history in SQL: what trackers said, and apart from it, what people recorded here."""
