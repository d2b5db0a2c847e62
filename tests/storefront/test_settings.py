import pytest

from apps.core.approvals.commands import reject
from apps.core.models import Approval
from apps.storefront import commands
from apps.storefront.colours import READABLE, contrast_with_white, palette
from apps.storefront.models import ShopSettings
from tests.attachments.files import encoded, posted, upload
from tests.catalog.goods import merchant_user
from tests.factories import MerchantFactory, SkuFactory, staff, superuser
from tests.helpers import Api, by, confirm, fresh, refused, signed_in, submit

pytestmark = pytest.mark.django_db
PAGE = "/admin/storefront/shopsettings/"
BANK = {"bank_account_name": "Valley Ltd", "bank_name": "A bank", "bank_account_no": "6222 0000 1111-2222"}


def save(client, **values):
    return client.post(f"{PAGE}1/change/", {"name": "Valley", "colour": "#aa2211", **values})


def site():
    return Api().get("site").json()


def test_an_empty_install_opens_the_shop_and_names_nobody(client):
    assert client.get("/").url == "/shop/"
    empty = {"name": "Fengcang shop", "logo": "", "bank": None, "licence": None, "agreements": [], "is_demo": False}
    assert site().items() >= empty.items()


def test_what_the_owner_saves_is_in_the_api_and_on_the_page(client):
    operator = signed_in(staff("operator"))
    logo = operator.post(f"{PAGE}picture/", {"file": posted()}).json()["address"]
    save(operator, name="</title><b>", logo=logo, service_phone="0571 8888 1234", icp_no="ICP 1", licence_no="9" * 15)
    shown = site()
    assert (shown["logo"], shown["contact"]["phone"], shown["icp_no"]) == (logo, "0571-88881234", "ICP 1")
    page = client.get("/shop/").text
    assert "<title>&lt;/title&gt;&lt;b&gt;</title>" in page
    assert "--brand: #aa2211" in page


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"colour": "red;}"}, "Write a colour"),
        ({"logo": "https://example.com/a.png"}, "from another site"),
        ({"logo": f"/images/{'0' * 32}.png"}, "from another site"),
        ({"bank_name": "A bank"}, "together, or none"),
        ({**BANK, "bank_account_no": "62x"}, "8 to 32 digits"),
        ({"licence_no": "9133"}, "This has 4 characters"),
        ({"service_phone": "1380013800"}, "11 digits"),
    ],
)
def test_a_refusal_names_the_cause_and_keeps_the_uploaded_picture(values, message):
    operator = signed_in(staff("operator"))
    code = operator.post(f"{PAGE}picture/", {"file": posted()}).json()["address"]
    reply = save(operator, wechat_qr=code, **values)
    assert message in reply.text
    assert f'name="wechat_qr" value="{code}"' in reply.text
    assert ShopSettings.load().name == ""


def test_only_the_owners_first_bank_account_needs_nobody_else():
    operator, owner = signed_in(staff("operator")), signed_in(superuser())
    save(operator, **BANK)
    assert (site()["name"], site()["bank"], Approval.objects.count()) == ("Valley", None, 1)
    reject(by(staff("reviewer")), Approval.objects.get(), reason="Not ours")
    save(owner, **BANK)
    assert site()["bank"]["account_no"] == "6222000011112222"
    save(owner)  # Taking it away and giving another is a change too.
    save(owner, **{**BANK, "bank_account_no": "99990000"})
    assert site()["bank"] is None
    confirm(Approval.objects.latest("pk"), staff("reviewer"))
    assert site()["bank"]["account_no"] == "99990000"


@pytest.mark.parametrize("colour", ["#ffffff", "#ffee00", "#00ffff", "#000000", "#24693a"])
def test_white_text_can_be_read_on_any_chosen_colour(colour):
    assert contrast_with_white(tuple(bytes.fromhex(palette(colour)["brand"][1:]))) >= READABLE
    assert round(contrast_with_white((0, 0, 0))) == 21


def test_a_merchants_page_shows_the_licence_that_the_platform_recorded(time):
    merchant = SkuFactory(stocked=1, product__merchant__contact_phone="13800138000").product.merchant
    operator, shown = staff("operator"), lambda: Api().get(f"merchants/{merchant.pk}").json()
    waiting = lambda: merchant.name in signed_in(operator).get("/admin/accounts/merchant/?unlicensed=1").text  # noqa: E731
    assert (shown()["licence"], waiting()) == (None, True)
    typed = {"licence_name": "Orchard Ltd", "licence_no": "91000000 demo000001", "last_day": "2099-01-01"}
    submit(signed_in(operator), commands.record_licence, merchant, picture=posted(encoded()), **typed)
    assert shown().keys() == {"id", "name", "introduction", "licence"}
    assert (shown()["licence"]["number"], shown()["licence"]["last_day"]) == ("91000000DEMO000001", "2099-01-01")
    assert not waiting()
    with refused("INVALID_INPUT"):
        commands.record_licence(by(operator), fresh(merchant), licence_name="Other", licence_no="9" * 18)
    with refused("PERMISSION_DENIED"):
        commands.record_licence(
            by(merchant_user(merchant)), merchant, licence_name="A", licence_no="1", picture=upload()
        )
    time.skip(days=365 * 80)
    assert (shown()["licence"]["has_expired"], waiting()) == (True, True)


def test_a_merchant_without_goods_or_that_is_disabled_has_no_page():
    hidden = [MerchantFactory(), SkuFactory(product__merchant__is_active=False).product.merchant]
    assert [Api().get(f"merchants/{merchant.pk}").status_code for merchant in hidden] == [404, 404]
