"""Detection, incidents, campaigns, subscriptions and delivery."""
