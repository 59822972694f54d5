"""Makes solid shapes from points on surfaces.

A foot is soft and sinks into the ground, so it would be caught between many small pieces. The ground is therefore cut
into patches that are as large as can be flat, and each becomes a few slabs that overlap. All else becomes boxes.

With points at most 5 cm apart and up to 5 mm of noise, the ground keeps its height to within 1 cm at 99 % of places.
A step's edge is right to about the spacing of the points, and a box to about 10 cm.
"""
