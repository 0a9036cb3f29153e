"""An amount inside a quoted text: for a person, for a model and for another program."""

import pytest
from support.model_server import ModelServer
from support.web_server import Site


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("owes $due", "owes £1,250.50"),
        ("owes £$due", "owes £1,250.50"),
        ("owes $due GBP", "owes 1,250.50 GBP"),
        ("$kilos £$plain", "1.5 £2.50"),
        ("$plain €", "2.50 €"),
    ],
)
def test_an_amount_has_its_pence_and_one_sign(run, text, shown):
    assert run(f'$due = "£1,000" + 250.5\n$kilos = 1.5\n$plain = 2.5\n%print "{text}"').out == f"{shown}\n"


def test_an_amount_is_not_shown_under_another_currencys_sign(run, folder):
    with ModelServer(lambda body: "€5") as server:
        (folder / "config.toml").write_text(server.config)
        got = run('$due = infer "How much?"\n%print "£$due"\n%print (infer "private")')
    assert (got.status, got.out, len(server.requests)) == (1, "", 1) and "another currency than £" in got.err


def test_a_web_address_gets_plain_digits(run):
    with Site() as site:
        site.page("/1250.5", "found", "text/plain")
        assert run(f'$due = "£1,000" + 250.5\n%print (%fetch "{site.url}/$due")', "--allow-local").out == "found\n"
