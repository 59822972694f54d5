"""Makes solid shapes from points on surfaces.

A foot is soft and sinks into the ground, so it would be caught between many small pieces. The ground is therefore cut
into patches that are as large as can be flat, and each becomes a few slabs that overlap. All else becomes boxes.
"""
