"""The release's number. It is kept apart, since the package itself offers the API, which stands on everything."""

VERSION = "0.1.0"
