"""A signed-in buyer's way through django-oscar's own pages, from the product to the placed order."""

from urllib.parse import urlencode

FORM = {"Content-Type": "application/x-www-form-urlencoded", "Origin": "https://127.0.0.1"}


async def buy(visitor, buyer):
    async def follow(path, **form):
        body = urlencode({**form, "csrfmiddlewaretoken": visitor.cookies["csrftoken"]}) if form else ""
        reply = await visitor.send("POST" if form else "GET", path, body, FORM)
        assert reply.status in (200, 302), (path, reply.status)
        return await follow(reply.headers["location"]) if reply.status == 302 else path

    visitor.cookies["sessionid"] = buyer["session"]
    await follow(buyer["page"])
    await follow(f"/basket/add/{buyer['product']}/", quantity=1)
    address_page = await follow("/checkout/")
    await follow(address_page, address_id=buyer["address"], action="ship_to")
    await follow("/checkout/preview/")
    assert await follow("/checkout/preview/", action="place_order") == "/checkout/thank-you/"
