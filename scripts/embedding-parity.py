#!/usr/bin/env python3
"""Compare the built-in embedder with sentence-transformers and ONNX Runtime.

Needs Go and `pip install sentence-transformers onnxruntime`. Exits with 1 if a
cosine is under 0.999, or throughput is under 80% of ONNX Runtime's.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

Vectors = NDArray[np.float32]
Engine = Callable[[list[str]], tuple[Vectors, float]]

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
MIN_COSINE = 0.999
MIN_THROUGHPUT = 0.8
ROUNDS = 3
PROSE = (
    "Last spring we moved to a small town by the lake, and I took up kayaking. "
    "My sister, who teaches chemistry, visits every other weekend with her dog. "
    "Could you suggest a vegetarian recipe that doesn't take more than 30 minutes? "
)
CASES = {
    "plain": [PROSE, "When did Ada adopt the dog?", "ok", "", " \t\n"],
    "accents": [
        "Crème brûlée in KÖLN",
        "İstanbul, Łódź, Straße",
        "Tiếng Việt",
        "e\u0301te\u0301",
    ],
    "CJK": [
        "我的猫叫团子。",
        "東京でラーメンを食べました",
        "고양이를 키워요",
        "ＡＢＣ１２３ 𠮷",
    ],
    "other scripts": [
        "Привет, мир",
        "ΟΔΟΣ οδός",
        "مرحبا بالعالم",
        "नमस्ते दुनिया",
        "สวัสดี",
    ],
    "emoji": ["Great news 🎉👍🏽", "👩\u200d👩\u200d👧 ❤\ufe0f", "🇩🇪", "so😀happy"],
    "code and controls": [
        "if (a[i] != $b) { c++; }",
        "a\x00b\u200bc\u00a0d\x85e\ufffd",
    ],
    "over-long": [PROSE * 40, "猫" * 2000, "x" * 5000 + " tail"],
}


def recollect(process: subprocess.Popen[str]) -> Engine:
    """Embed with the Go program, which times itself."""

    def embed(texts: list[str]) -> tuple[Vectors, float]:
        assert process.stdin and process.stdout
        print(json.dumps(texts), file=process.stdin, flush=True)
        line = process.stdout.readline()
        if not line:
            sys.exit("the Go program ended early")
        reply = json.loads(line)
        return np.array(reply["vectors"], dtype=np.float32), reply["seconds"]

    return embed


def onnx(reference: SentenceTransformer, batch: int) -> Engine:
    """Embed with ONNX Runtime on all cores. Only the model's own time counts."""
    options = onnxruntime.SessionOptions()
    # Threads that spin after a run would slow whichever engine is timed next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    path = hf_hub_download(ONNX_MODEL, "onnx/model.onnx")
    session = onnxruntime.InferenceSession(path, options)

    def embed(texts: list[str]) -> tuple[Vectors, float]:
        sums, seconds = [], 0.0
        for first in range(0, len(texts), batch):
            part = texts[first : first + batch]
            inputs = dict(reference.tokenizer(part, padding=True, return_tensors="np"))
            start = time.perf_counter()
            states = session.run(None, inputs)[0]
            seconds += time.perf_counter() - start
            sums.append((states * inputs["attention_mask"][:, :, None]).sum(axis=1))
        return np.concatenate(sums), seconds

    return embed


def lowest_cosine(a: Vectors, b: Vectors) -> float:
    """Return the lowest cosine between matching rows."""
    lengths = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    return float(((a * b).sum(axis=1) / lengths).min())


def check_parity(ours: Engine, reference: SentenceTransformer) -> bool:
    """Print the lowest cosine with the reference for each kind of text."""
    passed = True
    for kind, texts in CASES.items():
        cosine = lowest_cosine(ours(texts)[0], np.asarray(reference.encode(texts)))
        print(f"{kind:<18} lowest cosine {cosine:.6f}")
        passed &= cosine >= MIN_COSINE
    return passed


def check_throughput(ours: Engine, reference: SentenceTransformer, count: int) -> bool:
    """Print texts a second, beside ONNX Runtime at its best batch size."""
    rivals = [onnx(reference, batch) for batch in (1, 8, 32)]
    choose = random.Random(1).choices
    passed = True
    for words in (25, 100):
        texts = [" ".join(choose(PROSE.split(), k=words)) for _ in range(count)]
        texts.sort(key=lambda text: len(reference.tokenizer.tokenize(text)))  # least padding
        rounds = [[engine(texts) for engine in (ours, *rivals)] for _ in range(ROUNDS)]
        rates = [count / min(seconds for _, seconds in runs) for runs in zip(*rounds, strict=True)]
        ratio = rates[0] / max(rates[1:])
        cosine = lowest_cosine(rounds[0][0][0], rounds[0][1][0])
        print(
            f"{words:>3} words: {rates[0]:.0f} texts/s, ONNX Runtime {max(rates[1:]):.0f} "
            f"({ratio:.0%}), lowest cosine {cosine:.6f}"
        )
        passed &= ratio >= MIN_THROUGHPUT and cosine >= MIN_COSINE
    question = ["When did Ada move to the town by the lake?"]
    medians = [statistics.median(e(question)[1] for _ in range(50)) for e in (ours, rivals[0])]
    print(f"one question: {medians[0] * 1e3:.1f} ms, ONNX Runtime {medians[1] * 1e3:.1f} ms")
    return passed


def main() -> int:
    """Run both checks."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=128, help="texts to time; 0 for parity only")
    count = parser.parse_args().texts
    reference = SentenceTransformer(MODEL, device="cpu")
    with subprocess.Popen(
        ["go", "run", "./internal/model/embedding/parity"],
        cwd=Path(__file__).resolve().parent.parent,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        ours = recollect(process)
        passed = check_parity(ours, reference)
        if count > 0:
            passed &= check_throughput(ours, reference, count)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
