"""Download SmolLM2-135M-Instruct from Hugging Face and write it as an 8-bit GGUF file. prepare.sh runs this."""

import json
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def download(name):
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def tensors(content):
    """Read by hand, since numpy has no bfloat16: that type is the upper half of a float32."""
    start = 8 + int.from_bytes(content[:8], "little")
    for name, entry in json.loads(content[8:start]).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16", entry
            first, end = entry["data_offsets"]
            halves = numpy.frombuffer(content, "<u2", (end - first) // 2, start + first)
            yield name, (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


def interleaved(weights, heads):
    """The rotary embedding pairs each head's two halves in the source, and neighbouring rows in llama.cpp."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).transpose(0, 2, 1, 3).reshape(weights.shape)


def describe(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def add_vocabulary(writer, tokenizer):
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_add_bos_token(False)


def convert(target):
    config = json.loads(download("config.json"))
    writer = gguf.GGUFWriter(target, "llama")
    describe(writer, config)
    add_vocabulary(writer, json.loads(download("tokenizer.json")))
    # The model's own template leaves the tools out.
    writer.add_chat_template(Path(__file__).with_name("template.jinja").read_text())
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in tensors(download("model.safetensors")):
        if heads := rotated.get(name.split(".")[-2]):
            weights = interleaved(weights, heads)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1])
