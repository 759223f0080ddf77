"""Pages, figures and the formats that they are written in. Nothing here knows any feature's result.

To write a view, start with `sections.py`. To write a format, start with `page.py`.
"""
