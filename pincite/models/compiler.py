"""Exports a sentence-transformers model to int8 ONNX: `python -m pincite.models.compiler KIND MODEL FOLDER`."""

import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer

from pincite.models.encoder import Encoder
from pincite.models.reranker import Reranker
from pincite.models.store import GRAPH_FILE, RECORD_FILE, TOKENIZER_FILE
from pincite.schemas.manifest import EncoderRecord, RerankerRecord

_MIN_AGREEMENT = 0.97
_LONGEST_PAIR = 512  # tokens
_LONGEST_WINDOW = 8192  # tokens; some models state none
_PROBES = [
    "Creep",
    "Does IL-6 rise after exercise?",
    "We heated 40 Ti-6Al-4V coupons to 900 °C and measured their grain size after each cycle. " * 3,
]
# Families whose model cards ask for prefixes that their configuration files do not state.
_PREFIXES = {
    r"(^|[/-])e5-(small|base|large)(?!.*instruct)": ("query: ", "passage: "),
    r"bge-(small|base|large)-en": ("Represent this sentence for searching relevant passages: ", ""),
}


class _OneText(torch.nn.Module):
    """The whole model, pooling included, as a function of one unpadded text."""

    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        features = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
        embedding: torch.Tensor = self.model(features)["sentence_embedding"]
        return embedding


class _OnePair(torch.nn.Module):
    """A cross-encoder's logit, as a function of one unpadded query and passage."""

    def __init__(self, model: CrossEncoder) -> None:
        super().__init__()
        self.model: Any = model.model
        self.has_segments = "token_type_ids" in model.tokenizer.model_input_names

    def forward(self, pair: torch.Tensor) -> torch.Tensor:
        segments = {"token_type_ids": pair[1:]} if self.has_segments else {}
        logits: torch.Tensor = self.model(pair[:1], attention_mask=torch.ones_like(pair[:1]), **segments).logits
        return logits


def compile_encoder(name: str, folder: Path) -> None:
    model = SentenceTransformer(name, device="cpu", model_kwargs={"attn_implementation": "eager"}).float()
    expected = model.encode(_PROBES, prompt="", normalize_embeddings=True)
    record = EncoderRecord(
        model=name,
        revision=weights_digest(model),
        dimensions=expected.shape[1],
        window=min(model.max_seq_length or _LONGEST_WINDOW, _LONGEST_WINDOW),
        **dict(zip(("query_prefix", "document_prefix"), _prefixes(name, model), strict=True)),
    )
    folder.mkdir()
    (folder / RECORD_FILE).write_text(record.model_dump_json(), encoding="utf-8")
    model.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))

    def agreement() -> float:
        encoder = Encoder(folder, record)
        return min(float(np.dot(encoder.encode(text), row)) for text, row in zip(_PROBES, expected, strict=True))

    _export(_OneText(model), model.tokenizer(_PROBES[1], return_tensors="pt")["input_ids"], folder, agreement)


def compile_reranker(name: str, folder: Path) -> None:
    model = CrossEncoder(name, device="cpu", model_kwargs={"attn_implementation": "eager"}).float()
    if model.num_labels != 1:
        raise ValueError("it is not a reranker, which gives one score for a query and a passage")
    pairs = [(query, passage) for query in _PROBES[:2] for passage in _PROBES]
    expected = model.predict(pairs, activation_fn=torch.nn.Identity())
    window = min(model.max_seq_length or _LONGEST_PAIR, _LONGEST_PAIR)
    record = RerankerRecord(model=name, revision=weights_digest(model), window=window)
    folder.mkdir()
    (folder / RECORD_FILE).write_text(record.model_dump_json(), encoding="utf-8")
    model.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))

    def agreement() -> float:
        reranker = Reranker(folder, record)
        scores = [score for query in _PROBES[:2] for score in reranker.score(query, _PROBES)]
        return float(np.corrcoef(scores, expected)[0, 1])

    ids = model.tokenizer(*pairs[-1], return_tensors="pt")["input_ids"]
    _export(_OnePair(model), torch.cat([ids, torch.zeros_like(ids)]), folder, agreement)


def weights_digest(model: torch.nn.Module) -> str:
    sha256 = hashlib.sha256()
    for _, weights in sorted(model.state_dict().items()):
        sha256.update(weights.float().cpu().numpy().tobytes())
    return sha256.hexdigest()[:16]


def _export(module: torch.nn.Module, example: torch.Tensor, folder: Path, agreement: Callable[[], float]) -> None:
    exact = folder / "float32.onnx"
    torch.onnx.export(
        module.eval(),
        (example,),
        exact,
        input_names=["input_ids"],
        dynamic_axes={"input_ids": {1: "tokens"}},
        opset_version=17,
        dynamo=False,
    )
    # reduce_range keeps sums from overflowing on CPUs without VNNI.
    quantize_dynamic(
        exact, folder / GRAPH_FILE, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
    )
    if agreement() < _MIN_AGREEMENT:  # some models do not survive int8: those run slower, not worse
        exact.replace(folder / GRAPH_FILE)
    exact.unlink(missing_ok=True)
    if (reached := agreement()) < _MIN_AGREEMENT:
        raise ValueError(f"its ONNX export disagrees with the original (agreement {reached:.2f})")


def _prefixes(name: str, model: SentenceTransformer) -> tuple[str, str]:
    query = model.prompts.get("query") or ""
    document = next(filter(None, map(model.prompts.get, ("document", "passage", "corpus"))), "")
    known = (pair for family, pair in _PREFIXES.items() if re.search(family, name.lower()))
    return (query, document) if query or document else next(known, ("", ""))


if __name__ == "__main__":
    try:
        {"encoder": compile_encoder, "reranker": compile_reranker}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
    except Exception as error:  # the parent shows this line in place of a traceback
        print(str(error).strip().partition("\n")[0])
        sys.exit(1)
