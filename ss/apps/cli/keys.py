"""Reads one key from a terminal, with no Enter after it."""

import os
import select
import sys

import anyio


async def key_pressed(prompt: str) -> str:
    if sys.platform == "win32":
        import msvcrt

        print(prompt, end="", file=sys.stderr, flush=True)
        if (key := msvcrt.getwch()) == "\x03":
            raise KeyboardInterrupt
    else:
        import termios
        import tty

        before = termios.tcgetattr(terminal := sys.stdin.fileno())
        try:
            tty.setcbreak(terminal, termios.TCSANOW)
            print(prompt, end="", file=sys.stderr, flush=True)
            await anyio.wait_readable(terminal)
            key = os.read(terminal, 1).decode(errors="replace")
            if key != "\n" and select.select([terminal], [], [], 0)[0]:  # an Enter typed with it answers nothing else
                os.read(terminal, 1)
        finally:
            termios.tcsetattr(terminal, termios.TCSANOW, before)
    print(key if key.isprintable() else "", file=sys.stderr)
    return key
