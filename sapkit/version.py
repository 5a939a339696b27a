"""The release. The package's metadata, new entries of a record and a report's provenance all read it here."""

__version__ = "0.2.0"
