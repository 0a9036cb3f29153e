"""Rewrites Word's fields and content controls in place, so that only their results and answers remain as text."""

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement

from ss.formats.word.package import is_on, value, whole
from ss.formats.word.symbols import symbol

_BOXES = {True: "☒", False: "☐"}
_SHOWN = ("t", "sym", "tab", "br", "answer", "m_t")


@dataclass
class _Field:
    start: Element
    code: list[Element] = field(default_factory=list)
    result: list[Element] | None = None


def resolve_fields(root: Element) -> None:
    """Answers become `answer` elements, and what is not shown is emptied."""
    for control in list(root.iter("sdt")):
        _control(control)
    opened: list[_Field] = []
    for element in list(root.iter()):
        step = element.get("fldCharType") if element.tag == "fldChar" else None
        if step == "begin":
            opened.append(_Field(element))
        elif step == "separate" and opened:
            opened[-1].result = []
        elif step == "end" and opened:
            shown = _finish(opened.pop())
            if opened and opened[-1].result is None:
                opened[-1].code += shown
            elif opened and opened[-1].result == []:
                opened[-1].result = shown
        elif opened and element.tag in (*_SHOWN, "instrText"):
            (opened[-1].code if opened[-1].result is None else opened[-1].result).append(element)
        elif element.tag == "fldSimple" and element.find(".//t") is None:
            _answer(SubElement(SubElement(element, "r"), "t"), _drawn(element.get("instr", "")))


def _finish(done: _Field) -> list[Element]:
    """Hide a field's code, and give what it shows. A field that never ends hides nothing."""
    code = "".join(element.text or "" for element in done.code)
    answer = _form_answer(done) or ("" if done.result else _drawn(code))
    _blank(done.code)
    if not answer:
        return done.result or []
    _blank(done.result or [])
    _answer(done.start, answer)
    return [done.start]


def _form_answer(done: _Field) -> str:
    if (box := done.start.find("ffData/checkBox")) is not None:
        return _BOXES[is_on(box, "default" if box.find("checked") is None else "checked")]
    if (menu := done.start.find("ffData/ddList")) is not None:
        entries = dict(enumerate(entry.get("val", "") for entry in menu.findall("listEntry")))
        chosen = whole(value(menu, "result") or value(menu, "default"))
        return entries.get(chosen, "[The choice in this list was not read.]" if entries else "")
    return value(done.start, "ffData/textInput/default") if done.result is None else ""


def _drawn(code: str) -> str:
    """What a field shows that Word draws from its code, and stores no result for."""
    if found := re.match(r"(?i)\s*SYMBOL\s+(0x[0-9a-f]{1,6}|[0-9]{1,7})", code):
        font = re.search(r'\\f\s*(?:"([^"]*)"|(\S+))', code)
        return symbol(font[1] or font[2] or "" if font else "", int(found[1], 16 if "x" in found[1].lower() else 10))
    return f"[An old equation, in Word's code: {code.strip()}]" if re.match(r"(?i)\s*EQ\s", code) else ""


def _control(control: Element) -> None:
    if (content := control.find("sdtContent")) is None:
        content = SubElement(control, "sdtContent")
    shown = [element for element in content.iter() if element.tag in _SHOWN]
    text = "".join(element.text or "" for element in shown).strip()
    if control.find("sdtPr/checkbox") is not None and len(text) <= 1:
        answer = _BOXES[is_on(control, "sdtPr/checkbox/checked")]
    elif is_on(control, "sdtPr/showingPlcHdr"):
        answer = ""
    elif text or not (answer := _stored_answer(control)):
        return
    _blank(shown)
    if answer:
        holder = next(content.iter("p"), content)
        _answer(shown[0] if shown else SubElement(SubElement(holder, "r"), "t"), answer)


def _stored_answer(control: Element) -> str:
    for kind in control.findall("sdtPr/*"):
        if chosen := kind.get("lastValue"):
            return next((item.get("displayText", chosen) for item in kind if item.get("value") == chosen), chosen)
        if day := kind.get("fullDate"):
            return day[:10]
    return ""


def _blank(elements: list[Element]) -> None:
    for element in elements:
        element.tag, element.text = "blank", None


def _answer(element: Element, text: str) -> None:
    element.clear()
    element.tag, element.text = "answer", text
