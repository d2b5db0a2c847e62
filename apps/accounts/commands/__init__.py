from apps.accounts.commands.people import (
    change_password,
    create_staff,
    disable_account,
    edit_staff,
    enable_account,
    issue_reset_link,
    register_buyer,
    set_password_by_link,
)
from apps.accounts.commands.scopes import grant_scope, revoke_scope

__all__ = [
    "change_password",
    "create_staff",
    "disable_account",
    "edit_staff",
    "enable_account",
    "grant_scope",
    "issue_reset_link",
    "register_buyer",
    "revoke_scope",
    "set_password_by_link",
]
