"""A short story that shows what Hardwon does."""
