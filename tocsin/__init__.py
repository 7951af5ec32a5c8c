"""Early warning of collective violence from public social posts."""
