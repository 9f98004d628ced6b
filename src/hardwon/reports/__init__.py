"""Figures, trends and replays, and the dashboard's pages."""
