"""The tests on Windows and under Wine: which are skipped and why, and how they keep text."""

import ctypes
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

ON_WINDOWS = sys.platform == "win32"
UNDER_WINE = ON_WINDOWS and hasattr(ctypes.cdll.ntdll, "wine_get_version")

# A reason, and parts of the ids of the tests that it holds for, in which * stands for anything.
NOT_ON_WINDOWS = {
    "one process cannot send another Ctrl-C or SIGTERM": """
        test_command.py::test_ctrl_c test_ctrl_c_stops_one_line test_stopping.py::*sigterm test_stopping.py::*ctrl_c
        test_http_guards_and_a_signal test_stdio_belongs_to_the_protocol test_a_cut_run_goes_on*SIGTERM
        test_a_cut_run_goes_on*SIGINT test_a_signal_ends_the_whole_tree test_a_second_signal_ends leaves_on_sigterm
        test_sigterm_works_where test_one_signal_stops_a_download test_ctrl_c_and_two_resumers while_it_waits*ctrl-c
        once_the_studio_has_ended test_studio.py::test_strangers_are_refused test_workers.py::test_ctrl_c
        test_stopping_at_once_cancels test_it_waits_for_workers embedded_model_holds_up test_sigterm_ends_a_worker
    """,
    "it has no pseudo-terminals": """
        test_command.py::test_terminal test_drawn_tables.py test_a_real_terminal test_a_terminal_confirms_once
        test_a_terminal_asks_with_the_preview on_a_real_terminal
    """,
    "it has no resource limits to set": "test_running_out_of_memory",
    "a file has no mode that keeps other users out": "test_no_log_shows_others_the_token",
    "it does not rename a folder that a process is in": "test_it_stops_when_its_folder_is_renamed",
    "it has no /bin/sh, echo or the like": """
        test_commands_are_found_through_pathext needs_setting_up?shell replaced_during_its_run*shell
        test_a_file_that_a_command_names_starts_no_run test_settings_as_editors_write_them test_shell_errors*sleep
    """,
}


def reason_to_skip(test):
    for reason, parts in NOT_ON_WINDOWS.items() if ON_WINDOWS else ():
        if any(fnmatchcase(test, f"*{part}*") for part in parts.split()):
            return f"Windows: {reason}"
    return None


def has_mode(path, mode):
    """Whether a file has these permissions. Windows has none to check."""
    return ON_WINDOWS or Path(path).stat().st_mode & 0o777 == mode


def skip_for_link(target, link, *_, **__):
    """Stands in for os.symlink under Wine."""
    if not str(link).endswith("current"):  # pytest's own, to its latest folder
        pytest.skip("Wine: it reports a symbolic link as made, and makes none")


def keep_text_as_typed():
    """Make the tests' own read_text and write_text use UTF-8 and plain line ends. The product's keep Windows' ways."""
    tests = str(Path(__file__).parents[1])

    def with_defaults(method, **defaults):
        def call(path, *args, **options):
            if sys._getframe(1).f_code.co_filename.startswith(tests):
                options = defaults | options
                if len(args) > ("newline" in defaults):  # the encoding is among them
                    del options["encoding"]
            return method(path, *args, **options)

        return call

    Path.read_text = with_defaults(Path.read_text, encoding="utf-8")
    Path.write_text = with_defaults(Path.write_text, encoding="utf-8", newline="")
