"""The user's config file, which holds the format of their logs."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from platformdirs import user_config_path

from ticketknn.errors import InputError

Document = TypeVar("Document")

_SHAPE = 'pattern = "..." under [logs], and lines such as service = "app.name" under [logs.fields]'


def config_path() -> Path:
    return user_config_path("ticketknn") / "config.toml"


def load_log_format() -> tuple[dict[str, str], str | None]:
    """Return the saved fields and pattern."""
    path = config_path()
    if not path.exists():
        return {}, None
    import tomllib  # It is quicker to import than tomlkit, which only saving needs.

    logs = _read(path, tomllib.loads).get("logs", {})
    if isinstance(logs, dict) and logs.keys() <= {"fields", "pattern"}:
        fields, pattern = logs.get("fields", {}), logs.get("pattern", "")
        if isinstance(fields, dict) and all(
            isinstance(v, str) for v in (pattern, *fields.values())
        ):
            return fields, pattern or None
    raise InputError(f"The log format in {path} may hold only {_SHAPE}.")


def save_log_format(fields: Mapping[str, str], pattern: str | None) -> Path:
    """Replace the file's section `[logs]`, and keep its other sections and their comments."""
    import tomlkit

    path = config_path()
    document = _read(path, tomlkit.parse) if path.exists() else tomlkit.document()
    document["logs"] = {**({"pattern": pattern} if pattern else {}), "fields": dict(fields)}
    content = tomlkit.dumps(document).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def _read(path: Path, parse: Callable[[str], Document]) -> Document:
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
