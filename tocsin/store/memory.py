"""How full the store is."""

from tocsin.store.store import Store


def used_and_limit_bytes(store: Store) -> tuple[int, int | None]:
    """With no limit of its own, Redis has its machine's memory. Some hosted servers tell neither."""
    info = store.call("INFO", "memory")
    return info["used_memory"], info.get("maxmemory") or info.get("total_system_memory")
