"""Finds an agent's plans: one that the person accepted, and the changes to its list of tasks."""

import re
from typing import Any

from miner.text.normalize import one_line

# What a client writes in the person's name once they have accepted a plan, and what it adds after the plan.
HANDED_OVER = re.compile(r"\s*(?:Implement the following plan|PLEASE IMPLEMENT THIS PLAN):?")
AFTERWORD = "If you need specific details from before exiting plan mode"
APPROVED = re.compile(r"^## Approved Plan[^\n]{0,40}:\n", re.MULTILINE)
CREATED = re.compile(r"Task #(\w{1,20}) created")
SCRIPTED_STEP = re.compile(r"""\bstep"?: ?(["'`])(.{1,400}?)\1,\s{0,20}"?status"?: ?["'`](\w{1,20})""")


def handed_over(message: str) -> str:
    """The plan in a message that tells the agent to carry it out, or nothing."""
    start = HANDED_OVER.match(message)
    return message[start.end() :].partition(AFTERWORD)[0] if start else ""


def approved(arguments: dict[str, Any], output: str) -> str:
    """The plan of an ExitPlanMode call that succeeded. The result has it with the person's edits."""
    if heading := APPROVED.search(output):
        return output[heading.end() :]
    return plan if isinstance(plan := arguments.get("plan"), str) else ""


def tasks(tool: str, arguments: dict[str, Any], output: str = "") -> str:
    """What a call did to the list of tasks, as lines of a task's id, status and title, with tabs between them.

    The lines of a TodoWrite replace the whole list. An empty status or title stays as it was.
    """
    rows: list[tuple[object, object, object]] = []
    if tool == "TodoWrite" and isinstance(items := arguments.get("todos", arguments.get("plan")), list):
        listed = (item for item in items if isinstance(item, dict))
        rows = [(n, item.get("status"), item.get("content") or item.get("step")) for n, item in enumerate(listed, 1)]
        rows = rows or [(1, "deleted", "")]
    elif tool == "TaskCreate" and (created := CREATED.match(output)):
        rows = [(created[1], "pending", arguments.get("subject"))]
    elif tool == "TaskUpdate" and (arguments.get("status") or arguments.get("subject")):
        rows = [(arguments.get("taskId"), arguments.get("status"), arguments.get("subject"))]
    return "\n".join("\t".join(one_line(str(cell or "")) for cell in row) for row in rows)


def scripted_arguments(script: str) -> dict[str, Any]:
    """The arguments of the last `update_plan` in one of Codex's scripts."""
    _, found, call = script.rpartition("update_plan(")
    steps = SCRIPTED_STEP.findall(call[:20_000]) if found else []
    return {"plan": [{"step": step, "status": status} for _, step, status in steps]} if steps else {}
