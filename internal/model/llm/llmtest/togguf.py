"""Convert a SmolLM2 checkpoint to an 8-bit GGUF file, for scripts/model.sh.

llama.cpp's own converter needs PyTorch; this one needs only its gguf package.

usage: togguf.py CHECKPOINT_FOLDER OUTPUT
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray


def read_json(path: Path) -> dict[str, Any]:
    value: dict[str, Any] = json.loads(path.read_bytes())
    return value


def read_tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Yield the tensors of a safetensors file of bfloat16 values."""
    data = memoryview(path.read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(bytes(data[8:start]))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{path}: {name} is {entry['dtype']}, not BF16")
        first, last = entry["data_offsets"]
        halves = np.frombuffer(data[start + first : start + last], dtype="<u2")
        values = (halves.astype(np.uint32) << 16).view(np.float32)
        yield name, values.reshape(entry["shape"])


def interleave(weights: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """Put each rotary pair side by side: checkpoints keep them half a head apart."""
    order = np.arange(len(weights)).reshape(-1, 2, head_size // 2)
    return weights[order.transpose(0, 2, 1).ravel()]


def add_tokenizer(out: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    special = {t["content"] for t in tokenizer["added_tokens"] if t["special"]}
    tokens = sorted(ids, key=ids.__getitem__)
    kinds = gguf.TokenType
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)


def convert(folder: Path, output: Path) -> None:
    config = read_json(folder / "config.json")
    head_size = config["hidden_size"] // config["num_attention_heads"]
    out = gguf.GGUFWriter(output, "llama")
    out.add_name(folder.name)
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_dimension_count(head_size)
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    add_tokenizer(out, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    q8 = gguf.GGMLQuantizationType.Q8_0
    for source, values in read_tensors(folder / "model.safetensors"):
        name = names.get_name(source, try_suffixes=[".weight"])
        if name is None:
            sys.exit(f"{folder}: {source} is no tensor of a Llama model")
        rotary = source.endswith(("q_proj.weight", "k_proj.weight"))
        weights = interleave(values, head_size) if rotary else values
        if weights.ndim == 1:
            out.add_tensor(name, weights)
        else:
            out.add_tensor(name, gguf.quantize(weights, q8), raw_dtype=q8)

    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
