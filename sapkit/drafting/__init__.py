"""Guessing what results files hold, when there is no plan yet to say, and drafting that plan."""
