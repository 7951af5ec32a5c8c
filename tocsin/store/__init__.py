"""The only code that knows Redis keys, and the embedded server."""
