"""Train the decoder's adapter on a processor: train.py MODEL.gguf TOKENIZER.json LESSONS.json OUT.gguf [--minutes N]

The fixed prompt is read without the adapter, here and when a line is decoded.
"""

import argparse
import json
import random
import time
from collections import defaultdict
from itertools import count
from pathlib import Path

import blend
import gguf
import torch
from network import MATRICES, Network
from tokenizers import Tokenizer
from torch.nn import functional

RANK, STRENGTH, FIRST_ADAPTED = 4, 4.0, 8
ADAPTED = tuple(name for name in MATRICES if name != "ffn_gate")
BATCH, RATE, WARM_UP = 6, 5e-4, 8
COMMON_TOKENS = 24_000  # the loss is over these and the lessons' own, which is five times less work


def batches(lessons: list, dice: random.Random):
    """Endless. The lessons of a batch share a fixed prompt."""
    for _ in count():
        waiting = defaultdict(list)
        for among, *lesson in dice.sample(lessons, len(lessons)):
            waiting[among].append(lesson)
            if len(waiting[among]) == BATCH:
                yield among, waiting.pop(among)


def save(network: Network, path: Path) -> None:
    named = ((name, zip("ab", halves, strict=True)) for name, halves in network.adapters.items())
    tensors = {f"{name}.weight.lora_{letter}": half.detach().numpy() for name, both in named for letter, half in both}
    blend.save(path, tensors, STRENGTH * RANK)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "tokenizer", "lessons", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--rate", type=float, default=RATE)
    parser.add_argument("--start", type=Path, help="an adapter to go on from")
    parser.add_argument("--seed", type=int, default=0, help="for the order of the lessons")
    args = parser.parse_args()
    torch.manual_seed(0)
    network = Network(args.model, FIRST_ADAPTED, ADAPTED, RANK)
    for tensor in gguf.GGUFReader(args.start).tensors if args.start else []:
        name, _, letter = tensor.name.partition(".weight.lora_")
        network.adapters[name]["ab".index(letter)].data.copy_(
            torch.tensor(gguf.dequantize(tensor.data, tensor.tensor_type))
        )
    tokenizer = Tokenizer.from_file(str(args.tokenizer)).compile()

    def tokens(text: str) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=False).ids

    given = json.loads(args.lessons.read_text(encoding="utf-8"))
    lessons = [(among, tokens(asked), tokens(code)) for among, asked, code in given["lessons"]]
    with torch.no_grad():
        fixed = [network.run([tokens(text)], None, 0)[1] for text in given["fixed"]]
    vocabulary = sorted({*range(COMMON_TOKENS), *(token for _, *texts in lessons for text in texts for token in text)})
    head, numbers = network.embedding[vocabulary], {token: at for at, token in enumerate(vocabulary)}
    weights = [half for halves in network.adapters.values() for half in halves]
    optimizer = torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=0)
    began, losses, exact = time.monotonic(), [], []
    for step, (among, batch) in enumerate(batches(lessons, random.Random(args.seed)), 1):
        if (done := (time.monotonic() - began) / 60 / args.minutes) >= 1:
            break
        optimizer.param_groups[0]["lr"] = args.rate * min(step / WARM_UP, 1, 1.25 * (1 - done))
        states, _ = network.run([asked + code[:-1] for asked, code in batch], fixed[among], STRENGTH)
        answering = [at >= len(asked) for asked, code in batch for at in range(1, len(asked) + len(code))]
        wanted = torch.tensor([numbers[token] for _, code in batch for token in code])
        scores = states[answering] @ head.T
        loss = functional.cross_entropy(scores, wanted, reduction="sum") / BATCH
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        exact += [each.all().item() for each in (scores.argmax(1) == wanted).split([len(code) for _, code in batch])]
        if step % 10 == 0 or step < 3:
            figures = f"loss {sum(losses) / len(losses):.2f}, {sum(exact) / len(exact):.0%} written exactly"
            print(f"{done * args.minutes:.1f} min, {step * BATCH} lessons: {figures}", flush=True)
            losses, exact = [], []
            save(network, args.out)
    save(network, args.out)


if __name__ == "__main__":
    main()
