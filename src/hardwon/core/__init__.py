"""What everything else is built on: plain data, settings, errors, files and masking."""
