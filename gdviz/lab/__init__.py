"""The interactive page. It is not called explore, since a package of that name would hide `gdviz.explore`."""
