from apps.accounts.standing_access import STANDING_ACCESS
from apps.overseas.resources.keys.standing_access import MakersKeys

STANDING_ACCESS.add("API keys", MakersKeys())
