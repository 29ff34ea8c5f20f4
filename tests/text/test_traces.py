import json

import pytest

from ticketknn.text.frames import is_frame
from ticketknn.text.traces import Trace, find_traces

PYTHON = """\
Traceback (most recent call last):
  File "/srv/export/job.py", line 10, in run
    load()
  File "/srv/export/rows.py", line 4, in load
    row["region"]
    ~~~^^^^^^^^^^
KeyError: 'region'

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "/srv/export/main.py", line 2, in <module>
    raise JobError("aborted")
JobError: aborted"""
JAVA = """\
Exception in thread "main" com.example.CartException: no total
\tat com.example.Cart.total(Cart.java:7)
\tSuppressed: java.io.IOException: close failed
\t\tat com.example.Pool.close(Pool.java:9)
Caused by: java.sql.SQLException: timed out
  waiting for a connection
\tat com.example.Pool.lambda$take$0(Pool.java:31) ~[pool.jar:1.0]
\tat java.base/java.lang.Thread.run(Native Method)
\t... 12 more"""
GO = """\
panic: runtime error: invalid memory address
[signal SIGSEGV: segmentation violation code=0x1]

goroutine 7 [running]:
panic({0x45cb40, 0x47ad70})
\t/usr/local/go/src/runtime/panic.go:542 +0x46c
shop.example/cart.(*Cart).Total(0x0)
\t/srv/cart/cart.go:7 +0x1d

goroutine 1 [chan receive]:
main.main()
\t/srv/main.go:9 +0x6f"""
NODE = """\
TypeError: fetch failed
    at async pay (/srv/pay.js:7:3) {
  [cause]: Error: connect ECONNREFUSED
      at TCPConnectWrap.afterConnect [as oncomplete] (node:net:1595:16)
      at /srv/net.js:2:1
}"""
DOTNET = """\
Unhandled exception. Shop.CartException: no total
 ---> System.IO.IOException: disk full
   at Shop.Store.Write(String path) in C:\\src\\Store.cs:line 7
   --- End of inner exception stack trace ---
   at Shop.Cart.Total() in C:\\src\\Cart.cs:line 9"""
RUBY = """\
/srv/cart.rb:7:in 'Cart#total': no price (KeyError)
\tfrom /srv/main.rb:2:in '<main>'"""
PHP = """\
Shop\\CartException: no total in /srv/Cart.php:7
Stack trace:
#0 /srv/index.php(12): Shop\\Cart->total()
#1 {main}"""
ELIXIR = """\
** (stop) exited in: GenServer.call(Cart, :total)
    ** (EXIT) time out
    (shop 1.4.0) lib/cart.ex:40: Shop.Cart.total/1"""
GO_ERROR = "runtime error: invalid memory address"
TRACES = {
    PYTHON: Trace("JobError: aborted", "KeyError: 'region'", ("load (rows.py)", "run (job.py)")),
    JAVA: Trace(
        "com.example.CartException: no total",
        "java.sql.SQLException: timed out",
        ("com.example.Pool.lambda$take$ (Pool.java)", "java.lang.Thread.run (<unknown>)"),
    ),
    GO: Trace(GO_ERROR, GO_ERROR, ("cart.(*Cart).Total (cart.go)",)),
    NODE: Trace(
        "TypeError: fetch failed",
        "connect ECONNREFUSED",
        ("TCPConnectWrap.afterConnect (node:net)", "<anonymous> (net.js)"),
    ),
    RUBY: Trace(*[RUBY.partition("\n")[0]] * 2, ("<main> (main.rb)",)),
    PHP: Trace(*[PHP.partition("\n")[0]] * 2, ("Shop\\Cart->total (index.php)",)),
    ELIXIR: Trace(ELIXIR.partition("\n")[0], "time out", ("Shop.Cart.total (cart.ex)",)),
    DOTNET: Trace(
        "Shop.CartException: no total",
        "System.IO.IOException: disk full",
        ("Shop.Store.Write (<unknown>)",),
    ),
}
SETTINGS = {
    "bare": lambda text: text,
    "in prose": lambda text: f"We saw this at noon:\n\n{text}\n\nA restart helped.",
    "unindented": lambda text: "\n".join(map(str.strip, text.split("\n"))),
    "prefixed": lambda text: "\n".join(f"web-1  | {line}" for line in text.split("\n")),
    "in JSON": lambda text: json.dumps({"level": "error", "msg": "failed", "stack": text}),
}


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(
    "text", TRACES, ids=["Python", "Java", "Go", "Node", "Ruby", "PHP", "Elixir", ".NET"]
)
def test_a_trace_is_found_wherever_it_stands(text, setting):
    assert find_traces(SETTINGS[setting](text)) == [TRACES[text]]


@pytest.mark.parametrize("trace", TRACES.values())
def test_a_condensed_trace_is_read_back(trace):
    assert find_traces(f"request failed\n{trace.text}") == [trace]


def test_several_traces_stay_apart():
    assert find_traces("\n".join(TRACES)) == list(TRACES.values())


def test_only_the_innermost_frames_are_kept():
    frames = "".join(f'  File "/srv/a.py", line 1, in step{n}\n    go()\n' for n in range(150))
    (trace,) = find_traces(f"Traceback (most recent call last):\n{frames}KeyboardInterrupt")
    assert trace.root == "KeyboardInterrupt"
    assert trace.frames == tuple(f"step{n} (a.py)" for n in (149, 148, 147, 146))


def test_prose_has_no_trace():
    assert find_traces("It broke\nat noon (roughly)\nat 10:30") == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("E/Runtime( 12): \tat com.example.Cart.total(Cart.java:7)", True),
        ('  File "/srv/a.py", line 1, in run', True),
        ("\t/srv/main.go:9 +0x6f", True),
        ("at noon (roughly)", False),
        ("Caused by: java.io.IOException", False),
    ],
)
def test_is_frame(line, expected):
    assert is_frame(line) is expected
