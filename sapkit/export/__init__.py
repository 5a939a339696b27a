"""What leaves the report: tables for a paper, a pull request's comment, boards, and a registry's form."""
