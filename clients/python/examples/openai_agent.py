"""A chat agent that remembers, on the openai package. Each run is a new conversation: python openai_agent.py MODEL"""

import sys
from uuid import uuid4

from openai import OpenAI
from openai.types.chat import ChatCompletionMessageParam

from recollect_client import Recollect

model, conversation = sys.argv[1], str(uuid4())
llm = OpenAI()
memory = Recollect().space("default")
history: list[ChatCompletionMessageParam] = []

for line in filter(None, map(str.strip, sys.stdin)):
    # What memory has for this turn. It leaves out this conversation, which the prompt holds already.
    recent = [str(turn["content"]) for turn in history[-4:]]
    remembered = memory.context(line, conversation=conversation, recent=recent)["context"]

    history.append({"role": "user", "content": line})
    system: ChatCompletionMessageParam = {"role": "system", "content": f"You are a helpful assistant.\n\n{remembered}"}
    reply = llm.chat.completions.create(model=model, messages=[system, *history]).choices[0].message
    history.append({"role": "assistant", "content": reply.content or "(no reply)"})
    print(history[-1]["content"], flush=True)

    memory.add(history[-2:], conversation=conversation)
