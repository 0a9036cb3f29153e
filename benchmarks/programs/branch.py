import asyncio

from openai import AsyncOpenAI


async def main() -> None:
    places = asyncio.Semaphore(32)
    async with AsyncOpenAI() as client:

        async def ask(i: int) -> str:
            async with places:
                reply = await client.chat.completions.create(
                    model="loopback", messages=[{"role": "user", "content": f"Is this number even or odd? {i}"}]
                )
            return reply.choices[0].message.content or ""

        for answer in await asyncio.gather(*map(ask, range(1, 257))):
            if "even" in answer:
                print(answer)


asyncio.run(main())
