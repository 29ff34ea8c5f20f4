"""What `reindex` keeps, and what it does again."""

import os

import pytest
from support import many_tickets

from ticketknn.features import featurizer, reading
from ticketknn.features.embedding import Embedder
from ticketknn.features.featurizer import VERSION


@pytest.fixture
def segment(history):
    history.save(many_tickets(30))
    (path,) = history.store.index_folder.glob("*.segment")
    return path


def reindexed(history):
    done = []
    history.reindex(progress=done.append)
    assert sum(done) == 30
    (path,) = history.store.index_folder.glob("*.segment")
    return path


def test_a_sound_index_is_kept(history, segment):
    assert reindexed(history) == segment


def test_a_byte_that_changed_silently_is_mended(history, segment):
    data, before = segment.read_bytes(), segment.stat()
    segment.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    os.utime(segment, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert reindexed(history).read_bytes() == data


def test_an_index_that_would_now_come_out_otherwise_is_rebuilt(history, segment, monkeypatch):
    data = segment.read_bytes()
    monkeypatch.setattr(featurizer, "HEADLINE_COUNT", 9.0)
    assert reindexed(history).read_bytes() != data


def test_an_upgrade_embeds_only_the_text_that_changed(history, segment, monkeypatch):
    def embed(self, texts):
        texts = list(texts)
        embedded.extend(filter(None, texts))
        return usual_embed(self, texts)

    def passage(self):
        return usual_passage(self).replace("coupon", "voucher")

    embedded, usual_embed, usual_passage = [], Embedder.embed, reading.Reading.passage
    monkeypatch.setattr(Embedder, "embed", embed)
    monkeypatch.setattr(reading.Reading, "passage", passage)
    for module in ("features.featurizer", "features.embedding", "ingest.upkeep"):
        monkeypatch.setattr(f"ticketknn.{module}.VERSION", VERSION + 1)
    assert reindexed(history) != segment
    assert len(embedded) == sum("coupon" in ticket.title for ticket in many_tickets(30)) == 4
