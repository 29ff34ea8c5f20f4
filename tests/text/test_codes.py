import pytest

from ticketknn.text.codes import find_status
from ticketknn.text.failures import reads_like_failure


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("call ended with status 503", 503),
        ('{"statusCode":404}', 404),
        ("upstream returned 502", 502),
        ("POST /pay -> 500 in 12ms", 500),
        ('"GET /a HTTP/1.1" 429 17', 429),
        ("504 Gateway Timeout", 504),
        ("状态码：502", 502),
        ("expected status 200 but the response was empty", None),
        ("unexpected status 503", 503),
        ("took 503 ms", None),
        ("query returned 404 rows", None),
        ("exit status 255", None),
        ("wrote /tmp/a 512", None),
        ("status 5030", None),
    ],
)
def test_find_status(message, status):
    assert find_status(message) == status


@pytest.mark.parametrize(
    ("message", "fails"),
    [
        ("Connection refused", True),
        ("KeyError: 'region'", True),
        ("read timed out", True),
        ("0 errors, but the upload failed", True),
        ("连接超时", True),
        ("finished with 0 errors", False),
        ("errors=0 failed: 0", False),
        ("started with timeout=30", False),
        ("处理完成，无错误", False),
    ],
)
def test_reads_like_failure(message, fails):
    assert reads_like_failure(message) is fails
