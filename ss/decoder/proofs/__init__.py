"""The checks that refuse a reading.

fitting     it must compile in its place, and suit the known kinds and columns
inventions  it may hold nothing that the line and its context do not
omissions   it may drop nothing that the line holds
uses        lists the names and values that it holds, for those two
versions    the table of the checks that a locked reading must pass too, each with its version
"""
