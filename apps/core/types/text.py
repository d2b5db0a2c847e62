import unicodedata


def compact(typed: str) -> str:
    """A number or code without the spaces and full-width characters that scanners and Chinese keyboards add."""
    return "".join(unicodedata.normalize("NFKC", typed).split())
