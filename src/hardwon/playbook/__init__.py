"""What people and agents do to memories: remember, correct, archive and judge them."""
