"""The standard tool for reading mail."""

from ss.lang import access
from ss.lang.effects import FilePath
from ss.lang.values import Value
from ss.stdlib.files.folder import Files
from ss.stdlib.registry import Toolbox, tool


class MailTools(Toolbox):
    files: Files

    @tool(
        access.READS_FILE,
        gives="the mail in the file {path}",
        fields=dict.fromkeys(("from", "to", "subject", "date", "text"), {"type": "string"})  # noqa: RUF024
        | {"attachments": {"type": "array"}},
        example=(
            '%write note.eml "From: ada@example.com\\nSubject: Tea\\n\\nTwo boxes, please."\n'
            "$mail = %read_mail note.eml\n"
            "%print $mail.subject  # prints: Tea"
        ),
        after="read",
    )
    def read_mail(self, path: FilePath) -> dict[str, Value]:
        """An .eml file as {from, to, subject, date, text, attachments}."""
        from ss.formats.mail.reader import mail_record

        return mail_record(self.files.source(path))
