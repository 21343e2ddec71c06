"""The table of subcommands, in the order of `miner --help`.

Each has its module and function under `miner.cli`, and a summary, so that --help need not import any command.
"""

SECTIONS = {
    "Every day": {
        "review": ("review:review", "Keep or drop the suggestions, one key each."),
        "brief": ("brief:brief", "Print what a new session in this project hears."),
        "list": ("memories:list_memories", "List the memories."),
        "search": ("search:search", "Find memories, and answers in past conversations."),
        "handoff": ("handoff:handoff", "Print where the latest session here stopped."),
        "about": ("about:about", "Show what is known of a file, person or tool."),
        "show": ("memories:show", "Show a memory with its sources, or a past exchange."),
        "add": ("curate:add", "Store a memory in your own words."),
        "forget": ("curate:forget", "Hide memories, and keep them from being mined again."),
        "undo": ("acts:undo", "Take back the last thing that you did."),
        "report": ("report:report", "Show what you keep repeating, and whether recall helps."),
        "ui": ("ui:ui", "Read and curate the memories in a browser."),
    },
    "Set up": {
        "setup": ("setup:setup", "Mine your transcripts, and install the hooks and daemon."),
        "status": ("status:show_status", "Show the state of the daemon and the store."),
        "doctor": ("status:doctor", "Check the installation, and say how to fix it."),
        "config": ("config:config", "Check and print your settings."),
        "consent": ("consent:give_consent", "Agree to where a language model is sent your sessions."),
        "hooks": ("hooks:hooks", "Install or remove an agent's hooks."),
        "service": ("daemon:service_group", "Keep the daemon running, with systemd or launchd."),
        "mcp": ("mcp:mcp", "Serve the memories over MCP."),
        "completion": ("config:completion", "Print the script for tab completion."),
        "uninstall": ("setup:uninstall", "Remove the hooks and the service."),
    },
    "Change memories": {
        "confirm": ("curate:confirm", "Keep suggestions, so that agents are told them."),
        "edit": ("curate:edit", "Reword a memory."),
        "pin": ("curate:pin", "Keep memories current for good."),
        "vote": ("curate:vote", "Vote a memory up or down."),
        "scope": ("curate:scope", "Tie a memory to one project, or make it global."),
        "revert": ("history:revert", "Take back a scribe's change to a memory."),
        "acts": ("acts:list_acts", "List what you did to memories."),
        "guard": ("guard:guard", "Deny the tool calls that would break a rule."),
    },
    "Look closer": {
        "why": ("mining:why", "Say why something was stored or skipped."),
        "recall": ("recall:recall", "Show what a hook would hand over for a prompt."),
        "recalls": ("recall:recalls", "List what hooks handed to agents."),
        "history": ("history:history", "Show a memory's wordings, and what it replaced."),
        "entities": ("memories:entities", "List the people, files and tools that memories name."),
        "triggers": ("mining:triggers", "List the corrections and failures that mining found."),
        "audit": ("audit:audit", "List what agents did through MCP and the memory tool."),
    },
    "Mine": {
        "backfill": ("backfill:backfill", "Mine the transcripts that you already have."),
        "run": ("daemon:run", "Run the daemon in the foreground."),
        "remine": ("mining:remine", "Mine the stored conversations again."),
    },
    "Your data": {
        "project": ("project:project", "List, merge and rename projects."),
        "export": ("transfer:export", "Write memories for CLAUDE.md, a teammate or another machine."),
        "skill": ("brief:skill", "Write a routine as a skill that only you can start."),
        "import": ("transfer:import_", "Merge an export, or a teammate's rules."),
        "backup": ("backup:backup", "Copy the store to one file."),
        "restore": ("backup:restore", "Replace the store with a backup."),
        "purge": ("purge:purge", "Erase a project, a session or a pattern for good."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
