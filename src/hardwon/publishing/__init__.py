"""Writes what a project has learned into its repository, for agents and people that have no Hardwon."""
