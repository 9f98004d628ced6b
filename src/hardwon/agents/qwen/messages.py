"""The words in a message of Qwen Code's, which began as a fork of Gemini CLI."""

from hardwon.agents import wrappers

_REFERENCED_FILES = "--- Content from referenced files ---"


def words(sent: str) -> str:
    return wrappers.without(sent, "qwen:user-prompt-submit-context", "system-reminder").partition(_REFERENCED_FILES)[0]
