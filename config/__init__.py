import gc

__version__ = "0.2.0"

# Every query makes hundreds of short-lived objects. At the default of 700, the collector takes a twentieth of the time.
gc.set_threshold(20_000)
