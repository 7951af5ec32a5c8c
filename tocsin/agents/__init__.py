"""The stages, each a plain function from a batch to a batch, and the runner that calls them."""
