"""The dashboard: pages rendered on the server, which features hand in through the wiring."""
