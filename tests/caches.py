"""Fills the caches that all tests share. Run as a module."""

from tocsin.geo.index import world_index
from tocsin.model.loading import load_scorer
from tocsin.records import Device
from tocsin.settings import load_settings

if __name__ == "__main__":
    cache_dir = load_settings().cache_dir
    world_index(cache_dir)
    load_scorer(None, cache_dir, Device.CPU, threads=1)
