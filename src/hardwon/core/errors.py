"""Failures that a user can act on. Each has a stable `code`, and a message that names the cause and the mend."""

import re

# Besides its own error, `tomllib` raises these for a huge number and for deep nesting.
NOT_TOML = (ValueError, RecursionError)


def toml_fault(document: str, error: Exception) -> str:
    """The parser's message, and the cause too where it cannot be seen."""
    number = re.search(r"at line (\d+)", str(error))
    if number and "\xa0" in document.split("\n")[int(number[1]) - 1]:
        return f"{error}. That line has a no-break space: type a plain one"
    return str(error)


class HardwonError(Exception):
    code = "failed"


class InvalidInput(HardwonError):
    code = "invalid_input"


class NotFound(HardwonError):
    code = "not_found"


class ConfigError(HardwonError):
    code = "bad_config"


class StoreError(HardwonError):
    code = "store_unavailable"


class StoreTooNew(StoreError):
    code = "store_too_new"


class StoreAway(StoreError):
    """A hook has found the store slow or down, and goes on without it."""


class UnreadableLog(HardwonError):
    code = "unreadable_log"


class BadExport(HardwonError):
    code = "bad_export"


class SyncError(HardwonError):
    code = "sync_failed"


class NeedsPassphrase(SyncError):
    code = "needs_passphrase"


class ProviderError(HardwonError):
    code = "provider_failed"


class NotConfirmed(HardwonError):
    code = "not_confirmed"
