from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context, command
from apps.core.commands.forms import like
from apps.core.errors import BusinessError
from apps.core.spreadsheets import Row
from apps.core.spreadsheets.forms import PreviewedForm, spreadsheet_field
from apps.fulfillment.commands.addresses import SHIP
from apps.fulfillment.commands.packages import pack_parcel, ship_package
from apps.fulfillment.desk.matching import Match, match_rows
from apps.fulfillment.desk.sheets import read_tracking
from apps.fulfillment.models import Carrier, Fulfillment, Package


class TrackingForm(PreviewedForm):
    ends_on_list = True

    file = spreadsheet_field(_("The courier sheet with its tracking numbers filled in. Up to 500 rows."))
    carrier_code = like(Package, "carrier_code", help_text=_("For the rows that name none."))

    def read(self) -> dict[str, Any]:
        return {"rows": read_tracking(self.cleaned_data["file"]), "carrier_code": self.cleaned_data["carrier_code"]}

    def describe(self) -> dict[str, Any]:
        matches = match_rows(self.actor, **self.read_inputs)
        summary = _(
            "%(new)s parcels will count as sent. Skipped: %(old)s already recorded, %(blank)s without a number."
        )
        return {
            "summary": summary % {"new": len(matches.new), "old": matches.recorded, "blank": matches.without_number},
            "headers": [_("Reference"), _("Receiver"), _("Contents"), _("Quantity"), _("Carrier"), _("Tracking no.")],
            "rows": [
                (
                    match.package or match.fulfillment,
                    match.fulfillment.receiver_name,
                    match.fulfillment.goods_name,
                    match.fulfillment.measure(match.quantity),
                    Carrier(match.carrier_code).label,
                    match.tracking_no,
                )
                for match in matches.new
            ],
        }


@command(
    "FULFILLMENT_TRACKING_IMPORT",
    label=_("Import tracking numbers"),
    perm=SHIP,
    form=TrackingForm,
    hint=_("If any row is wrong, nothing is imported. For several parcels, repeat a row and give each its quantity."),
    saga=True,
)
def import_tracking(ctx: Context, *, rows: Sequence[Row], carrier_code: str = "") -> Fulfillment:
    """Each parcel has its own transaction, since one file's goods come from many batches. Gives the last one sent."""
    matches = match_rows(ctx.user, rows, carrier_code).new
    if not matches:
        raise BusinessError("NOTHING_NEW", gettext("The file has no tracking number that is not already recorded."))
    problems = []
    for match in matches:
        try:
            _send(replace(ctx, request_id=ctx.request_id and f"{ctx.request_id}:{match.row_number}"), match)
        except BusinessError as refusal:
            problems.append(gettext("Row %(row)s: %(message)s") % {"row": match.row_number, "message": refusal.message})
    if problems:
        summary = gettext("%(count)s parcels were recorded. These changed during the import and were not:")
        raise BusinessError(
            "PARTLY_IMPORTED", "\n".join([summary % {"count": len(matches) - len(problems)}, *problems])
        )
    return matches[-1].fulfillment


def _send(ctx: Context, match: Match) -> None:
    label: dict[str, Any] = {
        "carrier_code": match.carrier_code,
        "tracking_no": match.tracking_no,
        "address_version": match.fulfillment.address_version,
    }
    if match.package:
        ship_package(ctx, match.package, **label)
    else:
        pack_parcel(ctx, match.fulfillment, quantity=match.quantity, **label)
