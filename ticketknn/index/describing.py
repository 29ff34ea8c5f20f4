"""Turn a ticket into what the index keeps of it."""

from collections.abc import Mapping
from typing import NamedTuple

from ticketknn.features import featurizer, identity
from ticketknn.features.featurizer import Subject
from ticketknn.features.reading import Reading
from ticketknn.knn.terms import Bag
from ticketknn.ticket import Ticket, microseconds


class Description(NamedTuple):
    """A ticket's whole numbers by name, and its terms."""

    columns: dict[str, int]
    terms: Bag


Descriptions = Mapping[Ticket, Description]
"""Those that were made ahead, while the tickets were being embedded."""


def describe(ticket: Ticket, reading: Reading | None = None) -> Description:
    """`reading` is that of the ticket's title and text, if the caller has it already."""
    reading = reading or Reading(ticket.title, ticket.text)
    subject = Subject.of(reading, ticket.service, ticket.status)
    if ticket.kind == "log":
        family, terms = 0, {identity.log_term(reading): 1.0, identity.IS_LOG: 1.0}
    else:
        family = identity.family(ticket, subject)
        terms = featurizer.stored_terms(subject) | identity.exact_terms(subject) | {family: 1.0}
    columns = {"created": microseconds(ticket.created), "family": family}
    return Description(columns | featurizer.one_hot_codes(subject), terms)
