"""What the API and the dashboard both do, as functions that block. Their errors are fit to show."""
