"""Failures that a user can mend. Each message names the cause and, where it can, the way out."""


class TicketknnError(Exception):
    """The base of every error that ticketknn raises on purpose."""


class InputError(TicketknnError):
    """A file, an argument or a setting cannot be read as it stands."""


class ModelError(TicketknnError):
    """The embedding model cannot be found or loaded."""


class StoreError(TicketknnError):
    """The history cannot be opened, read or written."""


class MissingExtraError(TicketknnError):
    """A feature needs an optional dependency."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra. "
            f'In a clone of ticketknn, install it again with the extra: pip install ".[{extra}]" '
            "(or uv tool install, or pipx install --force)"
        )
