from dataclasses import dataclass


@dataclass(frozen=True)
class ActingKey:
    """The API key through which an account acts in this request. It only ever takes access away."""

    id: int
    # For the audit log.
    label: str
    # The one object that it reaches.
    scope_type: str
    scope_object_id: int
    # Whole names of permissions, or their beginnings.
    permissions: tuple[str, ...]

    def allows(self, perm: str) -> bool:
        return perm.startswith(self.permissions)
