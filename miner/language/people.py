"""Finds people's names by the words around them, since no list holds every name."""

import re

from miner.language.words import FUNCTION_WORDS

# A capitalised word, unless it is part of a longer name such as GitHub, Next.js or Claude-3.
_NAME = r"([A-ZÀ-ÖØ-ÞĀ-Ž][a-zß-öø-ÿā-ž]+(?:-[A-Z][a-z]+)?)(?![\w/]|[.-]\w)"
_SURNAME = r"(?: [A-ZÀ-ÖØ-Þ][a-zß-öø-ÿ]+)?"
_ROLE = (
    r"(?:colleague|co-?worker|teammate|manager|boss|lead|designer|reviewer|maintainer|owner|engineer|developer|admin"
    r"|architect|analyst|tester|contact|expert|intern|co-?founder|dba|pm|cto|ceo)"
)
_BEFORE = (
    r"ask(?:ed|ing)?|tell|told|ping|tag|cc|notify|e-?mail|dm|thank|consult|invite|loop in|wait for"
    r"|assign(?:ed)? (?:\w+ ){0,2}to|(?:check|talk|speak|confirm|discuss|pair|agreed)(?: \w+)? with"
    r"|(?:talk|speak|escalate|reach out) to|(?:review|approval|sign-?off|ok|permission|feedback) from"
    rf"|(?:reviewed|approved|owned|maintained|requested|signed off) by|(?:my|our) (?:\w+ )?{_ROLE},?"
)
_AFTER = (
    r" (?:owns|approves|maintains|prefers|wants|likes|hates|insists|asked|said|decided|told|signs off)\b"
    r"| reviews (?:all|any|each|every|my|our|the)\b"
    r"| (?:must|has to|needs to|should|will) (?:approve|review|sign)\b"
    rf"| is (?:our|my|the) (?:\w+ ){{0,2}}{_ROLE}\b| is (?:on (?:holiday|vacation|leave)|in charge|responsible)\b"
    r"| (?:from|on|in) (?:the|our) \w+ team\b|['’]s (?:approval|review|sign-?off|ok|permission|team)\b"
)
PATTERNS = (
    re.compile(rf"\b(?i:{_BEFORE}) @?{_NAME}(?:{_SURNAME} (?:and|or) {_NAME})?"),
    re.compile(rf"\b[Ll]et {_NAME} know\b"),
    re.compile(rf"(?<![\w@/.-])(?<![Tt]he )(?<!\b[Aa] ){_NAME}{_SURNAME}(?:{_AFTER})"),
    # A bare @word is more often a package's scope, a decorator or a file than a handle.
    re.compile(rf"\b(?i:{_BEFORE}) @([a-z]{{3,20}})(?![\w/-]|\.\w)"),
)
# What is asked, told or said to want something in a coding session, and is no person.
_NOT_PEOPLE = """
agent agents subagent assistant bot model user users admin team everyone everybody someone somebody anyone nobody he
she people customer client server reviewer support security legal product design ops finance engineering marketing
claude codex copilot gemini cursor opus sonnet haiku devin aider windsurf greptile bugbot dependabot renovate
github gitlab slack discord linear jira notion figma sentry stripe vercel netlify cloudflare heroku supabase firebase
google apple amazon azure microsoft anthropic datadog grafana jenkins kubernetes chrome safari firefox windows linux
android xcode react vue angular svelte astro django rails tailwind typescript javascript java rust go swift
"""
NOT_PEOPLE = FUNCTION_WORDS | frozenset(_NOT_PEOPLE.split())


def people(text: str) -> set[str]:
    """Return the first names that the text treats as people's."""
    names = {name for pattern in PATTERNS for found in pattern.finditer(text) for name in found.groups() if name}
    return {name[0].upper() + name[1:] for name in names if could_be_person(name)}


def could_be_person(name: str) -> bool:
    return name.lower().partition(" ")[0] not in NOT_PEOPLE
