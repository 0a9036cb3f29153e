import signal
import subprocess

import pytest

BUSY = "$n = 0\nwhile true:\n%print $n\n$n = $n + 1\nend\n"


@pytest.mark.parametrize("word", ["main.ss", "repl"])
@pytest.mark.parametrize("ctrl_c", [signal.SIG_DFL, signal.SIG_IGN], ids=["foreground", "background"])
def test_sigterm_in_the_middle_of_a_statement_ends_it_with_no_traceback(spawn, folder, word, ctrl_c):
    (folder / "main.ss").write_text(BUSY)
    process = spawn(word, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, ctrl_c))
    print(BUSY, file=process.stdin, flush=True)
    assert process.stdout.readline() == "0\n"
    process.terminate()
    said = process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert "Interrupted." in said and "Traceback" not in said
