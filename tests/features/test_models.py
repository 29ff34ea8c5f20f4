"""With the real models."""

import json
import shutil

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from support import CERTIFICATE, DISK, POOL, as_jsonl, many_tickets, run
from xxhash import xxh3_64_hexdigest

from ticketknn import History, Ticket
from ticketknn.errors import ModelError
from ticketknn.features.embedding import Embedder
from ticketknn.features.encoders import load_encoder
from ticketknn.features.models import (
    DEFAULT,
    FOLDER_VARIABLE,
    ONNX_FILES,
    PUBLISHED_NETWORK,
    find_model,
    model_name,
)
from ticketknn.features.reading import Reading

TEXTS = [POOL, DISK, CERTIFICATE, "OOMKilled", "The nightly export stops halfway. " * 60]
CHINESE = [
    Ticket("ZH-1", "磁盘空间不足，无法写入文件"),
    Ticket("ZH-2", "证书已过期，握手失败"),
    Ticket("ZH-3", "消息队列积压，消费者没有响应"),
]


def test_the_default_vectors_are_those_of_sentence_transformers():
    ours = np.array(load_encoder(find_model(DEFAULT)).encode(TEXTS))
    theirs = SentenceTransformer(f"sentence-transformers/{DEFAULT}", device="cpu").encode(TEXTS)
    assert (ours * theirs).sum(axis=1).min() > 0.97


def test_a_vector_depends_on_no_other_text():
    encoder = load_encoder(find_model(DEFAULT))
    alone = [encoder.encode([text])[0].tolist() for text in TEXTS]
    assert [vector.tolist() for vector in encoder.encode(TEXTS * 5)] == alone * 5


def test_what_the_model_cannot_read_is_not_embedded():
    passage = Embedder(find_model(DEFAULT)).passage(Reading("redis 连接池已耗尽", ""))
    assert passage == ("redis", 0.25)


def test_chinese_is_matched_by_character_pairs(history):
    history.save([*CHINESE, *many_tickets(5)])
    assert [m.ticket.id for m in history.similar("证书过期了") if m.verdict != "weak"] == ["ZH-2"]
    assert {match.verdict for match in history.similar("用户头像上传后显示为黑色")} == {"weak"}


def test_the_multilingual_model_is_suggested_and_matches_across_languages():
    assert "--model multilingual" in run("import", "-", stdin=as_jsonl(CHINESE)).stdout
    with History.open() as history:
        history.reindex("multilingual")
        best = history.similar("not enough disk space, cannot write the file")[0]
        assert (best.ticket.id, best.verdict != "weak") == ("ZH-1", True)
        history.save([Ticket("EN-1", "The database connection pool is exhausted")])
        assert history.similar("数据库连接池已耗尽")[0].ticket.id == "EN-1"
    query = "the certificate has expired and the handshake failed"
    done = run("similar", "--json", query, PYTHONPROFILEIMPORTTIME=1)
    assert json.loads(done.stdout)["matches"][0]["id"] == "ZH-2"
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"onnxruntime", "torch", "transformers", "huggingface_hub"} == {"onnxruntime"}


def test_the_multilingual_vectors_are_those_of_sentence_transformers():
    model, texts = find_model(model_name("multilingual")), TEXTS + [t.title for t in CHINESE]
    theirs = SentenceTransformer(model.name, device="cpu").encode(texts, normalize_embeddings=True)
    np.testing.assert_allclose(load_encoder(model).encode(texts), theirs, atol=1e-5)


def test_a_fingerprint_is_the_hash_of_the_settings_and_weights_alone(tmp_path):
    """Histories remember it, so an ONNX file that appears beside the weights must not change it."""
    folder = tmp_path / "model"
    (folder / "onnx").mkdir(parents=True)
    (folder / "config.json").write_bytes(b"{}")
    (folder / "onnx" / "model.onnx").write_bytes(b"network")
    for weights in (b"old", b"newer"):
        (folder / "model.safetensors").write_bytes(weights)
        assert find_model(str(folder)).fingerprint == xxh3_64_hexdigest(b"{}" + weights)


def test_vectors_of_two_models_are_never_compared(tmp_path, db):
    """The two models are of one width, so nothing would fail by itself."""
    folder = tmp_path / "model"
    shutil.copytree(find_model(DEFAULT).folder, folder)
    (folder / ONNX_FILES[1]).rename(folder / PUBLISHED_NETWORK)
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 6}')
    tickets, query = many_tickets(10), "the basket would not open"

    def answers(history):
        return [(m.ticket.id, pytest.approx(m.distance, abs=0.01)) for m in history.similar(query)]

    with History.open(tmp_path / "fresh.db") as fresh:
        fresh.save(tickets, model=str(folder))
        expected = answers(fresh)
    with History.open(db) as history, History.open(db) as bystander:
        history.save(tickets)
        before = [(m.ticket.id, m.distance) for m in bystander.similar(query)]
        history.reindex(str(folder))
        assert history.info().model == str(folder)
        assert [(m.ticket.id, m.distance) for m in bystander.similar(query)] == expected != before
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 4}')
    with History.open(db) as history, pytest.raises(ModelError, match="ticketknn reindex"):
        history.similar(query)


def test_the_default_model_can_be_given_as_a_folder(tmp_path):
    shutil.copytree(find_model(DEFAULT).folder, tmp_path / "model")
    bare = {"XDG_CACHE_HOME": tmp_path / "cache", "HF_HOME": tmp_path / "hf", "HF_HUB_OFFLINE": 1}
    refusal = run("add", DISK, status=2, **bare).stderr
    assert FOLDER_VARIABLE in refusal
    assert "HF_HUB_OFFLINE is set" in refusal
    assert refusal.count("\n") == 1
    run("add", DISK, **bare, **{FOLDER_VARIABLE: tmp_path / "model"})
    assert run("similar", DISK).stdout.startswith("SAME")


def test_pickled_weights_are_never_read(tmp_path):
    (tmp_path / "pytorch_model.bin").write_bytes(b"\x80\x04N.")
    with pytest.raises(ModelError, match="safetensors"):
        find_model(str(tmp_path))
