"""An account of what each session did."""
