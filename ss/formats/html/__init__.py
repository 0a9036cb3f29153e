"""The text of HTML, for web pages and mail."""
