"""The dialect that the model writes: the prompt that teaches it, and its translation into opcodes."""
