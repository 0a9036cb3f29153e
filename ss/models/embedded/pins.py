"""The exact files of each model that Strusky itself chooses."""

from typing import NamedTuple


class Pin(NamedTuple):
    revision: str
    digests: dict[str, str]  # by file, as the hub gives them: SHA-256, or Git's SHA-1 for a small file


_MINILM_TOKENIZER = "cb202bfe2e3c98645018a6d12f182a434c9d3e02"
PINS = {
    "ggml-org/SmolLM3-3B-GGUF": Pin(
        "4965cb60b150737b68a0408c36aeefb65078f894",
        {"SmolLM3-Q4_K_M.gguf": "8334b850b7bd46238c16b0c550df2138f0889bf433809008cc17a8b05761863e"},
    ),
    "HuggingFaceTB/SmolLM3-3B": Pin(
        "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
        {
            "config.json": "89ad848b8bbebe0ae085847b7b2e010a4aa1b408",
            "tokenizer.json": "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005",
            "tokenizer_config.json": "61910c2db5cbdc9e6a6f37e14aaf00584cc6ad47",
            "chat_template.jinja": "b7afcf5ba0240d4ab66ef6c349263d2ebd2543ba",
            "model.safetensors.index.json": "ee6c028c012814d385be51c1d537c345c9fa9457",
            "model-00001-of-00002.safetensors": "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
            "model-00002-of-00002.safetensors": "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
        },
    ),
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        {
            "config.json": "72b987fd805cfa2b58c4c8c952b274a11bfd5a00",
            "tokenizer.json": _MINILM_TOKENIZER,
            "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        },
    ),
    "sentence-transformers/all-MiniLM-L12-v2": Pin(
        "a50ef00143b4d5391434df20ae11632588ac25be",
        {
            "config.json": "997449989924d15c7b98619a97c899740c99854d",
            "tokenizer.json": _MINILM_TOKENIZER,
            "model.safetensors": "d2d541e5f101695ae495eacd867a8d025ecfe8f9674fb23aa6cf93cdb60a5542",
        },
    ),
}
