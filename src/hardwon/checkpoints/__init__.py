"""What an agent needs to carry on after its context is compacted."""
