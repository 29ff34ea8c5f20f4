import pytest

from ticketknn.text.controls import clean
from ticketknn.text.services import service_name


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("\x1b[1;31mERROR\x1b[0m rea\x1b[1mched", "ERROR reached"),
        ("\x1b]0;a title\x07text", "text"),
        ("\x1b]8;;https://a.example\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("\x1bcreset\x9b2J", "reset"),
        ("a\r\nb\rc\n\td", "a\nb\nc\n\td"),
        ("\ufeffa\x00b\x08\x7f\u202ec\ud800", "abc"),
        ("连接池 café 👨\u200d🔧", "连接池 café 👨\u200d🔧"),
    ],
)
def test_clean(text, cleaned):
    assert clean(text) == cleaned


@pytest.mark.parametrize(
    ("raw", "name"),
    [
        ("Export-1", "export"),
        ("web_12", "web"),
        ("cart-6f9d7c5b8-x2k4q", "cart"),
        ("node-exporter-x2k4q", "node-exporter"),
        ("orders-db", "orders-db"),
        ("s3", "s3"),
        ("auth-oauth2", "auth-oauth2"),
    ],
)
def test_service_name(raw, name):
    assert service_name(raw) == name
