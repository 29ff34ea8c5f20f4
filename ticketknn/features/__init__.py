"""From a ticket or a query to the blocks that the KNN core compares."""
