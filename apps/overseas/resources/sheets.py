from django.utils.translation import gettext_lazy as _

from apps.core.operations.sheets import Loaded, Sheet, Upload, importable
from apps.core.spreadsheets.files import MAX_ROWS
from apps.overseas.resources import slot_lists
from apps.overseas.resources.commands import MANAGE, import_locations
from apps.overseas.resources.forms import WarehouseForm
from apps.overseas.resources.models import Location


def load(upload: Upload) -> Loaded:
    warehouse, slots = upload.options["warehouse"], slot_lists.slots_of(upload.rows)
    new = slot_lists.new_slots(warehouse, slots)
    if not upload.is_preview:
        import_locations(upload.ctx, warehouse, slots=slots)
    note = _("Warehouse: %(warehouse)s.") % {"warehouse": warehouse}
    return Loaded({slot.row for slot in new}, note=note)


importable(
    Location,
    Sheet(
        label=_("Import slots"),
        perm=MANAGE,
        hint=_("One row for each slot. Those that exist already stay as they are."),
        form=WarehouseForm,
        columns=slot_lists.columns,
        unique=slot_lists.UNIQUE,
        max_rows=MAX_ROWS,
        load=load,
    ),
)
