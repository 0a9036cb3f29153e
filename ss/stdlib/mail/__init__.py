"""Mail: reading a saved one, sending by SMTP, and fetching by IMAP. Drafts are made in ss/formats/mail/.

Invariants:
- Nothing but a greeting passes before TLS is set up and the server's certificate is checked.
- A mail goes to all of its recipients or to none, and each error says whether it may have gone.
- Reading changes nothing on the server.
"""
