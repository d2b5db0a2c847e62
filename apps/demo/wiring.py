from apps.demo.play_provider import PROVIDERS, PlayDriver
from apps.payments.drivers import PLAY_DRIVERS

for provider in PROVIDERS:
    PLAY_DRIVERS.add(provider.value, PlayDriver(provider))
