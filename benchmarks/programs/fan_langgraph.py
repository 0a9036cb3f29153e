import asyncio
import operator
from typing import Annotated, TypedDict

from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

model = ChatOpenAI(model="loopback")


class State(TypedDict):
    items: list[int]
    answers: Annotated[list[str], operator.add]


class Item(TypedDict):
    i: int


async def ask(item: Item) -> dict[str, list[str]]:
    reply = await model.ainvoke(f"Is this number even or odd? {item['i']}")
    return {"answers": [reply.text]}


graph = StateGraph(State)
graph.add_node("ask", ask)
graph.add_conditional_edges(START, lambda state: [Send("ask", {"i": i}) for i in state["items"]], ["ask"])
graph.add_edge("ask", END)
result = asyncio.run(graph.compile().ainvoke({"items": list(range(1, 65))}, {"max_concurrency": 64}))
print("\n".join(result["answers"]))
