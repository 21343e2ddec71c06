from miner.agents.memory_tool import MemoryTool
from miner.store import notes, projects


def test_a_project_merge_keeps_both_memory_tool_files_of_one_name(cli, store):
    for name in ("old", "new"):
        MemoryTool(f"/home/me/{name}").call(
            {"command": "create", "path": "/memories/a.md", "file_text": f"From {name}."}
        )
    cli("project", "merge", "old", "new")
    files = notes.of_project(store, projects.resolve(store, "new"))
    assert files == {"/memories/a.md": "From new.", "/memories/from-old/a.md": "From old."}
