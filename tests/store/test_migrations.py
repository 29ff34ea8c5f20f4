from contextlib import closing
from types import SimpleNamespace

import pytest
from support import POOL, many_tickets

from ticketknn import History
from ticketknn.errors import StoreError
from ticketknn.features.featurizer import VERSION
from ticketknn.index import manifest
from ticketknn.index.manifest import Index
from ticketknn.store import migrations
from ticketknn.store.database import FORMAT


@pytest.fixture
def filled(db):
    with History.open(db) as history:
        history.add(POOL, id="A")
    return db


def upgrade(monkeypatch, *statements):
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, list(statements)])
    monkeypatch.setattr("ticketknn.store.database.FORMAT", len(migrations.MIGRATIONS))


def test_the_format_is_the_number_of_migrations():
    assert len(migrations.MIGRATIONS) == FORMAT


def test_a_migration_that_fails_leaves_nothing_behind(filled, monkeypatch):
    with History.open(filled) as history:
        database = history.store.primary().database
        with monkeypatch.context() as patch, pytest.raises(StoreError):
            upgrade(patch, "DELETE FROM tk_tickets", "CREATE TABLE tk_new (a TEXT)", "NO SQL")
            migrations.migrate(database)
        assert "tk_new" not in database.tables()
        assert history.store.primary().count() == {"ticket": 1}


def test_an_older_version_leaves_a_newer_history_alone(filled, monkeypatch):
    with monkeypatch.context() as patch:
        upgrade(patch, "CREATE TABLE tk_new (a TEXT)")
        with closing(History.open(filled)) as newer:
            newer.resolve("A", "From the newer version.")
    with pytest.raises(StoreError, match="Upgrade ticketknn"), History.open(filled) as older:
        older.resolve("A", "From the older version.")


def test_other_masks_and_blocks_never_meet_the_old_index(filled, monkeypatch):
    with monkeypatch.context() as patch, History.open(filled) as newer:
        for module in ("features.featurizer", "features.embedding", "ingest.upkeep"):
            patch.setattr(f"ticketknn.{module}.VERSION", VERSION + 1)
        assert Index.load(newer.store.index_folder) is None
        assert newer.similar(POOL)[0].verdict == "same"
        if newer.store.shared:  # one person's search must not lock the others out
            assert newer.store.primary().settings()["recipe"].startswith(f"{VERSION}/")
            assert newer.save(many_tickets(1)).embedded == 1
        assert newer.engine.snapshot().index.recipe.startswith(f"{VERSION + 1}/")
    with History.open(filled) as older, pytest.raises(StoreError, match="Upgrade ticketknn"):
        older.add("From the older version")


def test_another_stemmer_rebuilds_the_index(filled, monkeypatch):
    monkeypatch.setattr(manifest, "Stemmer", SimpleNamespace(version=lambda: "99"))
    with History.open(filled) as history:
        assert Index.load(history.store.index_folder) is None
        assert history.similar(POOL)[0].verdict == "same"
        assert len(Index.load(history.store.index_folder)) == 1
