"""The compiled loops that replay logged rounds."""
