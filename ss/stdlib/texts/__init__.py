"""The tools for texts. `declarations` holds them all, and imports the longer ones' work on use.

`patterns` is %format, on `pattern_tokens`, `number_patterns` and `date_patterns`. `templates` is %fill, `proper_case`
is %title, and `searching` is %find.
"""
