"""Claude with miner as its memory tool, and context editing switched on.

    pip install ".[anthropic]"
    ANTHROPIC_API_KEY=... python examples/memory_tool.py "What should I know before I open a PR here?"

Context editing clears old tool results from a long conversation. What the model wrote under /memories outlives that.
"""

import sys
from contextlib import closing

import anthropic

from miner.agents.memory_tool import MemoryTool

with closing(MemoryTool(project=".")) as memory:
    runner = anthropic.Anthropic().beta.messages.tool_runner(
        model="claude-sonnet-5-6",
        max_tokens=4096,
        max_iterations=20,
        system="Lessons from earlier sessions are in /memories/mined. Keep your own notes elsewhere under /memories.",
        messages=[{"role": "user", "content": " ".join(sys.argv[1:]) or "What do you remember about this project?"}],
        tools=[memory],
        betas=["context-management-2025-06-27"],
        context_management={
            "edits": [
                {
                    "type": "clear_tool_uses_20250919",
                    "trigger": {"type": "input_tokens", "value": 30_000},
                    "keep": {"type": "tool_uses", "value": 3},
                }
            ]
        },
    )
    print("\n".join(block.text for block in runner.until_done().content if block.type == "text"))
