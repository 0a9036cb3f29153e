"""The page's own files, with MIME types from our table. On Windows, Python's come from the registry."""

import os
from pathlib import Path
from typing import Any

from starlette.responses import Response
from starlette.staticfiles import StaticFiles

MIME_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".svg": "image/svg+xml",
}


class PageFiles(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=Path(__file__).parent / "page", html=True)

    def file_response(self, full_path: str | os.PathLike[str], *args: Any, **named: Any) -> Response:
        response = super().file_response(full_path, *args, **named)
        response.headers["content-type"] = MIME_TYPES.get(Path(full_path).suffix.lower(), "application/octet-stream")
        return response
