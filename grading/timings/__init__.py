"""Presents what `bench` measured: as its own tables, beside other runs, and as drawings.

`saved` reads results, `columns` defines each figure once, and `layout` makes text of a table.
`bench_page` is what `bench` prints. For `compare`, `lineup` matches the rows of several files,
`tables` puts that into words, `formats` prints it, and `report` adds a `chart` and `timelines`.
"""
