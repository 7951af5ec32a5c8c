"""HTML entities in a post's text."""

import html
import re

# Without its semicolon, "police&paramilitary" would hold one. Thousands of digits would make `html.unescape` raise.
_ENTITY = re.compile(r"&#?\w{1,32};")


def unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
