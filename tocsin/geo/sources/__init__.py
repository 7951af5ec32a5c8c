"""Compiling the built-in index from installed data packages. Only the build process imports this."""
