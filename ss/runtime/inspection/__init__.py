"""What the commands that only look say about a loaded program. Nothing here runs a line or writes a file.

check    its errors and warnings together
explain  each statement beside its meaning
audit    everything that it can do
fmt      a file's text in exact form
tools    the tools that it can call, as text or JSON
"""
