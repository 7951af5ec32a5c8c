"""What the detail of an alert and that of a cell have in common."""

from tocsin.web.dashboard import kit
from tocsin.web.dashboard.kit import div, tag
from tocsin.web.dashboard.watch.address import Go


def heading(go: Go) -> kit.Tag:
    """Returns the place for the title."""
    with tag("header"):
        title = div("title")
        kit.icon_button("close", "Close").on("click", lambda: go(alert=None, cell=None), [])
    return title


def coordinated(share: float | None) -> None:
    kit.figure("unknown" if share is None else f"{share:.0%}", "coordinated", "doubt" * ((share or 0) >= 0.3))
