"""RapidOCR's two models, driven for speed: lines are found in a small image and read one at a time."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pincite.models.runtime import one_thread_session

Pixels = NDArray[np.uint8]

# The model was trained on strips 48 pixels high, a third of which is margin. Strips of 32 with less margin
# read as well at 0.6 of the cost. What they leave in doubt is read again at full size.
_FULL, _QUICK = 48, 32
_QUICK_SCALE = 40
_QUICK_STRETCH = 1.08  # narrow letters each need a step of their own
_ROWS_PER_FEATURE = 16
_SURE = 0.9
_PIXELS_PER_STEP = 8
_MAX_WIDTH = 4000


class ReadLine(NamedTuple):
    text: str
    positions: list[float]  # of each character's middle, as a share of the line's width
    confidence: float


def find_lines(image: Pixels, zoom: float) -> NDArray[np.float32]:
    """The corners of each line of print, clockwise from the top left, sought at `zoom` times the size."""
    small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    if min(small.shape[:2]) < 32:
        small = cv2.copyMakeBorder(small, 0, 32, 0, 32, cv2.BORDER_CONSTANT, value=(255, 255, 255))
    corners = _detector()(small).boxes
    return np.zeros((0, 4, 2), np.float32) if corners is None else np.asarray(corners / zoom, dtype=np.float32)


def read_line(image: Pixels, *, careful: bool = False) -> ReadLine:
    line, least_sure = _read(image, _FULL if careful else _QUICK)
    if careful or (line.confidence >= _SURE and least_sure >= 0.5):
        return line
    return max(line, _read(image, _FULL)[0], key=lambda found: found.confidence)


def can_read(text: str) -> bool:
    """The model knows Latin, Greek, Chinese and Japanese letters, but not Cyrillic, Korean or Arabic."""
    letters = [character for character in text if character.isalpha()]
    known = set(_recogniser(_QUICK)[1])
    return sum(letter in known for letter in letters) >= 0.8 * len(letters)


def _read(image: Pixels, height: int) -> tuple[ReadLine, float]:
    session, alphabet = _recogniser(height)
    scale, stretch = (_FULL, 1.0) if height == _FULL else (_QUICK_SCALE, _QUICK_STRETCH)
    width = min(_MAX_WIDTH, max(_PIXELS_PER_STEP * 2, round(stretch * scale * image.shape[1] / image.shape[0])))
    scaled = cv2.resize(
        image, (width, scale), interpolation=cv2.INTER_CUBIC if scale > image.shape[0] else cv2.INTER_AREA
    )
    strip = scaled[(scale - height) // 2 :][:height]
    chances = session.run(None, {"x": strip.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1})[0][0]

    # The model gives a character, or a blank, for each step along the line; repeats are one character.
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best > 0) & (best != np.r_[0, best[:-1]]))
    sureness = np.array([chances[step, best[step]] for step in steps if alphabet[best[step]] != " "] or [0.0])
    text = "".join(alphabet[index] for index in best[steps])
    return ReadLine(text, ((steps + 0.5) / len(best)).tolist(), float(sureness.mean())), float(sureness.min())


@cache
def _recogniser(height: int) -> tuple[Any, list[str]]:
    # Found without importing the package, which takes longer than mending a few symbols.
    spec = find_spec("rapidocr")
    models = Path(str(spec and spec.origin)).with_name("models")
    path = max(models.glob("PP-OCR*_rec_*.onnx"))
    session = one_thread_session(path if height == _FULL else _for_height(path, height))
    return session, ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def _for_height(path: Path, height: int) -> bytes:
    """The graph depends on a strip's height only where it averages the rows of features into one."""
    import onnx

    model = onnx.load(path)
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_value = height
    del model.graph.value_info[:]
    (pool,) = (node for node in model.graph.node if node.op_type == "AveragePool")
    for attribute in pool.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = height // _ROWS_PER_FEATURE
    return bytes(model.SerializeToString())


@cache
def _detector() -> Any:
    from rapidocr import RapidOCR

    options = {
        "Global.log_level": "error",
        "Global.use_cls": False,
        "Global.use_rec": False,
        "Det.limit_side_len": 32,  # never enlarge
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    }
    engine = RapidOCR(params=options)
    engine(np.full((32, 32, 3), 255, np.uint8))  # its models load on first use
    return engine.text_det
