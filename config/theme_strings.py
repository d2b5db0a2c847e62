"""Strings of the admin theme, which ships no Chinese. Listing them here puts them in the project's catalogue."""

from django.utils.translation import gettext_noop as _

STRINGS = (
    _("Apply Filters"),
    _("Cancel"),
    _("Choose file to upload"),
    _("Click to download"),
    _("Dark"),
    _("Date"),
    _("Expand row"),
    _("False"),
    _("General"),
    _("Go back"),
    _("Image preview"),
    _("Light"),
    _("Next"),
    _("No data"),
    _("No results found"),
    _("No results matching your query"),
    _("Previous"),
    _("Reset filters"),
    _("Return to site"),
    _("Search apps and models..."),
    _("Select value"),
    _("This page yielded into no results. Create a new item or reset your filters."),
    _("Toggle password visibility"),
    _("True"),
    _("Type to search"),
    _("Welcome back to"),
    _("You have been successfully logged out from the administration"),
)
