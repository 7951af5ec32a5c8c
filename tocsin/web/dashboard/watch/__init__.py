"""The map page: the queue, the map with its weeks, and the detail of what is selected."""
