"""Why an event is left out."""

from enum import StrEnum


class Filter(StrEnum):
    """In the order in which they are applied. Each needs its columns, and passes a file that lacks them."""

    NON_VIOLENT = "non-violent"
    INEXACT_PLACE = "inexact-place"
    INEXACT_DAY = "inexact-day"
    SEVERAL_DAYS = "several-days"
    REPEATS = "repeats"
