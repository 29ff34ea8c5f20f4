"""A history on PostgreSQL. Each machine reads its own SQLite copy, and writes to the server."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import RLock, Thread

import xxhash

from ticketknn.errors import StoreError
from ticketknn.store.local import LocalStore, Outage, data_folder
from ticketknn.store.notices import tell
from ticketknn.store.postgres import Postgres, without_password
from ticketknn.store.tables import Head, Tables

PATIENCE_SECONDS = 1.2
"""How long a read waits for each reply of the server, however many replies it needs."""
RETRY_SECONDS = 15
"""How long reads leave the server alone after it has failed."""
KEPT = "-kept-"
"""This is in the name of a copy that has been set aside."""


class SharedStore(LocalStore):
    """Writes share one connection. Each read has its own, so that it never waits for a write."""

    shared = True

    def __init__(self, location: str) -> None:
        name = without_password(location)
        copy = data_folder() / "shared" / f"{xxhash.xxh3_64_hexdigest(name.encode())}.db"
        super().__init__(copy, create=True)
        self.name = name
        self._location = location
        self._for_writes: Postgres | None = None
        self._connecting = RLock()
        self._idle: list[Postgres] = []
        self._retry_at = 0.0
        self._mentioned: set[Path] = set()
        self._mention_copies_set_aside()

    def primary(self) -> Tables:
        with self._connecting:
            if not self._for_writes or self._for_writes.closed:
                self._for_writes = Postgres(self._location)
            if self._for_writes.needs_migrating():
                _migrate(self._for_writes)
            return Tables(self._for_writes)

    def refresh(self) -> Outage | None:
        known = self.local.head()
        if known == Head():  # there is no copy to answer from
            self.sync()
            return None
        if time.monotonic() < self._retry_at:
            return self.outage
        try:
            server, head = self._ask_in_time()
            try:
                if head == Head():
                    self._set_aside()
                    raise StoreError(f"The history {self.name} is empty.")
                self._catch_up(server, head)
            finally:
                self._idle.append(server)
        except StoreError as error:
            copied = datetime.fromtimestamp(self._path.stat().st_mtime, UTC)
            self.outage = outage = Outage(str(error), copied)
            self._retry_at = time.monotonic() + RETRY_SECONDS
            return outage
        return None

    def sync(self) -> None:
        with self._connecting:
            self._for_writes, head = self._ask(self._for_writes, lambda: None)
            self._catch_up(self._for_writes, head)

    def close(self) -> None:
        super().close()
        for server in filter(None, (self._for_writes, *self._idle)):
            server.close()

    def _ask(
        self, server: Postgres | None, on_reply: Callable[[], object]
    ) -> tuple[Postgres, Head]:
        """Return a working connection, which is `server` unless that broke, and its head."""
        if server:
            server.on_reply = on_reply
            try:
                return server, Tables(server).head()
            except StoreError:  # the server was restarted, or has no tables
                server.close()
        server = Postgres(self._location, on_reply)
        try:
            return server, Tables(server).head() if server.format() else Head()
        except StoreError:
            server.close()
            raise

    def _ask_in_time(self) -> tuple[Postgres, Head]:
        """Like `_ask`, but give up when the server has been silent for too long.

        A thread does the asking, and puts None in the queue each time that the server replies.
        """
        news: SimpleQueue[tuple[Postgres, Head] | Exception | None] = SimpleQueue()

        def ask() -> None:
            idle = None
            with suppress(IndexError):
                idle = self._idle.pop()
            try:
                news.put(self._ask(idle, lambda: news.put(None)))
            except Exception as error:
                news.put(error)

        Thread(target=ask, daemon=True).start()  # a daemon, so that a hung server cannot hold us
        try:
            while (outcome := news.get(timeout=PATIENCE_SECONDS)) is None:
                continue
        except Empty:
            raise StoreError(f"The history {self.name} does not answer.") from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _catch_up(self, server: Postgres, head: Head) -> None:
        if head != self.local.head():
            self._copy(server)
        self.outage, self._retry_at = None, 0.0
        with suppress(OSError):
            self._path.touch()

    def _copy(self, server: Postgres) -> None:
        from ticketknn.store import copying

        # The snapshot dates from the first query, by which time nobody else can copy.
        with server.transaction(server.snapshot), self._file.transaction():
            has_tables, source = server.format() > 0, Tables(server)
            if not (has_tables and source.passed_through(self.local.head())):
                self._set_aside()
                copying.empty(self.local)
            if has_tables:
                copying.copy_changes(source, self.local)
        for other in self._path.parent.glob("*.db"):
            if other != self._path and KEPT not in other.name:
                copying.pass_on_removals(self.local, other)

    def _set_aside(self) -> None:
        """Keep the copy as it is. The server has lost changes, and this may be their last copy."""
        if stamp := self.local.head().stamp:
            kept = self._path.with_stem(f"{self._path.stem}{KEPT}{stamp}")
            with self._file.lock:
                if not kept.exists():
                    self._file.back_up(kept)
            self._mention_copies_set_aside()

    def _mention_copies_set_aside(self) -> None:
        for kept in sorted(self._path.parent.glob(f"{self._path.stem}{KEPT}*.db")):
            if kept not in self._mentioned:
                self._mentioned.add(kept)
                # The name lacks any password, so TICKETKNN_DB is the better way to the server.
                is_default = os.environ.get("TICKETKNN_DB", "").strip() == self._location
                target = "" if is_default else f' --db "{self.name}"'
                tell(
                    f"The history {self.name} was restored from an older backup, or made anew. "
                    "This machine's newer copy was set aside. To put its tickets back, run:\n"
                    f'  ticketknn export --db "{kept}" | ticketknn import -{target}\n'
                    "Then, or if you do not want them, delete that file."
                )


def _migrate(server: Postgres) -> None:
    from ticketknn.store.migrations import migrate

    try:
        migrate(server)
    except StoreError as error:
        if "permission denied" not in str(error):
            raise
        raise StoreError(
            f"{error}\nThe history needs new tables before it can be written to. "
            "Have the role that owns the database run: ticketknn reindex"
        ) from None
