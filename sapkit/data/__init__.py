"""What the plan makes of a table: dispositions, endpoint values, and two arms' runs on one grid."""
