"""Whether an agent does small tasks right more often with Hardwon than without it."""
