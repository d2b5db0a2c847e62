from apps.trace.commands.drafting import draft_version, open_for_output, open_for_production
from apps.trace.commands.materials import add_material, expire_material, remind_of_expiry, void_material
from apps.trace.commands.publishing import (
    approve_version,
    publish_version,
    reject_version,
    submit_version,
    withdraw_archive,
)

__all__ = [
    "add_material",
    "approve_version",
    "draft_version",
    "expire_material",
    "open_for_output",
    "open_for_production",
    "publish_version",
    "reject_version",
    "remind_of_expiry",
    "submit_version",
    "void_material",
    "withdraw_archive",
]
