import segno
from django.utils.safestring import mark_safe


def qr_code(text: str) -> str:
    """As inline SVG. The mask is fixed because trying all eight is slow."""
    return mark_safe(segno.make_qr(text, encoding="utf-8", mask=0).svg_inline(omitsize=True))
