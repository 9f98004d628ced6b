"""The event format through which an agent that Hardwon does not know can feed in. See docs/interfaces.md."""
