"""Makes Agent Skills folders."""

from pathlib import Path

FRONT = "---\nname: style\ndescription: Quokka rules for letters.\n---\n"
BODY = '# Wombat\n\nCharge $5 to $name, "${who}" and %write x.txt 1 \\n\n\n---\n\nBe brief.'
IMPORT = "import style from ./style/SKILL.md\n"


def save(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode() if isinstance(text, str) else text)


def make_skill(place="style"):
    script = "import sys\nprint('|'.join(sys.argv[1:]))\n"
    files = {"SKILL.md": f"{FRONT}\n{BODY}\n", "references/words.md": "Say $tea", "scripts/echo.py": script}
    save({f"{place}/{name}": text for name, text in files.items()})
