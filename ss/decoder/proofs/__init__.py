"""The checks that refuse a reading, whatever model wrote it. None rests on what an English word means.

fitting     it must compile in its place, and suit the known kinds and columns
inventions  its paths, addresses and outside actions must come from the line, and so must `infer`
omissions   the line's quoted texts, digits, paths and marked names must survive
triggers    the same, for a trigger
uses        lists the names and values that it holds, for those
coverage    the words that a model quotes for its steps must cover the line
versions    the table of the checks that a locked reading must pass too, each with its version
"""
