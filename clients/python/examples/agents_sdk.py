"""The same agent in the OpenAI Agents SDK, with a tool for questions about the past: python agents_sdk.py MODEL"""

import asyncio
import sys
from uuid import uuid4

from agents import Agent, OpenAIChatCompletionsModel, Runner, TResponseInputItem, function_tool, set_tracing_disabled
from openai import AsyncOpenAI

from recollect_client import AsyncRecollect

set_tracing_disabled(True)  # a trace would send what is remembered to OpenAI, whichever server runs the model


async def chat(model: str) -> None:
    async with AsyncRecollect() as client:
        memory, conversation = client.space("default"), str(uuid4())

        @function_tool
        async def recall(question: str) -> str:
            """Search earlier conversations with the user."""
            return (await memory.recall(question, mode="fast"))["context"] or "Nothing was found."

        agent: Agent[None] = Agent("assistant", model=OpenAIChatCompletionsModel(model, AsyncOpenAI()), tools=[recall])
        history: list[TResponseInputItem] = []
        for line in filter(None, map(str.strip, sys.stdin)):
            remembered = (await memory.context(line, conversation=conversation))["context"]
            agent.instructions = f"You are a helpful assistant.\n\n{remembered}"
            result = await Runner.run(agent, [*history, {"role": "user", "content": line}])
            history = result.to_input_list()
            print(result.final_output, flush=True)
            # Only the exchange is stored: what the tool recalled is in memory already.
            reply = {"role": "assistant", "content": result.final_output or "(no reply)"}
            await memory.add([line, reply], conversation=conversation)


asyncio.run(chat(sys.argv[1]))
