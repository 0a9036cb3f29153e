"""A light stand-in for a model server: `python loopback.py DELAY` prints its address, and stops when its input ends.

To a prompt that ends in a number, it answers "even" or "odd" and that number.
"""

import asyncio
import json
import re
import sys
from contextlib import suppress

DELAY = float(sys.argv[1])


def completion(request: bytes) -> bytes:
    number = int(json.loads(request)["messages"][-1]["content"].split()[-1])
    message = {"role": "assistant", "content": f"{'odd' if number % 2 else 'even'} {number}"}
    reply = {
        "id": "loopback",
        "object": "chat.completion",
        "created": 0,
        "model": "loopback",
        "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
        "usage": {"prompt_tokens": 8, "completion_tokens": 2, "total_tokens": 10},
    }
    return json.dumps(reply).encode()


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while length := re.search(rb"(?i)content-length: *(\d+)", await reader.readuntil(b"\r\n\r\n")):
            body = completion(await reader.readexactly(int(length[1])))
            if DELAY:
                await asyncio.sleep(DELAY)
            head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
            writer.write(head.encode() + body)
    writer.close()


async def main() -> None:
    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=256)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await asyncio.to_thread(sys.stdin.read)
    server.close()


asyncio.run(main())
