"""A model judge, corrected by reference labels: what each says alone, how they agree, and how many labels to get."""
