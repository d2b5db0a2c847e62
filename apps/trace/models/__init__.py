from apps.trace.models.archives import Archive, ArchiveLink, ArchiveVersion
from apps.trace.models.materials import ArchiveMaterial
from apps.trace.models.warnings import PublicWarning

__all__ = ["Archive", "ArchiveLink", "ArchiveMaterial", "ArchiveVersion", "PublicWarning"]
