"""From a finding's runs to its evidence, and from evidence to a verdict. Real and simulated studies share this code."""
