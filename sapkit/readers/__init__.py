"""From the files that people have to one tidy table, with a row for each run.

Results pass through in one direction. `formats` reads each file that `files` finds as a `Sheet` of untyped columns;
a harness's logs become sheets together, in `harness.combining`. `arranging` types the columns that a `Request` asks
for, and `reading` stacks them into the `Table` that the rest of sapkit sees.
"""
