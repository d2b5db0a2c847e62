"""The shop's list of products at 1,100 and at 11,000, of which the oldest few are featured."""

from functools import partial
from string import ascii_lowercase

from django.test import override_settings

from apps.catalog.models import Lot, LotStock, Product, Sku
from apps.core.search_words import MAX_WORDS
from benchmarks.console import milliseconds
from tests.factories import MerchantFactory, SkuFactory
from tests.growth import grow
from tests.helpers import Api
from tests.reading import rows_read

SMALL, LARGE = 1_100, 11_000
FEATURED, ON_HOME = 3, 6
FIRST = f"products?page_size={ON_HOME}"
# Every product has each of these, so that no word ends the comparison early.
WORDS = "+".join(ascii_lowercase[:MAX_WORDS])
FLAT = {
    "the whole home page": "home",
    "the home page's products": f"{FIRST}&featured=false&count=false",
    "its featured products": f"{FIRST}&featured=true&count=false",
    "the newest products": f"{FIRST}&ordering=newest&count=false",
    f"a search for {MAX_WORDS} letters": f"{FIRST}&q={WORDS}&count=false",
}
# An exact count, an order by price and a search that finds nothing must each look at every product.
WHOLE = {
    "the home page's products with their exact count": f"{FIRST}&featured=false",
    f"a search for {MAX_WORDS} letters with its exact count": f"{FIRST}&q={WORDS}",
    "the cheapest products": f"{FIRST}&ordering=price&count=false",
    "a search that finds nothing": f"{FIRST}&q=nothing&count=false",
}


def run():
    merchant, api = MerchantFactory(), Api()
    for _ in range(FEATURED):
        SkuFactory(stocked=100, name=ascii_lowercase, product__merchant=merchant, product__is_featured=True)
    small, large = (measure(api, size, merchant) for size in (SMALL, LARGE))
    for name in FLAT | WHOLE:
        (few, quick), (many, slow) = small[name], large[name]
        what = f"{name} at {SMALL:,} and {LARGE:,} products{' (no more rows)' if name in FLAT else ''}"
        yield what, f"{few:,} rows, {quick:.0f} ms; {many:,} rows, {slow:.0f} ms", name in WHOLE or many <= few * 1.1

    too_many = f"products?q={'+'.join(ascii_lowercase[:24])}"
    assert api.get(too_many).status_code == 400
    read = rows_read(partial(api.get, too_many))
    yield "refusing a search for 24 letters (under 20 rows)", f"{read} rows", read < 20


@override_settings(SHARE_REPLIES=False)
def measure(api, size, merchant):
    grow(Product, size, apart=True, merchant=merchant.pk, is_featured=False)
    for model in (Sku, Lot, LotStock):
        grow(model, size, apart=True)
    assert api.get("products", {"q": WORDS.replace("+", " ")}).json()["count"] == size
    return {name: (rows_read(partial(api.get, url)), milliseconds(api, url)) for name, url in (FLAT | WHOLE).items()}
