"""Find the words of a ticket that say what fixed it. docs/fixes.md gives the method."""

from ticketknn.fixes.finder import Remedy, find_remedy

__all__ = ["Remedy", "find_remedy"]
