"""Triggers in plain English."""

import json

import pytest
from support.scripted_decoder import decoder_server


def explained(command, lines, *flags):
    got = command("explain", "\n".join([*lines, "%print 1"]), "--json", *flags)
    return [each.get("exact") or each["error"] for each in json.loads(got.out)[:-1]]


@pytest.fixture
def read(command, folder):
    def call(line, code):
        with decoder_server({line: code}) as server:
            (folder / "config.toml").write_text(server.config)
            return explained(command, [line])[0]

    return call


@pytest.mark.parametrize(
    ("line", "code", "exact"),
    [
        ("every weekday at 8", "time=8:00 days=MON-FRI", "0 8 * * MON-FRI"),
        ("every weekday at 8", '"0 8 * * 1-5"', "0 8 * * 1-5"),
        ("on Fridays at 5:05 pm", "time=17:05 days=FRI", "5 17 * * FRI"),
        ("on the 15th at half past nine", "time=09:30 date=15", "30 9 15 * *"),
        ("at midnight", "time=00:00", "0 0 * * *"),
        ("every ten minutes", "minutes=10", "*/10 * * * *"),
        ("each hour", "hours=1", "0 * * * *"),
    ],
)
def test_schedules(read, line, code, exact):
    assert read(line, f"trigger every {code}") == [f'trigger every "{exact}"']


@pytest.mark.parametrize(
    ("line", "code", "why"),
    [
        ("at 9:30", "every time=9:00", 'what to do with "30"'),
        ("every 45 minutes", "every minutes=45", "does not go into 60"),
        ("when a csv is put in inbox", 'file "outbox/*.csv" -> $file', "not understood"),
        ("when a file is put in ./a/*.csv", 'file "a/*" -> $file', 'what to do with "./a/*.csv"'),
    ],
)
def test_what_is_invented_or_dropped_is_refused(read, line, code, why):
    assert why in read(line, f"trigger {code}")


def test_a_trigger_declares_its_input_and_is_locked(command, folder):
    line = "when a csv is put in the inbox folder"
    with decoder_server({line: 'trigger file "inbox/*.csv" -> $file'}) as server:
        (folder / "config.toml").write_text(server.config)
        assert command("lock", f"{line}\n%print 1").status == 0
    exact = ["input $file as text", 'trigger file "inbox/*.csv" -> $file']
    assert explained(command, [line], "--decode", "never") == [exact]


@pytest.mark.real_model
def test_the_embedded_model_reads_triggers(command):
    assert explained(command, ["every weekday at 8", "when a new csv file arrives in the inbox folder"]) == [
        ['trigger every "0 8 * * MON-FRI"'],
        ["input $file as text", 'trigger file "inbox/*.csv" -> $file'],
    ]
