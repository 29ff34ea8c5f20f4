"""Standardize, weigh blocks, find neighbours, vote. Nothing here knows of tickets."""

from ticketknn.knn.blocks import Block, Categories, Numbers, Row
from ticketknn.knn.neighbours import Distances, Neighbours, Space
from ticketknn.knn.standardizer import Standardizer
from ticketknn.knn.terms import Terms
from ticketknn.knn.vectors import Vectors
from ticketknn.knn.voting import Vote, Weighting, vote

__all__ = [
    "Block",
    "Categories",
    "Distances",
    "Neighbours",
    "Numbers",
    "Row",
    "Space",
    "Standardizer",
    "Terms",
    "Vectors",
    "Vote",
    "Weighting",
    "vote",
]
