"""Shares chosen projects with a team. Each person keeps their own store, and a PostgreSQL database carries copies."""
