"""Photos of damaged goods, for the claim that may follow."""

from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence import binding
from apps.attachments.evidence.forms import EvidenceInput
from apps.core.commands import Context, command
from apps.core.commands.forms import RemarkForm
from apps.overseas.inventory.commands.stacking import RECEIVE
from apps.overseas.inventory.models import Carton, StockPallet
from apps.overseas.resources.models import OverseasWarehouse


class PhotosForm(RemarkForm):
    field_order = ("evidence",)
    evidence = EvidenceInput(required=True)


@command("OS_CARTON_PHOTO", label=_("Photograph damage"), perm=RECEIVE, form=PhotosForm, parents=("plan",))
def photograph_carton(ctx: Context, carton: Carton, *, evidence: binding.Proof, remark: str = "") -> None:
    binding.require_room(binding.evidence_of(carton).count() + len(evidence))
    binding.bind_evidence(ctx, evidence, to=carton, about=[OverseasWarehouse(pk=carton.plan.warehouse_id)])


@command("OS_PALLET_PHOTO", label=_("Photograph damage"), perm="inventory.report_pallet", form=PhotosForm)
def photograph_pallet(ctx: Context, pallet: StockPallet, *, evidence: binding.Proof, remark: str = "") -> None:
    binding.bind_evidence(ctx, evidence, to=pallet, about=[OverseasWarehouse(pk=pallet.warehouse_id)])
