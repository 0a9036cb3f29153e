"""Answers from examples: the checks, which way answers, and what a server is shown."""

import json
import zlib
from pathlib import Path

import anyio
import numpy as np
import pytest
from support.model_server import ModelServer

from ss.lang import opcodes as op
from ss.lang.effects import AskModel
from ss.models.answers.classifier import Classifier
from ss.models.answers.learner import Asking, Learner
from ss.vm.examples import examples_in

TOPICS = {"pets": "cat dog hamster rabbit", "food": "soup bread cheese apple", "cars": "tyre brake engine wheel"}
EXAMPLES = [
    {"Text": f"{one} {other}", "Answer": label.upper()}
    for label, words in TOPICS.items()
    for one in words.split()
    for other in words.split()
]
LOOP = """$known = %from_json (%read known.json)
$how = "Pick a topic."
for each $text in {texts}:
    %print (infer "$how $text" as one of "pets", "food", "cars" with examples=$known {more})
end"""


@pytest.fixture
def by_words(monkeypatch):
    """A stand-in for the sentence model, to which texts are alike if they share words."""

    async def embed(model, texts):
        vectors = np.zeros((len(texts), 1, 512), np.float32)
        for at, text in enumerate(texts):
            vectors[at, 0, [zlib.crc32(word.encode()) % 512 for word in text.split()]] = 1
        return [*vectors]

    async def load(model):
        pass

    monkeypatch.setattr("ss.models.embedded.sentences.SentenceModel.embed", embed)
    monkeypatch.setattr("ss.models.embedded.sentences.SentenceModel.load", load)


@pytest.fixture
def label(run):
    def call(texts, examples=EXAMPLES, more="", *flags):
        Path("known.json").write_text(json.dumps(examples))
        return run(LOOP.format(texts=json.dumps(texts), more=more), *flags)

    return call


@pytest.fixture
def server(folder):
    with ModelServer(lambda body: '{"answer": "food"}') as server:
        Path("config.toml").write_text(server.config)
        yield server


def test_this_computer_answers_from_the_examples_and_it_is_journaled(by_words, label, strusky):
    got = label(["a new brake", "cat and dog"], EXAMPLES, "confidence=true")
    answers = [*map(json.loads, got.out.splitlines())]
    assert [each["answer"] for each in answers] == ["cars", "pets"] and answers[1]["confidence"] > 0.9
    assert got.err.count("48 of the 48 examples right") == 1
    assert strusky("replay").out == got.out and "from the examples" in strusky("show").out
    assert "examples=$known" in json.loads(strusky("audit", "main.ss", "--json").out)["infers"][0]["detail"]


def test_a_server_is_shown_the_nearest_examples(by_words, label, server):
    assert label(["soup"]).out == "food\n"
    sent = server.requests[0]["messages"][0]["content"]
    assert sent.startswith("Pick a topic. soup") and "Text: soup soup\nAnswer: food" in sent
    assert sent.count("Text: ") == 12


def test_with_an_accuracy_only_the_unsure_rows_are_sent(by_words, label, server):
    assert label(["dog cat", "no idea"], EXAMPLES, "accuracy=0.9").out == "pets\nfood\n"
    assert [body["messages"][0]["content"][:21] for body in server.requests] == ["Pick a topic. no idea"]


def test_other_examples_are_another_request(by_words, label, server):
    for examples in (EXAMPLES, EXAMPLES, EXAMPLES[1:]):
        label(["soup"], examples, "", "--reuse")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("examples", "more", "status", "said"),
    [
        ([*EXAMPLES, {"text": "bus", "answer": "car"}], "", 1, 'Row 49 of the examples has the answer "car"'),
        ([{"text": "cat", "label": "pets"}], "", 1, 'has no "answer"'),
        (["cat"], "", 1, "no table"),
        (EXAMPLES, "accuracy=95", 1, "accuracy=0.95"),
        (EXAMPLES[:32], "accuracy=0.9", 0, 'No example has the answer "cars"'),
        (EXAMPLES[15:18], "accuracy=0.9", 0, "Too few examples"),
        ([*EXAMPLES, {"text": "bus", "answer": ""}], "", 0, "Left out 1 example"),
        (EXAMPLES, "accuracy=0.999", 0, "cannot prove 99.9%"),
    ],
)
def test_what_is_wrong_with_examples_is_said(by_words, label, server, examples, more, status, said):
    got = label(["cat"], examples, more)
    assert (got.status, said in got.err) == (status, True), got.err


def test_an_accuracy_needs_examples_and_a_choice(run):
    assert "needs examples" in run('$a = infer "Hi" with accuracy=0.9').err


@pytest.mark.parametrize(
    ("model_is_right", "answer"), [(True, "The language model answers"), (False, "sentence model answers")]
)
def test_the_examples_decide_which_way_answers(by_words, model_is_right, answer):
    rows = [{"text": f"{f'not{n} ' * (n % 2)}good w{n // 2} x{n // 2}", "answer": n % 2 == 0} for n in range(20)]
    shape, said = op.PlainShape(shape="yes/no"), []

    async def ask(effect):
        assert effect.prompt.startswith("Happy? ")
        return {"answer": ("not" in effect.prompt) != model_is_right, "confidence": 0.8}

    effect = AskModel("Happy? not good", shape, examples=examples_in(rows, shape), pieces=("Happy? ", "not good", ""))
    found = anyio.run(Learner(said.append).answer, effect, Asking(ask, ask, True))
    assert answer in said[-1] and (found is False or not model_is_right)


@pytest.mark.parametrize("count", [300, 2_400])
def test_confidence_means_what_it_says(count):
    dice = np.random.default_rng(count)
    centres = dice.normal(size=(6, 24))

    def drawn(size):
        labels = dice.integers(0, 6, size)
        vectors = centres[labels] + dice.normal(size=(size, 24)) * 2
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), labels.tolist()

    classifier = Classifier(*drawn(count), centres / np.linalg.norm(centres, axis=1, keepdims=True))
    vectors, labels = drawn(1_500)
    chosen, confidence = np.array([*map(classifier.choose, vectors)]).T
    right = chosen == labels
    assert 0.6 < right.mean() < 0.95 and abs(confidence.mean() - right.mean()) < 0.06
    assert right[confidence >= classifier.least_confidence(0.95)].mean() >= 0.94


@pytest.mark.real_model
def test_the_real_sentence_models_label_by_meaning(label):
    got = label(["my kitten is poorly", "the clutch is slipping", "a sandwich for lunch"])
    assert got.out.split() == ["pets", "cars", "food"], got.err
