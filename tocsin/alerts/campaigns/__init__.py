"""Groups of accounts that post the same text, link or sequence of hashtags within minutes."""
