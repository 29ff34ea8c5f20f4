"""How many secrets are redacted, how much else is harmed, and how long it takes.

python benchmarks/redaction.py SECRETS.json [TICKETS.jsonl.gz | LOG]...

SECRETS.json has `secrets`, pairs of a kind and a text with `<<>>` for the value, and `harmless`.
secrets.json and secrets_in_commands.json in benchmarks/ are such files. Their texts are synthetic.
"""

import gzip
import json
import sys
import time
from pathlib import Path

from ticketknn.text.controls import clean
from ticketknn.text.secrets import DOUBTED, redact

VALUES = {
    "password": "heron4lake",
    "token": "Fa8kEq0Zt3XbN7" * 3,
    "hex": "0fa1ce5d0fa2ce6b" * 2,
    "pin": "482913",
}


def score(path: Path) -> None:
    suite = json.loads(path.read_bytes())
    hidden = [
        VALUES[kind][:10] not in redact(text.replace("<<>>", VALUES[kind]))
        for kind, text in suite["secrets"]
    ]
    intact = [redact(text) == text for text in suite["harmless"]]
    print(f"redacted {sum(hidden)} of {len(hidden)}; intact {sum(intact)} of {len(intact)}")


def texts_of(path: Path) -> list[str]:
    if not path.name.endswith(".jsonl.gz"):
        return path.read_text(encoding="utf-8", errors="replace").splitlines()
    tickets = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    return [f"{ticket['title']}\n{ticket['body']}" for ticket in tickets]


def survey(paths: list[Path]) -> None:
    texts = [clean(text) for path in paths for text in texts_of(path)]
    began = time.process_time()
    results = list(map(redact, texts))
    rate = sum(map(len, texts)) / (time.process_time() - began) / 1e6
    changed = sum(text != result for text, result in zip(texts, results, strict=True))
    doubted = sum(DOUBTED in result for result in results)
    print(f"changed {changed} of {len(texts)} texts, {doubted} in doubt; {rate:.0f} MB a second")


if __name__ == "__main__":
    suite, *others = map(Path, sys.argv[1:])
    score(suite)
    if others:
        survey(others)
