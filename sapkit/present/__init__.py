"""The sentences, tables and figures that the chapters show."""
