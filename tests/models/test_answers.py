import json

import anyio
import pytest

from ss.lang.diagnostics import Problem
from ss.lang.effects import AskModel
from ss.lang.opcodes import ChoiceShape, ListShape, NumberShape, OptionalShape, PlainShape, RecordShape
from ss.models.answers.infer import ask
from ss.models.base import ChatRequest, Reply, Unusable

TEXT, YES_NO, DATE = (PlainShape(shape=name) for name in ("text", "yes/no", "date"))
KIND = ChoiceShape(options=("billing", "bug", 3))
BILL = RecordShape(fields=(("total", NumberShape()), ("due", OptionalShape(of=DATE))))


class Scripted:
    name = "scripted"

    def __init__(self, *answers):
        self.answers, self.requests, self.paid = list(answers), [], []

    async def complete(self, request):
        self.requests.append(request)
        if isinstance(answer := self.answers.pop(0), Exception):
            raise answer
        return Reply(answer, 1, 1)

    def ask(self, shape):
        return anyio.run(ask, self, AskModel("Question {x}", shape, max_tokens=7), self.paid.append)


def test_with_no_shape_the_model_sees_only_the_prompt():
    model = Scripted("42")
    assert model.ask(None) == "42"
    assert model.requests == [ChatRequest([{"role": "user", "content": "Question {x}"}], max_tokens=7)]


@pytest.mark.parametrize(
    ("shape", "answer", "value"),
    [
        (YES_NO, '{"answer": false}', False),
        (YES_NO, "Yes.", True),
        (NumberShape(), "42", 42),
        (NumberShape(between=(1, 5)), "**4.5**", 4.5),
        (KIND, "Billing.", "billing"),
        (KIND, '{"answer": "3"}', 3),
        (DATE, "2026-02-28", "2026-02-28"),
        (TEXT, "1.50", "1.50"),
        (TEXT, '{"answer": "Hi."}', "Hi."),
        (OptionalShape(of=NumberShape()), "None", None),
        (ListShape(), '```json\n["a", 1]\n```', ["a", 1]),
        (ListShape(of=BILL), '{"answer": [{"total": "7", "extra": 1}]}', [{"total": 7, "due": None}]),
        (RecordShape(fields=(("answer", TEXT),)), '{"answer": "x"}', {"answer": "x"}),
    ],
)
def test_clear_answers(shape, answer, value):
    assert repr(Scripted(answer).ask(shape)) == repr(value)


@pytest.mark.parametrize(
    ("shape", "answer"),
    [
        (YES_NO, "Yes and no"),
        (YES_NO, "1"),
        (NumberShape(), "1,234"),
        (NumberShape(), "true"),
        (NumberShape(), "NaN"),
        (NumberShape(between=(1, 5)), "6"),
        (KIND, "not billing"),
        (DATE, "2026-02-30"),
        (TEXT, '{"answer": "broken'),
        (ListShape(), "a, b"),
        (BILL, '{"due": null}'),
    ],
)
def test_unclear_answers_get_three_tries(shape, answer):
    model = Scripted(*[answer] * 3)
    with pytest.raises(Problem, match="After 3 tries"):
        model.ask(shape)
    assert len(model.paid) == 3


def test_the_model_is_told_what_was_wrong():
    model = Scripted("{}", '{"total": 2, "due": null}')
    assert model.ask(BILL) == {"total": 2, "due": None}
    assert 'no field "total"' in model.requests[1].messages[-1]["content"]
    schema = model.requests[0].schema
    assert (schema["required"], schema["additionalProperties"]) == (["total", "due"], False)


def test_a_cut_answer_is_still_paid_for():
    model = Scripted(Unusable("Cut.", "More.", Reply("", 5, 7)))
    with pytest.raises(Problem, match="Cut"):
        model.ask(None)
    assert model.paid == [Reply("", 5, 7)]


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{1}{2} \times \beta",
        r"\nu",
        r"E = h\nu",
        r"$\rho$ and \theta, \tau, \nabla f, a \neq b",
        r"5 \text{ kg}",
        r"\underline{x} + \sqrt{2} \cdot \alpha",
        r"\left( x \right) \, \{1\} 5\%",
        r"x \to 0, a \ne b, \tan(x)",
        r"\begin{bmatrix} \bar x \end{bmatrix} \forall \textbf{v}",
    ],
)
def test_latex_survives_with_one_backslash_or_two(latex):
    assert Scripted(f'{{"answer": "{latex}"}}').ask(TEXT) == latex
    assert Scripted(json.dumps({"answer": [latex]})).ask(ListShape(of=TEXT)) == [latex]


@pytest.mark.parametrize(
    "text",
    [
        "one\ntwo\tthree\r\nfour",
        "Fruit,\ne.g. apples\ne-mail me\nunder\nnot\nequal",
        "Steps: \ni) mix\ne) bake",
        "x = y\ni = 0\nu = 2\ne = 3",
        "name\ttext\tan apple\there",
        "a\ne\ni\no",
        'café "quoted" C:\\new\\table',
        "$\\frac{1}{2}$\nu is next",
    ],
)
def test_real_escapes_keep_working(text):
    assert Scripted(json.dumps({"answer": text})).ask(TEXT) == text


def test_latex_and_line_breaks_in_one_answer():
    assert Scripted(r'{"answer": "So:\n\frac{a}{b}\nThen\t\nu"}').ask(TEXT) == "So:\n\\frac{a}{b}\nThen\t\\nu"


def test_a_path_with_single_backslashes_is_asked_for_again():
    assert Scripted(r'{"answer": "C:\data\new"}', r'{"answer": "C:\\data\\new"}').ask(TEXT) == r"C:\data\new"
