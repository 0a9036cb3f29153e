"""What an `infer` does with any model.

infer   asks, checks the answer against its shape, and asks again if it does not fit
shapes  a shape as a JSON Schema, as English and as a local check
latex   repairs the backslashes of LaTeX in a model's JSON
learner answers from the user's examples, or shows them to the model, with `vectors` and a `classifier`
"""
