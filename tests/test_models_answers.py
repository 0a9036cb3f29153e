import anyio
import pytest

from ss.diagnostics import Problem
from ss.effects import AskModel
from ss.models.answers import ask
from ss.models.base import ChatRequest, Reply, Unusable
from ss.opcodes import ChoiceShape, ListShape, NumberShape, OptionalShape, PlainShape, RecordShape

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
