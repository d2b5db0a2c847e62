from apps.farm.adoption.commands.breeds import (
    disable_breed,
    disable_category,
    disable_enclosure,
    enable_breed,
    enable_category,
    enable_enclosure,
    set_breed_picture,
)
from apps.farm.adoption.commands.livestock import (
    close_batch,
    mark_dead,
    move_animal,
    record_death,
    record_health,
    record_leaving,
    resize_batch,
    set_animal_picture,
    set_batch_picture,
)
from apps.farm.adoption.commands.ordering import adopt

__all__ = [
    "adopt",
    "close_batch",
    "disable_breed",
    "disable_category",
    "disable_enclosure",
    "enable_breed",
    "enable_category",
    "enable_enclosure",
    "mark_dead",
    "move_animal",
    "record_death",
    "record_health",
    "record_leaving",
    "resize_batch",
    "set_animal_picture",
    "set_batch_picture",
    "set_breed_picture",
]
