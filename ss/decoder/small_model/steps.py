"""Cuts a line that holds several steps, since a small model drops one when it has to write them all at once."""

import re

from ss.decoder.line import LooseLine
from ss.decoder.small_model import tables

_ORDERS = """open load read import combine keep remove delete drop filter sort order rank add make put trim strip
    replace rename round convert fill group total sum subtotal pivot count take find get pick look bring calculate
    compute work show display print list tell give save write export dedupe de-dupe exclude leave lose ditch clean
    tidy set change turn stack infer arrange throw"""
_ORDER = rf"(?:please |also |just |only |finally,? |now )?(?:{'|'.join(_ORDERS.split())})\b"
_BLOCK = re.compile(
    r"(?i)(?:if|when\w*|unless|while|until|for (?:each|every|all)|otherwise|else|or|every|each|try|to)\b"
)
_SENTENCE = re.compile(r"(?<=[\w\"”')%][.?!])(?<!\be\.g\.)(?<!\bi\.e\.)\s+(?=[A-Z])|;\s+(?:and |then )*")
_THEN = re.compile(rf"(?i),?\s+(?:and )?(?:then|after that,?) (?={_ORDER})")
_AND = re.compile(rf"(?i)(?:,? and|,) (?={_ORDER})")
_NAMING = re.compile(
    r"(?i)(?:save|keep|put|write|store) (?:it|that|them|the \w+) (?:as|in|into|to) (?!\S+\.\w|.*\b(?:file|folder)\b)"
)


def steps_of(line: LooseLine) -> list[str]:
    """The line's steps in its own words. Most lines are one."""
    is_about_tables = tables.is_about(line) or tables.has_table_file(line.source)
    if _BLOCK.match(line.source):
        return [line.source]
    hidden = line.source  # its quoted texts hold no step
    for piece in (piece for piece in line.pieces if piece.kind == "quoted"):
        hidden = hidden.replace(piece.text, piece.text[0] + "_" * (len(piece.text) - 2) + piece.text[-1])
    patterns = (_SENTENCE, _THEN, _AND) if is_about_tables else (_SENTENCE, _THEN)
    cuts = sorted({found.span() for pattern in patterns for found in pattern.finditer(hidden)})
    steps, start = list[str](), 0
    for end, after in cuts:
        so_far, rest = line.source[start:end], line.source[after:]
        is_sentence = bool(_SENTENCE.match(hidden, end))
        is_order = re.match(f"(?i){_ORDER}", tables.plainly(so_far)) or tables.asks(so_far)
        if (
            end <= start
            or not (is_order or is_sentence)
            or _NAMING.match(rest)
            or (_BLOCK.match(so_far) and not is_sentence)
        ):
            continue
        if not is_about_tables and so_far.endswith(("?", "!")):  # a condition or a remark, for what follows
            continue
        if not (is_about_tables and _is_one_query(so_far, rest, is_sentence)):
            steps.append(so_far)
            start = after
    return [*steps, line.source[start:]]


def _is_one_query(so_far: str, rest: str, is_sentence: bool) -> bool:
    """As a question is with what it says next of its answer, and as two changes to one column are."""
    following = re.split(r"[,;]|\. | and ", rest)[0]
    if tables.has_table_file(following) or tables.has_table_file(so_far) or re.match(r"(?i)infer\b", rest):
        return False
    if tables.asks(so_far):
        return not is_sentence or not following.endswith("?")
    if re.match(r"(?i)(?:look|bring|work out|calculate|compute|group|pivot|make a pivot)", so_far) and not is_sentence:
        return not re.match(r"(?i)(?:sort|show|keep|remove|delete|drop)\b", rest)
    changes = r"(?i)(?:make|put|trim|strip|round|convert|turn|clean|tidy|replace)\b"
    return (
        not is_sentence
        and bool(re.match(changes, rest) and re.match(rf"{changes}|add\b", so_far))
        and "column" not in following.lower()
    )
