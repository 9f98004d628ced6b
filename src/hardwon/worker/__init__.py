"""Starting and stopping the resident worker."""
