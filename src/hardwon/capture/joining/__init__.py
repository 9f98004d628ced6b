"""Joins the projects of folders that are gone to their repositories, on the evidence of paths, logs and git."""
