"""Turns what a user or a model asks for into a guard, and refuses one that no real call would set off."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from shutil import which
from typing import cast, get_args

from miner import clients
from miner.clients.hook_event import EDITING_TOOLS
from miner.guards import examples, programs, real_commands
from miner.guards.check import PLACES, Guard, is_tool
from miner.language.entities import EXTENSIONS
from miner.store.guards import GuardKind, GuardRow
from miner.system.errors import MinerError
from miner.text import shell

TOOLS = {*EDITING_TOOLS, *programs.words("Agent AskUserQuestion Bash EnterPlanMode ExitPlanMode Glob Grep Read Skill")}
TOOLS |= programs.words("Task TodoWrite WebFetch WebSearch view_image")
TOOLS |= {name for client in clients.every() for name in (*client.tool_names, *client.unhooked_tools)}
LANGUAGES = {"javascript": "js", "markdown": "md", "python": "py", "ruby": "rb", "rust": "rs", "typescript": "ts"}
ABOUT_LIBRARIES = r"(?i)\b(?:import|librar(?:y|ies)|dependenc(?:y|ies))"
# What a regular expression or a wildcard has, and code seldom does.
NOT_LITERAL = (
    r"\\[.()$\[|*+?]|\\[bsdwSDW](?![a-z])|^\\b(?!egin|f$|old|[a-z]*\{)|\(\?[i:=!]|\[\^|\[(?:a-z|A-Z|0-9|[A-Z][a-z]\]\w)|[\w)]\|[\w(]"
    r"|^\^[A-Za-z]|\w\$$|^/.+/[gim]$|\.\+|\.\*(?!;?$)|^[^.]*[./]\*$|^\*\w.*\w\*$(?<!\*\*)"
)


def define(
    kind: str,
    patterns: Sequence[str],
    step: str = "",
    branches: Sequence[str] = (),
    places: Sequence[str] = (),
    folders: Sequence[str] = (),
    rule: str = "",
    tools: Sequence[str] = (),
) -> GuardRow:
    """Return the guard, switched off. `folders` are the project's. Raises MinerError with what to say instead."""
    has_step = kind in ("step", "finish")
    if kind not in get_args(GuardKind) or not (patterns or kind == "finish") or has_step != bool(step):
        raise MinerError("a guard forbids a command, a path, a text or a tool, or it requires a step.")
    if places and kind not in ("text", "finish"):
        raise MinerError("--in goes only with --forbid-text or --before-finish.")
    for name in unknown_programs(patterns) if kind == "command" and re.search(ABOUT_LIBRARIES, rule) else ():
        if name in patterns:
            raise _refuse(name, "it is no known program, and the rule speaks of a library", "--forbid-text", name)
    if kind == "command" or has_step:
        lines = [_command(text, folders, "--before" if has_step else "--forbid") for text in patterns]
    else:
        check = {"text": _text, "tool": _tool}.get(kind, lambda text: _path(text, folders, f"--forbid-{kind}"))
        lines = [check(_one_line(text)) for text in patterns]
    lines += [f"tool\t{_tool(_one_line(name))}" for name in tools if kind == "command"]
    lines += [f"branch\t{_branch(_one_line(name))}" for name in branches]
    lines += [f"in\t{_place(_one_line(place), kind, folders)}" for place in places]
    row = GuardRow(
        cast(GuardKind, kind), "\n".join(dict.fromkeys(lines)), step and _command(step, folders, "--require"), False
    )
    if missed := examples.missed(Guard(0, "", *row[:3])):
        raise MinerError(f"this guard would not even stop `{missed}`. See `miner guard on --help`.")
    return row


def check_again(guard: Guard, folders: Sequence[str]) -> GuardRow:
    """The same check for a guard that an older version, an import or a rule's wording gave."""
    limits = guard.branches, guard.places
    return define(guard.kind, guard.patterns, guard.step, *limits, folders, guard.summary, guard.tools)


def unknown_programs(patterns: Sequence[str], folders: Sequence[str] = ()) -> list[str]:
    """The first words that name no well-known program, and none on this machine or in the project."""
    names = [each.split()[0] for each in patterns if re.match(r"[a-z][a-z\d-]*(?: |$)", each)]
    return [name for name in names if not real_commands.is_program(name, folders)]


def unconfirmed(guard: Guard, folders: Sequence[str]) -> Iterator[str]:
    """What may be right, though nothing on this machine shows that it exists."""
    commands = [*guard.patterns, guard.step] if guard.kind == "command" or guard.step else []
    for name in unknown_programs(commands, folders):
        is_alone = guard.kind == "command" and name in guard.patterns
        advice = f"If it is a library, use `--forbid-text {name}` instead." if is_alone else "Check its spelling."
        yield f"No program {name} is on your PATH. {advice}"
    for name in guard.tools:
        if not name.startswith("mcp__") and not any(is_tool(name, tool) for tool in TOOLS):
            yield f"miner knows no tool {name}, and takes it for the name of an MCP server or of one of its tools."


def _refuse(text: str, why: str, *flags: str) -> MinerError:
    return MinerError(f'no real call would set off "{text}": {why}. Did you mean {shlex.join(flags)}?')


def _one_line(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise MinerError("a guard's pattern must be on one line, and not empty.")
    return text


def _command(text: str, folders: Sequence[str], flag: str) -> str:
    first = _one_line(text := " ".join(text.split())).split()[0]
    if (typed := real_commands.as_typed(text)) != text:
        raise _refuse(text, "a shell is not given it in that form", flag, typed)
    if first.startswith("mcp__") or first.partition("(")[0] in TOOLS:
        inner = re.fullmatch(r"Bash\((.+?):? ?\*?\)", text)
        meant = (flag, inner[1]) if inner else ("--forbid-tool", first.partition("(")[0])
        raise _refuse(text, "that is the name of a tool, not a command", *meant)
    if first.startswith("-"):
        raise _refuse(text, "a command starts with its program", flag, f"PROGRAM {text}")
    if real_commands.is_code(text, folders):
        raise _refuse(text, "that is a library or some code, not a command", "--forbid-text", text)
    steps = shell.steps(text)
    if len(steps) != 1 or steps[0].inputs or steps[0].outputs or not steps[0].all_words:
        raise MinerError(f'"{text}" is not one simple command, such as "git push main".')
    words = steps[0].all_words
    if len(words) == 1 and re.search(r"^\.\w[^/]*$|^\*|/\*?$|\.(?:json|lock|md|toml|ya?ml|txt)$", first):
        raise _refuse(text, "that is a path, not a command", "--forbid-edit", text)
    if "/" in text and any(os.path.isdir(os.path.join(folder, text)) for folder in folders):
        raise _refuse(text, "that is a folder, not a command", "--forbid-edit", text)
    if re.fullmatch(r"(?:[A-Z][a-z]+){2,}|[a-z]+(?:_[a-z]+){2,}", text) and not which(first):
        raise _refuse(text, "that looks like the name of a tool", "--forbid-tool", text)
    if set(first) & set("*?,"):
        raise MinerError(f'"{first}" is not one program. Give --forbid once for each.')
    for why, meant_flag, *rest in real_commands.doubts(words, folders):
        raise _refuse(text, why, flag if meant_flag == "--forbid" else meant_flag, *rest)
    return " ".join(shlex.quote(word) if set(word) & set(" '\"") else word for word in words)


def _path(text: str, folders: Sequence[str], flag: str) -> str:
    text = text.strip()
    if not text.strip("./"):
        raise _refuse(text, "it names no file", flag, "*")
    if (home := re.sub(r"^\$(?:HOME|\{HOME\})", "~", text)) != text:
        raise _refuse(text, "variables are not expanded", flag, home)
    if re.search(r"^\^|\$$|\\|\||/\.\+", text):
        plain = re.sub(r"\\(?=\w)", "/", re.sub(r"(?<!\\)\.[*+]", "*", text)).replace("\\", "").strip("^$()")
        meant = [word for each in plain.split("|") for word in (flag, each)]
        raise _refuse(text, "a path has / between its folders and * as its wildcard", *meant)
    if text.startswith("!"):
        raise MinerError(f'"{text}" leaves a path out, which a guard cannot do. Name the paths that it is for.')
    is_in_project = any(os.path.exists(f"{folder}/{text}") for folder in folders)
    top = text.split("/")[1] if text.startswith("/") else ""
    if top and (is_in_project or not (os.path.exists(f"/{top}") or top in ("home", "Users") or "*" in top)):
        raise _refuse(text, "a leading / is the root of the disk, not of the project", flag, text[1:])
    # A file may be called `.env`, but `.ts` is an ending. Without its dot, only `--in` is likely to mean one.
    ending = re.fullmatch(rf"\.{'?' * (flag == '--in')}(?!env$)({EXTENSIONS})", text)
    if ending and not is_in_project and text not in (".gradle", "sql", "proto", "css", "scss"):
        raise _refuse(text, "that would be a file's whole name", flag, f"*.{ending[1]}")
    if text.startswith("mcp__") or text in TOOLS:
        raise _refuse(text, "that is the name of a tool, not a path", "--forbid-tool", text)
    if " " in text and text.split()[0] in examples.KNOWN_PROGRAMS:
        raise _refuse(text, "that is a command, not a path", "--forbid", text)
    if text == "master":
        raise _refuse(text, "that is a branch, not a path", "--forbid-edit", "*", "--on-branch", text)
    if "://" in text or ("," in text and "{" not in text):
        raise MinerError(f'"{text}" is not one path. Give the option once for each.')
    return text


def _place(text: str, kind: str, folders: Sequence[str]) -> str:
    if kind == "text" and text in PLACES:
        return text
    if not any(Path(folder, text).exists() for folder in folders):
        if re.fullmatch(r"(?i)@?(?:git.)?(?:commit.?(?:messages?|msg)?)", text) and kind == "text":
            raise _refuse(text, "that would be a file's name", "--in", "@commit")
        if (
            re.fullmatch(r"(?i)@?(?:[pm]r|(?:pull|merge).?request)s?(?:.(?:body|title|description)s?)?", text)
            and kind == "text"
        ):
            raise _refuse(text, "that would be a file's name", "--in", "@pr")
        if ending := LANGUAGES.get(text.lower()):
            raise _refuse(text, "that would be a file's name", "--in", f"*.{ending}")
    if text.startswith("@") and "/" not in text:
        raise MinerError(f'--in takes a path or, with --forbid-text, {" or ".join(PLACES)}, but not "{text}".')
    return _path(text, folders, "--in")


def _text(text: str) -> str:
    if not re.search(NOT_LITERAL, text):
        return text
    plain = re.sub(r"^/(.+)/[gim]$", r"\1", text)
    plain = re.sub(r"\\b|\\s[*?]|\(\?i\)|^[*^]|(?<!\\)(?:\.[*+]|\*|\$)$", "", plain)
    plain = re.sub(r"\\s\+?", " ", plain)
    before, choices, after = (
        found.groups() if (found := re.fullmatch(r"(.*)\((?:\?:)?(.*\|.*)\)(.*)", plain)) else ("", plain, "")
    )
    texts = [re.split(r"\\[dwSDW]|(?<!\\)(?:\.[*+]|\[)", before + each + after)[0] for each in choices.split("|")]
    meant = [word for each in texts for word in ("--forbid-text", each.replace("\\", "") or "TEXT")]
    raise _refuse(text, "the text is taken literally and as whole words, not as a pattern", *meant)


def _tool(text: str) -> str:
    text = text.strip()
    if not re.fullmatch(r"[\w*?-]+", text) or (text in examples.KNOWN_PROGRAMS and text.title() not in TOOLS):
        inner = re.fullmatch(r"Bash\((.+?):? ?\*?\)", text)
        if not inner and text.split()[0] not in examples.KNOWN_PROGRAMS and not which(text.split()[0]):
            raise _refuse(text, "that is not a tool's name", "--forbid-tool", "mcp__SERVER__TOOL")
        raise _refuse(text, "that is a command, not a tool", "--forbid", inner[1] if inner else text)
    if server := re.fullmatch(r"(?i)mcp(?:[_-]([a-z].*))?", text):
        meant = "mcp__" + (server[1] or "*").replace("_", "__", "__" not in text)
        raise _refuse(text, "an MCP tool is called mcp__SERVER__TOOL", "--forbid-tool", meant)
    if "*" not in text and "__" not in text and not any(is_tool(text, tool) for tool in TOOLS):
        names = {tool.lower(): tool for tool in sorted(TOOLS) if "_" not in tool} | {
            "shell": "Bash",
            "terminal": "Bash",
        }
        near = get_close_matches(text.lower(), names, 1, 0.8)
        # An MCP server's name is seldom capitalised, so `fetch` may be one, but `Fetch` is not.
        near += [name for name in names if text.istitle() and text.lower() in name]
        if near and (text[0].isupper() or len(text) > 6 or text in names):
            raise _refuse(text, "no agent has a tool of that name", "--forbid-tool", names[near[0]])
    return text


def _branch(name: str) -> str:
    if re.search(r"[\s,~^:]", name):
        raise MinerError(f'"{name}" is not one branch. Give --on-branch once for each.')
    if (local := re.sub(r"^(?:origin|upstream|refs/heads)/", "", name)) != name:
        raise _refuse(name, "a checkout is on a local branch", "--on-branch", local)
    return name
