"""The ready-made roles, by the names that the tables of access and of commands use."""

STAFF = {"operator", "warehouse", "overseas", "finance", "reviewer", "support", "system"}
SELLERS = {
    "manager": "merchant",
    "goods": "merchant_goods",
    "shipping": "merchant_shipping",
    "books": "merchant_finance",
}
