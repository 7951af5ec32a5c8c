"""The pages that a watch officer looks at."""

from tocsin.web.dashboard.routes import mount

__all__ = ["mount"]
