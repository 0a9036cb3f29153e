"""Finds and reads the pieces of text in a picture, whichever way up it is."""

import math
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ss.formats.scans import signs
from ss.formats.scans.pieces import DOUBT, UNREADABLE, Piece, gaps, parted

PIXELS = 4_000_000  # what the engine is shown at most: an A4 page at 200 dots an inch
_UPRIGHT = 0.95  # a page that is less sure than this is tried upside down too
_SIDE, _LONGEST_SIDE, _MARGIN = 736, 5000, 16  # the engine would stretch a side shorter than the first without bound
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}


@cache
def load() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or onnxruntime reports its use to Microsoft
    import onnxruntime
    import rapidocr

    onnxruntime.disable_telemetry_events()
    models = Path(rapidocr.__file__).parent / "models"
    settings: dict[str, Any] = {
        "Global.log_level": "critical",
        "Global.return_word_box": True,  # for the odds of each character
        "Global.use_vertical_padding": False,
        "Det.max_candidates": PIXELS,  # it drops the pieces past this number
        "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
    }
    # A model that is named by its path is never downloaded.
    settings |= {f"{step}.model_path": str(models / name) for step, name in _MODELS.items()}
    return rapidocr.RapidOCR(params=settings)


def pieces(picture: Image.Image) -> list[Piece]:
    """The text of an RGB picture. There is none if no word of it is sure, as with shapes that look like letters."""
    pixels = _fitted(picture)
    crops, boxes = _find(pixels)
    if sum(math.dist(a, d) - math.dist(a, b) for a, b, _, d in boxes) > 0:  # the lines stand on end
        crops, boxes = _find(pixels := np.ascontiguousarray(np.rot90(pixels)))
    found = _read(crops, boxes)
    if found and _sureness(found) < _UPRIGHT:
        height, width = pixels.shape[:2]
        turned = [[[width - x, height - y] for x, y in box[2:] + box[:2]] for box in boxes]
        other = _read([np.ascontiguousarray(crop[::-1, ::-1]) for crop in crops], turned)
        found = max(found, other, key=lambda each: sum(odds**4 for piece in each for odds in piece.odds))
        pixels = np.ascontiguousarray(pixels[::-1, ::-1]) if found is other else pixels
    words = [word for piece in found for word in piece.text.split() if not word.endswith((DOUBT, UNREADABLE))]
    if sum(map(str.isalnum, "".join(words))) < 2:
        return []
    if ticks := signs.take_tick_boxes(found, pixels):  # they are read as letters, or not at all
        found = _read(*_find(pixels))
    return signs.restored(found, pixels) + ticks


def _fitted(picture: Image.Image) -> Any:
    """Its pixels as the engine wants them: blue first, at a size that it reads well, and with a margin."""
    width, height = picture.size
    scale = min(math.sqrt(PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
    scale = min(scale, max(1, min(2, _SIDE / max(width, height))))
    picture = picture.resize((math.ceil(width * scale), math.ceil(height * scale)), Image.Resampling.LANCZOS)
    size = (max(picture.width + 2 * _MARGIN, _SIDE), max(picture.height + 2 * _MARGIN, _SIDE))
    sheet = Image.new("RGB", size, picture.getpixel((0, 0)))
    sheet.paste(picture, (_MARGIN, _MARGIN))
    return np.asarray(sheet)[:, :, ::-1].copy()


def _find(pixels: Any) -> tuple[list[Any], list[list[list[float]]]]:
    engine = load()
    from rapidocr.main import RapidOCRError

    try:
        _, found = engine.detect_and_crop(pixels, {})
    except RapidOCRError:  # how it says that there is no text
        return [], []
    boxes = found.boxes.tolist()
    crops = engine.crop_text_regions(pixels, found.boxes)
    # It lays every tall piece on its side, but a short one is a lone digit that was upright.
    lone = [crop.shape[1] / crop.shape[0] < 3 and _is_tall(box) for crop, box in zip(crops, boxes, strict=True)]
    return [np.ascontiguousarray(np.rot90(c, -1)) if back else c for c, back in zip(crops, lone, strict=True)], boxes


def _is_tall(box: list[list[float]]) -> bool:
    return int(math.dist(box[0], box[3])) >= 1.5 * int(math.dist(box[0], box[1]))


def _read(crops: list[Any], boxes: list[list[list[float]]]) -> list[Piece]:
    if not crops:
        return []
    read = load().recognize_txt(crops)
    found = []
    for text, words, box, crop in zip(read.txts, read.word_results, boxes, crops, strict=True):
        places = [(column + 0.5) / words.line_txt_len for word in words.word_cols for column in word]
        found.append((Piece(text, box, words.confs), gaps(text, places, crop)))
    return parted(found)


def _sureness(found: list[Piece]) -> float:
    return float(np.mean([odds for piece in found for odds in piece.odds]))
