"""The escapes that the Moses toolkit leaves in many published corpora, such as &quot; for a quotation mark."""

import html
import re

ESCAPE = re.compile(r"&(?:amp|lt|gt|apos|quot|#124|#91|#93);")


def unescape(text: str) -> str:
    return ESCAPE.sub(lambda escape: html.unescape(escape[0]), text)
