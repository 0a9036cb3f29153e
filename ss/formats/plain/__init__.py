"""Plain text, which is also what a file of an unknown ending is taken for."""

from ss.formats.base import Format


class Text(Format):
    may_hold_png = True


class Prose(Text):
    endings = (".txt", ".text", ".md", ".markdown", ".rst")
    is_searched = True
