from apps.accounts.commands.emails import confirm_email
from apps.accounts.commands.merchants import edit_contact, edit_introduction
from apps.accounts.commands.passwords import change_password, issue_reset_link, set_password_by_link
from apps.accounts.commands.people import (
    add_merchant_login,
    create_staff,
    disable_account,
    edit_profile,
    edit_staff,
    enable_account,
    register_buyer,
    release_phone,
)
from apps.accounts.commands.scopes import grant_scope, revoke_scope, save_scope_set
from apps.accounts.commands.two_step import reset_two_step, turn_off_two_step, turn_on_two_step
from apps.accounts.service.commands import choose_workspaces, grant_duty, revoke_duty
from apps.accounts.sms import commands as sms
from apps.accounts.wechat import commands as wechat

__all__ = [
    "add_merchant_login",
    "change_password",
    "choose_workspaces",
    "confirm_email",
    "create_staff",
    "disable_account",
    "edit_contact",
    "edit_introduction",
    "edit_profile",
    "edit_staff",
    "enable_account",
    "grant_duty",
    "grant_scope",
    "issue_reset_link",
    "register_buyer",
    "release_phone",
    "reset_two_step",
    "revoke_duty",
    "revoke_scope",
    "save_scope_set",
    "set_password_by_link",
    "sms",
    "turn_off_two_step",
    "turn_on_two_step",
    "wechat",
]
