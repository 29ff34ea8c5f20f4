import json

import pytest

from ticketknn.importers import ImportOptions, read_export


@pytest.fixture
def read(tmp_path):
    """Save text, bytes or a JSON value as a file, and give its export and its tickets."""

    def read(content, name="export.csv", **options):
        if not isinstance(content, str | bytes):
            content, name = json.dumps(content), name.replace(".csv", ".json")
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        export = read_export(path, ImportOptions(**options))
        return export, list(export.tickets)

    return read
