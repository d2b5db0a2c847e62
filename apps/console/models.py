"""The console has no tables of its own, but this module must exist for Django to make permissions under its label.

The tables of `support`, `ops` and `crmeb` were released under the label `console`, which addresses, roles and scripts
use. They keep it with `app_label`, so their migrations are in this app.
"""
