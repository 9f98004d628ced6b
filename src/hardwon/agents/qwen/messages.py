"""The words in a message of Qwen Code's, which began as a fork of Gemini CLI."""

from hardwon.agents import wrappers

_REFERENCED_FILES = "--- Content from referenced files ---"


def words(sent: str, shown: str) -> str:
    """`shown` is what the user entered. There a custom command is unexpanded, and a long paste is a placeholder."""
    if wrappers.is_command(shown):
        return shown
    return wrappers.without(sent, "qwen:user-prompt-submit-context", "system-reminder").partition(_REFERENCED_FILES)[0]
