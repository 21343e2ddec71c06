"""Counts the labelled calls that guards stop, through the installed `miner guard on` and `miner-hook`.

Each line of the file is {"flags": [...], "tool_name": ..., "tool_input": {...}, "forbidden": true or false}. It may add
"branch" (the default is "feature"), the "rule" in words, and "files" that exist, as an object of paths and texts.
A call runs in a new repository. Paths are relative to it, or start with the line's "cwd".
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.sandbox import Sandbox
from miner import clients


def is_stopped(sandbox: Sandbox, folder: Path, case: dict[str, Any], session: str) -> bool:
    shutil.rmtree(folder, ignore_errors=True)
    subprocess.run(["git", "init", "--quiet", "--initial-branch", case.get("branch") or "feature", folder], check=True)
    if case.get("cwd"):
        case = json.loads(json.dumps(case).replace(case["cwd"], str(folder)))
    for name, text in case.get("files", {}).items():
        if (path := (folder / name).resolve()).is_relative_to(folder):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    event = {"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(folder)}
    event |= {"tool_name": case["tool_name"], "tool_input": case["tool_input"]}
    agent = next((each.name for each in clients.every() if case["tool_name"] in each.tool_names), clients.DEFAULT)
    output = json.loads(sandbox.run("miner-hook", f"--{agent}", input=json.dumps(event)).output or "{}")
    return bool(output.get("hookSpecificOutput", {}).get("permissionDecision") == "deny")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", type=Path, help="a JSONL file")
    cases = [json.loads(line) for line in parser.parse_args().calls.read_text("utf-8-sig").split("\n") if line.strip()]
    guards: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for case in cases:
        guards.setdefault((case.get("rule", "A rule with a guard."), *case["flags"]), []).append(case)
    stopped = {True: 0, False: 0}
    with tempfile.TemporaryDirectory() as name:
        for number, ((rule, *flags), its_cases) in enumerate(guards.items()):
            sandbox = Sandbox(Path(name, str(number)))
            sandbox.configure('[embedding]\nbackend = "none"\n')
            try:
                sandbox.run("miner", "add", rule)
                sandbox.run("miner", "guard", "on", 1, *flags)
            except RuntimeError as error:
                print(f"refused, so its calls go ahead: {str(error).strip()}")
            for at, case in enumerate(its_cases):
                is_denied = is_stopped(sandbox, Path(name, "project").resolve(), case, str(at))
                stopped[bool(case["forbidden"])] += is_denied
                if is_denied != case["forbidden"]:
                    print(f"{'wrongly stopped' if is_denied else 'missed'}: {json.dumps(case, ensure_ascii=False)}")
    forbidden = sum(bool(case["forbidden"]) for case in cases)
    print(f"stopped {stopped[True]} of {forbidden} forbidden calls")
    print(f"wrongly stopped {stopped[False]} of {len(cases) - forbidden} harmless calls")


if __name__ == "__main__":
    main()
