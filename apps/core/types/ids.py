import re

# For a route. Eighteen digits always fit the column.
ID_PATTERN = r"[0-9]{1,18}"


def is_id(text: str) -> bool:
    """Whether text from a request can be a row's id."""
    return bool(re.fullmatch(ID_PATTERN, text))
