"""Sizing, simulation, and whether a plan can succeed."""
