from apps.catalog.commands import prices
from apps.catalog.commands.bulk_edit import edit_skus
from apps.catalog.commands.categories import set_category
from apps.catalog.commands.expiry import write_off_expired
from apps.catalog.commands.images import add_image, make_cover, remove_image
from apps.catalog.commands.lots import date_lot, write_off_units
from apps.catalog.commands.materials import (
    approve_material,
    expire_material,
    reject_material,
    remind_of_expiry,
    resume_sales,
    submit_material,
    void_material,
    waive_licence,
)
from apps.catalog.commands.new_product import create_product
from apps.catalog.commands.profiles import (
    approve_profile,
    create_profile,
    edit_profile,
    reject_profile,
    set_supply_eligibility,
    submit_profile,
)
from apps.catalog.commands.stock import adjust_stock

__all__ = [
    "add_image",
    "adjust_stock",
    "approve_material",
    "approve_profile",
    "create_product",
    "create_profile",
    "date_lot",
    "edit_profile",
    "edit_skus",
    "expire_material",
    "make_cover",
    "prices",
    "reject_material",
    "reject_profile",
    "remind_of_expiry",
    "remove_image",
    "resume_sales",
    "set_category",
    "set_supply_eligibility",
    "submit_material",
    "submit_profile",
    "void_material",
    "waive_licence",
    "write_off_expired",
    "write_off_units",
]
