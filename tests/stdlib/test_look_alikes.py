"""A fuzzy match does not take one name for another."""

import pytest

from ss.stdlib.tables.similarity import BETWEEN_FIELDS, best_fits

OTHERS = [
    ("Maria Santos", "Mario Santos"), ("Northgate Foods", "Southgate Foods"), ("Eastfield School", "Westfield School"),
    ("Bank of Austria", "Bank of Australia"), ("Daniel Cruz", "Daniela Cruz"), ("Paul Webb", "Pauline Webb"),
    ("Ryan Cole", "Bryan Cole"), ("Carol Diaz", "Carlo Diaz"), ("Tom Johnson", "Tom Johnston"),
    ("Eva Andersen", "Eva Anderson"), ("Maria Lopez", "Marina Lopez"), ("Christian Berg", "Christina Berg"),
]  # fmt: skip
SLIPS = [
    ("Acme Ltd", "ACME"), ("Café Müller", "Cafe Muller"), ("Delta Intl", "Delta International"),
    ("Phillip Webb", "Philip Webb"), ("Jonh Smith", "John Smith"), ("Michael Okafor", "Micheal Okafor"),
    ("Birch Enginearing", "Birch Engineering"), ("Northwnd Trading", "Northwind Trading"),
]  # fmt: skip


@pytest.mark.parametrize(("one", "other"), OTHERS)
def test_another_name_is_doubtful_unless_a_second_field_agrees(one, other):
    assert best_fits({0: one}, {0: other}, True) == best_fits({0: other}, {0: one}, True) == {0: ([0], False)}
    assert best_fits({0: one}, {0: other}, True, confirmed=True) == {0: ([0], True)}
    assert best_fits({0: f"{one}{BETWEEN_FIELDS}Leeds"}, {0: f"{other}{BETWEEN_FIELDS}LEEDS"}, True) == {0: ([0], True)}


@pytest.mark.parametrize(("one", "other"), SLIPS)
def test_a_slip_still_matches(one, other):
    assert best_fits({0: one}, {0: other}, True) == {0: ([0], True)}
