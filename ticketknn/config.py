"""The user's config file, which holds the format of their logs."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path

from platformdirs import user_config_path

from ticketknn.errors import InputError

_SHAPE = 'pattern = "..." under [logs], and lines such as service = "app.name" under [logs.fields]'


def config_path() -> Path:
    return user_config_path("ticketknn") / "config.toml"


def load_log_format() -> tuple[dict[str, str], str | None]:
    """The saved fields and pattern."""
    path = config_path()
    try:
        logs = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("logs", {})
    except FileNotFoundError:
        return {}, None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    if isinstance(logs, dict) and logs.keys() <= {"fields", "pattern"}:
        fields, pattern = logs.get("fields", {}), logs.get("pattern", "")
        if isinstance(fields, dict) and all(
            isinstance(v, str) for v in (pattern, *fields.values())
        ):
            return fields, pattern or None
    raise InputError(f"{path} may hold only {_SHAPE}.")


def save_log_format(fields: Mapping[str, str], pattern: str | None) -> Path:
    """Replace the config file."""
    lines = ["[logs]", *([f"pattern = {_quoted(pattern)}"] if pattern else []), "", "[logs.fields]"]
    lines += (f"{part} = {_quoted(key)}" for part, key in fields.items())
    path = config_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # JSON's escapes are also TOML's
