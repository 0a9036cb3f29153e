"""Outlook's .msg and winmail.dat files, made on the spot. A mail, recipient or attachment is {property: value}."""

from struct import pack

_END, _FREE = 0xFFFFFFFE, 0xFFFFFFFF


def compound_file(tree):
    """Office's container for a tree of {name: bytes or tree}. Each stream is under 4,096 bytes."""
    entries, small, links = [], bytearray(), []

    def add(name, held):
        entries.append(entry := {"name": name, "kind": 1, "next": _FREE, "child": _FREE, "start": _END, "size": 0})
        if isinstance(held, dict):
            before, link = entry, "child"
            for each in sorted(held, key=lambda each: (len(each), each.upper())):
                before[link] = len(entries)
                before, link = add(each, held[each]), "next"
        else:
            entry |= {"kind": 2, "start": len(links) if held else _END, "size": len(held)}
            links.extend(_chain(len(links), -(-len(held) // 64)))
            small.extend(_filled(held, 64))
        return entry

    add("Root Entry", tree).update(kind=5, start=1, size=len(small))
    listing = b"".join(
        pack("<64sHBB3I36xIQ", each["name"].encode("utf-16-le"), 2 * len(each["name"]) + 2, each["kind"], 1, _FREE,
             each["next"], each["child"], each["start"], each["size"])
        for each in entries
    )  # fmt: skip
    areas = [_filled(bytes(small), 512), _filled(pack(f"<{len(links)}I", *links), 512, b"\xff"), _filled(listing, 512)]
    table, starts = [0xFFFFFFFD], []
    for area in areas:
        starts.append(len(table))
        table += _chain(len(table), len(area) // 512)
    head = bytes.fromhex("d0cf11e0a1b11ae1") + pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    head += pack("<9I", 1, starts[2], 0, 4096, starts[1], len(areas[1]) // 512, _END, 0, 0)
    return b"".join(_filled(each, 512, b"\xff") for each in (head, pack(f"<{len(table)}I", *table), *areas))


def _chain(first, count):
    return [*range(first + 1, first + count), _END][:count]


def _filled(data, size, filler=b"\0"):
    return data + filler * (-len(data) % size)


def _typed(tag, value):
    """Its type and bytes. A bytearray is text in a code page."""
    if isinstance(value, int):
        return (0x40, pack("<Q", value)) if tag == 0x39 else (3, pack("<I", value))
    if isinstance(value, str):
        return 0x1F, value.encode("utf-16-le")
    return 0x1E if isinstance(value, bytearray) else 0x102, bytes(value)


def _storage(item, skipped):
    tree = {"__properties_version1.0": bytes(skipped)}
    for tag, value in item.items():
        if isinstance(value, list):
            tree |= {f"__{tag}_version1.0_#{at:08X}": _storage(each, 8) for at, each in enumerate(value)}
        elif isinstance(value, dict):
            tree["__substg1.0_3701000D"] = _storage(value, 24)
        elif isinstance(value, int):
            kind, stored = _typed(tag, value)
            tree["__properties_version1.0"] += pack("<HH4x8s", kind, tag, stored)
        else:
            kind, stored = _typed(tag, value)
            tree[f"__substg1.0_{tag:04X}{kind:04X}"] = stored
    return tree


def msg(mail):
    """Its "recip" and "attach" are lists, and an attachment's data may be another mail."""
    return compound_file(_storage(mail, 32))


def _properties(item):
    found = []
    for tag, value in item.items():
        if not isinstance(value, list):
            kind, stored = (0x0D, bytes(16) + winmail(value)) if isinstance(value, dict) else _typed(tag, value)
            sized = b"" if isinstance(value, int) else pack("<II", 1, len(stored))
            found.append(pack("<HH", kind, tag) + sized + _filled(stored, 4))
    return pack("<I", len(found)) + b"".join(found)


def winmail(mail):
    def attribute(level, name, stored):
        return pack("<BHHI", level, name, 6, len(stored)) + stored + pack("<H", sum(stored) & 0xFFFF)

    people = mail.get("recip", [])
    made = b"\x78\x9f\x3e\x22\x01\0" + attribute(1, 0x9003, _properties(mail))
    made += attribute(1, 0x9004, pack("<I", len(people)) + b"".join(map(_properties, people)))
    for each in mail.get("attach", []):
        made += attribute(2, 0x9002, bytes(14)) + attribute(2, 0x9005, _properties(each))
    return made
