"""The text of a Word file, as a reader sees it with tracked changes accepted. docs/documents.md lists what is kept.

reader   puts the parts in order, and marks in place what cannot be read
package  finds the parts of the file
story    paragraphs, runs and tables, with `math` for equations and `forms` for form answers
styles   how a run looks, and its symbols
numbers  automatic list numbers
"""
