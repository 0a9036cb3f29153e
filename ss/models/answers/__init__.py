"""What an `infer` does with any model: ask, check the answer against its shape, and try again."""
