"""The standard tool for reading documents."""

from ss import access
from ss.effects import FilePath
from ss.tools.toolbox import Toolbox, tool
from ss.values import Number, Value


class DocumentTools(Toolbox):
    @tool(
        access.READS_FILE,
        gives="the text of the file {path}",
        example='%write note.txt "Buy tea"\n%print (%read note.txt)  # prints: Buy tea',
    )
    def read(self, path: FilePath, encoding: str = "", attachments: bool = False) -> str:
        """Read the text of a text, PDF, Word or mail file, or of a scan."""
        return self.files.read(path, encoding)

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
    )
    def read_mail(self, path: FilePath) -> dict[str, Value]:
        """An .eml file as {from, to, subject, date, text, attachments}."""
        raise NotImplementedError

    @tool(
        access.READS_FILE,
        gives="the passages of {path} that best answer {question}",
        example='%write rules.txt "Dogs must stay outside."\n%print (%passages rules.txt "May I bring a dog?")',
    )
    def passages(self, path: FilePath, question: str, limit: Number = 5) -> list[Value]:
        """Find the best passages for a question in a document or folder, as a list of {text, file, page}."""
        raise NotImplementedError
