from ticketknn import Ticket
from ticketknn.features.featurizer import Subject
from ticketknn.features.identity import family
from ticketknn.features.reading import Reading

BODY = """h2. Steps
total = price(items)
let cart = open();
failed = true; raise("cannot save");
  at com.example.Cart.total(Cart.java:7)
See https://wiki.example/cart -- it isn't up-to-date (v1.2)..."""


def test_the_passage_has_prose_and_errors_but_no_code():
    assert Reading("Cart is empty", BODY.replace("  at com", "x = com")).passage() == (
        "Cart is empty Steps failed true raise cannot save See it isn't up-to-date v1."
    )


def test_only_the_headline_or_an_error_names_the_service_and_status():
    text = "03:04:05 INFO [web] got HTTP 200\n03:04:06 ERROR [cart] call got HTTP 503"
    reading = Reading("Outage", text)
    assert (reading.service, reading.status) == ("cart", 503)


def test_comments_do_not_change_a_family():
    def family_of(ticket):
        return family(ticket, Subject.of(Reading(ticket.title, ticket.text), "cart", 500))

    plain = family_of(Ticket("A", "Cart is empty", BODY))
    assert family_of(Ticket("B", "Cart is empty", BODY, comments=("Restarted it.",))) == plain
    assert family_of(Ticket("C", "Cart is empty", "Another cause")) != plain
