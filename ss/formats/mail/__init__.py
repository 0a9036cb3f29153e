"""A mail (.eml) as a mail program shows it. docs/documents.md says what is kept.

reader   the record of %read_mail, and the text of %read, with that of the attachments
message  the file's parts and their bytes, or what is wrong with it
parts    which parts are its text, and which are attachments
words    headers and bodies as text
markup   the text that is seen in an HTML body
names    safe names for attachments

Invariants:
- What is still encoded is never given as text: a damaged mail is an error. An odd header is given as it was written.
- An attachment's name is a plain file name, unlike the others of its mail.
"""
