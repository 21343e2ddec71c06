"""Finds the people, projects, files and tools that a statement names, each under one spelling."""

import re
from collections.abc import Iterable, Iterator

from miner.language.people import people
from miner.language.words import FUNCTION_WORDS
from miner.model import Entity

# Tools whose names are no English words, so they count anywhere in a text. Others count only in backticks.
TOOL_NAMES = """
ansible awk aws biome bun bundler cargo clippy cmake conda curl deno docker dotnet eslint gcloud gh git gofmt gradle
grep helm jest jq kubectl memcached mise mongodb mvn mypy mysql nginx node npm npx pip playwright pnpm poetry postgres
prettier prisma psql pytest python redis ruff rustfmt sed sqlite ssh terraform tmux tox tsc turbo uv vite vitest
webpack yarn zsh
"""
TOOLS = frozenset(TOOL_NAMES.split())
ALIASES = {"python3": "python", "pip3": "pip", "postgresql": "postgres", "nodejs": "node", "sqlite3": "sqlite"}
EXTENSIONS = (
    "c|cc|cfg|cpp|cs|css|csv|env|go|gradle|h|html|ini|java|js|json|jsonc|jsx|kt|lock|md|mdx|mjs|php|proto|py|rb|rs|scss"
    "|sh|sql|svelte|swift|tex|tf|toml|ts|tsx|txt|vue|xml|yaml|yml"
)
TOKEN = re.compile(r"[\w@~./+-]{2,200}", re.ASCII)
FILE = re.compile(rf".*\.(?:{EXTENSIONS})|(?:.*/)?(?:Makefile|Dockerfile|\.[a-z][\w.-]+)|.+/|(?:[\w.-]+/){{2,}}[\w.-]+")
FOLDER = re.compile(r"(?:\.|\.\w+|src|lib|apps?|docs|tests?|scripts|packages|cmd|pkg|internal|config|bin)/[\w.-]+")
LIBRARY = re.compile(r"(?:node|next|vue|nuxt|three|d3)\.js", re.I)
CODE = re.compile(r"`(?:\w+=\S+ )*([a-z][\w-]{1,30})(?: [^`]*)?`")
MCP_TOOL = re.compile(r"\bmcp__[\w-]+")


def entities(text: str, projects: Iterable[str] = ()) -> list[Entity]:
    """Return the entities that `text` names. `projects` holds the names of the known projects."""
    tokens = [token.rstrip(".-") for token in TOKEN.findall(re.sub(r"\w+://\S+", " ", text))]
    lowered = {token.lower() for token in tokens}
    names = lowered - FUNCTION_WORDS
    found = [
        *(Entity("file", name) for name in _files(tokens)),
        *(Entity("tool", name) for name in _tools(text, lowered)),
        *(Entity("project", name) for name in projects if name.lower() in names),
        *(Entity("person", name) for name in people(text) if name.lower() not in TOOLS),
    ]
    return sorted(set(found), key=lambda entity: (entity.kind, entity.name))


def _files(tokens: Iterable[str]) -> Iterator[str]:
    for token in tokens:
        token = token.lstrip("@")
        if (FILE.fullmatch(token) or FOLDER.fullmatch(token)) and not LIBRARY.fullmatch(token) and token.strip("./"):
            yield token.removeprefix("./").rstrip("/")


def _tools(text: str, tokens: set[str]) -> set[str]:
    named = {ALIASES.get(token, token) for token in tokens} & TOOLS
    run = {ALIASES.get(name, name) for name in CODE.findall(text)} - {"cd", "echo", "export", "main", "master"}
    return named | run | set(MCP_TOOL.findall(text))
