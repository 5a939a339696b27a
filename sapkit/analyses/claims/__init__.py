"""A paper's sentences, each against the evidence that it rests on."""
