"""The least that a production install must set."""

import secrets

PRODUCTION = {
    "PRODUCTION": "1",
    "PUBLIC_URL": "https://farm.example.com",
    "SECRET_KEY": secrets.token_hex(32),
    "REDIS_URL": "redis://127.0.0.1/0",  # Never connected to.
}
