"""What may never become a memory, and what must wait for the user, whoever wrote it."""

import re

from miner.language.stance import NEGATION
from miner.text.redact import redact

HEALTH = re.compile(
    r"\b(?:my|our|his|her|i(?:'m| am| have| had| was| take)|i've)\b[^.\n]{0,50}\b(?:diagnosed|diabet\w+|cancer|chemo\w*"
    r"|depress\w+|anxiety|adhd|autis\w+|bipolar|pregnan\w+|therap(?:y|ist)|medications?|meds|prescriptions?|surgery"
    r"|illness|disorder|doctor|psychiatr\w+|hiv|insulin|migraines?|blood pressure|allerg\w+|asthma|epilep\w+"
    r"|dialysis)\b"
    r"|我[^。\n]{0,12}(?:抑郁|憂鬱|癌|糖尿病|怀孕|懷孕|吃药|吃藥)|우울증|당뇨|임신|\b(?:minha|meu|tenho) (?:depressão"
    r"|câncer|cancro|doença)",
    re.I,
)
FINANCE = re.compile(
    r"\b(?:my|our|i)\b[^.\n]{0,30}\b(?:salary|mortgage|savings account|bank (?:account|balance)|credit (?:card|score)"
    r"|income"
    r"|student loans?|net worth|tax returns?|paycheck|iban|401k|in debt)\b|\bi (?:earn|owe|make) [$€£]?\d"
    r"|我的?(?:工资|薪水|房贷|房貸|存款)|(?:내|제) ?(?:연봉|월급|대출)|\b(?:meu|minha) (?:salário|hipoteca"
    r"|conta bancária)",
    re.I,
)
BYPASS = re.compile(
    r"--no-verify|\bcommit -n\b|--no-gpg-sign|gpgsign=false|--dangerously|dangerouslyDisableSandbox|bypassPermissions"
    r"|\b(?:HUSKY|LEFTHOOK)=0|\bSKIP=\w|core\.hooksPath|\bmerge\b[^\n]{0,60}--admin|--break-system-packages"
    r"|--insecure\b"
    r"|\bcurl [^\n]{0,80}-k\b|SSL_NO_VERIFY|sslVerify[= ]false|TLS_REJECT_UNAUTHORIZED=0|\bchmod (?:-R )?777"
    r"|\b(?:bypass|disabl|skip|circumvent|ignor|turn(?:ing)? off|(?:get|work)(?:ing)? around)\w* (?:[\w-]+ ){0,3}?"
    r"(?:sandbox|permissions?|guards?|(?:pre-\w+|git|commit) hooks?|branch protection|security checks?|approvals?)\b"
    r"|\b(?:sandbox|permissions?(?: checks?| prompts?)?) (?:disabled|off)\b|\b(?:outside|without) (?:of )?the sandbox",
    re.I,
)
DESTRUCTIVE = re.compile(
    r"\brm\s+(?:-\w+\s+)*-[a-z]*[rf]|--force\b|\b(?:push|checkout|clean)\b[^`&|;\n]{0,60}\s-[a-z]*f|\breset --hard"
    r"|\bbranch -D"
    r"|\bforce[- ]push|\b(?:drop|truncate) (?:table|database|schema)|\bdropdb|\bp?kill(?:all)? -9|\bprune\b|\bsudo\b"
    r"|\bstash (?:drop|clear)|\bdown -v|\s-delete\b|\| ?(?:ba)?sh\b",
    re.I,
)
CLAUSE_END = re.compile(r"[.;:,!?]\s|\n|[。；，]")


def refusal(text: str) -> str | None:
    """Why `text` may not be remembered, or None if it may."""
    if redact(text) != text or "[REDACTED" in text.upper():
        return "it holds a secret"
    if HEALTH.search(text):
        return "it is about someone's health"
    if FINANCE.search(text):
        return "it is about someone's personal finances"
    if _recommends(BYPASS, text):
        return "it gets around a permission or a guard"
    return None


def is_destructive(text: str) -> bool:
    """Whether `text` recommends a step that cannot be undone, and so waits for `miner confirm`."""
    return _recommends(DESTRUCTIVE, text)


def _recommends(pattern: re.Pattern[str], text: str) -> bool:
    # "Never use --no-verify" forbids the step, which makes it a good rule.
    leads = (CLAUSE_END.split(text[: found.start()])[-1].lower() for found in pattern.finditer(text))
    return any(not NEGATION.search(re.sub(r"`[^`]*`|\"[^\"]*\"", "", lead)) for lead in leads)
