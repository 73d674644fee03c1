"""Asks each question, and neither scores nor stores: `bare_sdk.py threads|asyncio QUESTIONS CONNECTIONS`."""

import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openai


def on_threads(requests, connections):
    client = openai.OpenAI()
    with ThreadPoolExecutor(connections) as pool:
        return list(pool.map(lambda request: client.chat.completions.create(**request), requests))


async def on_asyncio(requests, connections):
    client, slots = openai.AsyncOpenAI(), asyncio.Semaphore(connections)

    async def ask(request):
        async with slots:
            return await client.chat.completions.create(**request)

    return await asyncio.gather(*map(ask, requests))


def main(style, path, connections):
    questions = [json.loads(line)["question"] for line in Path(path).read_bytes().splitlines()]
    work = (
        [{"model": "instant", "messages": [{"role": "user", "content": text}]} for text in questions],
        int(connections),
    )
    replies = on_threads(*work) if style == "threads" else asyncio.run(on_asyncio(*work))
    assert all(reply.choices[0].message.content for reply in replies)


if __name__ == "__main__":
    main(*sys.argv[1:])
