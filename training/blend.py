"""Average adapters that were trained one from the other: blend.py OUT.gguf ADAPTER.gguf..."""

import sys
from pathlib import Path

import gguf
import numpy

EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def save(path: Path, tensors: dict[str, numpy.ndarray], alpha: float) -> None:
    writer = gguf.GGUFWriter(path, "smollm3")
    writer.add_type("adapter")
    writer.add_string("adapter.type", "lora")
    writer.add_float32("adapter.lora.alpha", alpha)
    for name, weights in tensors.items():
        half = weights.astype(numpy.float16)
        if name.endswith("lora_a"):  # the rows of the other half are too short for 8-bit blocks
            writer.add_tensor(name, gguf.quantize(half.astype(numpy.float32), EIGHT_BITS), raw_dtype=EIGHT_BITS)
        else:
            writer.add_tensor(name, half)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    readers = [*map(gguf.GGUFReader, sys.argv[2:])]
    alike = zip(*(reader.tensors for reader in readers), strict=True)
    means = {each[0].name: numpy.mean([gguf.dequantize(t.data, t.tensor_type) for t in each], 0) for each in alike}
    save(Path(sys.argv[1]), means, readers[0].fields["adapter.lora.alpha"].contents())
