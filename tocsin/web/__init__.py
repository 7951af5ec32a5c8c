"""The HTTP API, the dashboard and Grafana."""
