"""The rules' error rates in simulated studies. Each table of docs/calibration.md has a module of its name here."""
