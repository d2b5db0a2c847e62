from io import BytesIO

import pytest
from hypothesis import given, strategies
from PIL import Image

from apps.attachments import commands, rich_text
from apps.catalog.models import Product
from tests.attachments.files import encoded, posted, upload
from tests.catalog.goods import merchant_user
from tests.factories import SkuFactory
from tests.helpers import Api, by, corrupt, fresh, named_by, refused, signed_in

PAGE = "/merchant/catalog/product/"
OWN = f"/images/{'a' * 32}.jpg"


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("<h2 onclick=x()>A</h2><script>x()</script><style>*{}</style>", "<h2>A</h2>"),
        ('<p style="position:fixed" class=bar id=tabs lang=x>A</p>', "<p>A</p>"),
        ('<a href="https://example.com">Pay here</a><iframe src=/></iframe>', "Pay here"),
        ("<img src=x onerror=x()><img src='javascript:x()'><img src='/admin/logout/'><img src=//example.com/a>", ""),
        (f'<img src="{OWN}" alt="<img >" onload=x()>', f'<img src="{OWN}" alt="img ">'),
        ("<svg><p><style><img src=x onerror=x()></style></p></svg>", ""),
        ("<h1>A</h1><div><div><b>B</b></div></div>&lt;b&gt;", "<h2>A</h2><p><strong>B</strong></p>&lt;b&gt;"),
    ],
)
def test_only_what_the_editor_writes_is_kept(typed, kept):
    assert rich_text.sanitised(typed) == kept


TAGS = [f"<{end}{tag}>" for tag in (*rich_text.TAGS, "div", "b", "svg", "form", "h1") for end in ("", "/")]


@given(strategies.lists(strategies.sampled_from([*TAGS, "a", "&", "<", f'<img src="{OWN}">']), max_size=12))
def test_whatever_is_stored_passes_verify(pieces):
    assert rich_text.is_safe(rich_text.sanitised("".join(pieces)))


def edit(client, product, details):
    sku = product.skus.get()
    variant = {"skus-0-id": sku.pk, "skus-0-name": sku.name, "skus-0-price": sku.price, "skus-0-is_active": "on"}
    form = {"name": product.name, "is_listed": "on", "is_active": "on", "skus-TOTAL_FORMS": 1, "skus-INITIAL_FORMS": 1}
    return client.post(f"{PAGE}{product.pk}/change/", {**form, **variant, "details": details, "priority": 9})


@pytest.mark.django_db
def test_a_long_picture_stays_readable_and_is_served_at_the_width_shown(client):
    product = SkuFactory(stocked=1).product
    seller = signed_in(merchant_user(product.merchant))
    address = seller.post(f"{PAGE}picture/", {"file": posted(encoded("PNG", size=(750, 9000)), "a.png")}).json()[
        "address"
    ]
    edit(seller, product, f'<h2>Grown</h2><img src="{address}">')
    details = Api().get(f"products/{product.pk}").json()["details"]
    assert (details, fresh(product).priority) == (f'<h2>Grown</h2><img loading="lazy" src="{address}?w=800">', 0)
    for query, size in (("", (750, 9000)), ("?w=800", (750, 9000)), ("?w=160", (160, 1920)), ("?w=160", (160, 1920))):
        reply = client.get(address + query)
        assert Image.open(BytesIO(reply.getvalue())).size == size
        assert reply["Cache-Control"] == "public, max-age=31536000, immutable"
    assert [client.get(f"{address}?w={width}").status_code for width in ("161", "", "-1")] == [400] * 3


@pytest.mark.django_db
def test_a_description_is_refused_whole_rather_than_cut():
    imported = '<img src="https://old.example.com/a.jpg">'
    product = SkuFactory(stocked=1, product__details=imported).product
    seller = signed_in(merchant_user(product.merchant))
    for details, message in (
        ('<p>Typed</p><img src="https://example.com/b.jpg">', "from another site"),
        ('<p>Typed</p><img src="data:image/png;base64,AAAA">', "from another site"),
        (f'<p>Typed</p><img src="{OWN}">', "from another site"),
        (f"<p>Typed</p>{imported * 61}", "at most 60 pictures"),
        (f"<p>Typed</p>{'x' * 100_000}", "too long"),
    ):
        reply = edit(seller, product, details)
        assert (message in reply.text, "Typed" in reply.text, fresh(product).details) == (True, True, imported)
    edit(seller, product, f"<p>New</p>{imported}")
    assert fresh(product).details == f"<p>New</p>{imported}"


@pytest.mark.django_db
def test_markup_that_got_into_the_table_is_found_and_never_shown():
    product = SkuFactory(stocked=1).product
    corrupt(product, details="<p onclick=x()>A</p>")
    assert named_by("descriptions_are_sanitised") == list(Product.objects.all())
    assert Api().get(f"products/{product.pk}").json()["details"] == "<p>A</p>"
    assert "x()" not in signed_in(merchant_user(product.merchant)).get(f"{PAGE}{product.pk}/").text


@pytest.mark.django_db
def test_uploads_are_checked_kept_once_and_limited(monkeypatch):
    seller = merchant_user(SkuFactory().product.merchant)
    reply = signed_in(seller).post(f"{PAGE}picture/", {"file": posted(b"<svg onload=x()>", "a.png")})
    assert (reply.status_code, "not a JPEG" in reply.json()["message"]) == (400, True)
    monkeypatch.setattr(commands, "PICTURES_A_DAY", 1)
    assert len({commands.upload_picture(by(seller), picture=upload()) for _tap in range(2)}) == 1
    with refused("TOO_MANY_UPLOADS"):
        commands.upload_picture(by(seller), picture=upload(colour="blue"))
