"""The shipped examples, which are the studio's templates. The everyday jobs come first."""

import os
import re
import shutil
from pathlib import Path

from ss.apps.studio.folder import Folder, Forbidden
from ss.host import disk
from ss.prompts import SHIPPED
from ss.runtime.loading.lock import lock_path

JOBS = {
    "job_label.ss": "Label messages",
    "job_reconcile.ss": "Match payments",
    "job_report.ss": "Write a report",
    "job_ask.ss": "Ask your documents",
    "job_mail.ss": "Answer mail",
    "job_notify.ss": "Post a digest",
    "job_chase.ss": "Chase invoices",
}
# What the user must do before an example can work. The page says it, and the copy ends with it as comments.
SET_UP = {
    "job_notify.ss": [
        'Under "Before you run", give the address of your own webhook. The default is only a placeholder.',
        "If it needs a token, copy the lines of examples/job_notify.toml into config.toml in this folder, and put "
        "your webhook's site in place of https://hooks.example.com.",
        "Then close the studio, set the environment variable HOOK_TOKEN to the token, and start the studio again.",
    ],
    "job_chase.ss": [
        "A trial shows every mail and sends none, so it needs no set-up.",
        'To send, put your own addresses in the workbook, and your account in config.toml: see "Mail" in the manual.',
    ],
}


def examples() -> dict[str, str]:
    """The file name of each, with its opening comment."""
    place = {name: at for at, name in enumerate([*JOBS, "hello.ss"])}
    paths = sorted((SHIPPED / "examples").glob("*.ss"), key=lambda path: (place.get(path.name, len(place)), path.stem))
    return {path.name: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for path in paths}


def copy_example(folder: Folder, name: str) -> str:
    """Copy an example with its lock and the sample files and settings that it names, and return the copy's name."""
    if name not in examples():
        raise Forbidden(f"There is no example called {name}.", "Pick one from the list.")
    source = SHIPPED / "examples" / name
    names = (f"{source.stem}{f'-{number}' if number > 1 else ''}.ss" for number in range(1, 10_000))
    copy, text = next(each for each in names if not os.path.lexists(each)), source.read_text(encoding="utf-8")
    steps = "".join(f"# {step}\n" for step in SET_UP.get(name, ()))
    folder.save(copy, f"{text}\n# To set this up in the studio:\n{steps}" if steps else text, None)
    wanted = {lock_path(source): lock_path(Path(copy)).name} if lock_path(source).exists() else {}
    # A sample's folder comes whole, since one of its files may name another.
    for above, sample in re.findall(r"(examples/|\./)(data/[\w.-]+|job_\w+\.toml)", text):
        found = SHIPPED / "examples" / sample
        files = [each for each in (found, *found.rglob("*")) if each.is_file() and each.suffix != ".pyc"]
        wanted |= {each: str(Path(above, sample, each.relative_to(found))) for each in files}
    for original, place in wanted.items():
        if not os.path.exists(place):
            target = folder.file(place)
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(original, target)
            except OSError as error:
                raise disk.file_problem("copy the example's", target, error) from None
    return copy
