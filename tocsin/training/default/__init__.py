"""The recipe for the default model, and the labels and posts that were made for it."""
