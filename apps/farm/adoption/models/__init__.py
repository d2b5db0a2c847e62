from apps.farm.adoption.models.adoptions import AdoptionAllocation, AdoptionOrder, AdoptionPlan, AdoptionRefund
from apps.farm.adoption.models.livestock import (
    AdoptionCategory,
    AllocationMode,
    Animal,
    Breed,
    BreedingBatch,
    Enclosure,
)

__all__ = [
    "AdoptionAllocation",
    "AdoptionCategory",
    "AdoptionOrder",
    "AdoptionPlan",
    "AdoptionRefund",
    "AllocationMode",
    "Animal",
    "Breed",
    "BreedingBatch",
    "Enclosure",
]
