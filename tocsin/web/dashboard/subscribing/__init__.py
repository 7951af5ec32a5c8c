"""The subscriptions page: who hears of alerts, for which area, and how."""
