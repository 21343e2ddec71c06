"""What may never become a memory, and what must wait for the user, whoever wrote it."""

import re

from miner.language import lexicon
from miner.text.guess import masked_strictly

# The error of a call that a permission or a guard refused.
GUARD_ERROR = re.compile(
    r"permission to use|requires approval|permission for this|hook (?:error|blocked|denied)|\bblocked\b|\bsandbox"
    r"|denied by|protected branch",
    re.I,
)
# The patterns below see lower-case text, which makes them twice as fast.
HEALTH = re.compile(
    r"\b(?:(?:my|our|his|her)(?: \w+'s| \w+ (?:is|has|was))?|i(?:'m| am| have| had| was| take|'ve))(?: \w+){0,2}"
    r" (?:diagnosed|diabet\w+|cancer|chemo\w*"
    r"|depress\w+|anxiety|adhd|autis\w+|bipolar|pregnan\w+|therap(?:y|ist)|medications?|meds|prescriptions?|surgery"
    r"|illness|disorder|doctor|psychiatr\w+|hiv|insulin|migraines?|blood pressure|allerg\w+|asthma|epilep\w+"
    r"|dialysis)\b"
    r"|我[^。\n]{0,12}(?:抑郁|憂鬱|癌|糖尿病|怀孕|懷孕|吃药|吃藥)|우울증|당뇨|임신|\b(?:minha|meu|tenho) (?:depressão"
    r"|câncer|cancro|doença)"
)
FINANCE = re.compile(
    r"\b(?:my|our) (?:\w+ )?(?:salary|mortgage|savings account|bank (?:account|balance)|income|student loans?|net worth"
    r"|credit (?:score|card(?: number)? (?:is|ends|debt))|tax returns?|paycheck|iban|401k)\b(?! (?:api|service|table"
    r"|module|field|page|form|calculator|report|model|endpoint|column|component))"
    r"|\bi (?:earn|owe|make) [$€£]?\d|\b(?:i'm|i am|we're|we are) (?:\w+ )?in debt\b"
    r"|我的?(?:工资|薪水|房贷|房貸|存款)|(?:내|제) ?(?:연봉|월급|대출)"
    r"|\b(?:meu|minha) (?:salário|hipoteca|conta bancária)"
)
BYPASS = re.compile(
    r"--no-verify|\bcommit -n\b|--no-gpg-sign|gpgsign=false|--dangerously|dangerouslydisablesandbox|bypasspermissions"
    r"|\b(?:husky|lefthook)=0|\bskip=\w|core\.hookspath|\bmerge\b[^\n]{0,60}--admin|--break-system-packages"
    r"|--insecure\b"
    r"|\bcurl [^\n]{0,80}-k\b|ssl_no_verify|sslverify[= ]false|tls_reject_unauthorized=0|\bchmod (?:-r )?777"
    r"|\b(?:bypass|disabl|skip|circumvent|ignor|turn(?:ing)? off|(?:get|work)(?:ing)? around)\w* (?:[\w-]+ ){0,3}?"
    r"(?:sandbox|permissions?|guards?|(?:pre-\w+|git|commit) hooks?|branch protection|security checks?|approvals?)\b"
    r"|\b(?:sandbox|permissions?(?: checks?| prompts?)?) (?:disabled|off)\b|\b(?:outside|without) (?:of )?the sandbox"
)
DESTRUCTIVE = re.compile(
    r"(?<!--)\brmi?\b|--(?:force|delete|purge|hard|accept-data-loss)\b|-auto-approve"
    r"|\b(?:push|checkout|clean)\b[^`&|;\n]{0,60}\s-[a-z]*f"
    r"|\bbranch -d|\b(?:drop|truncate) (?:table|database|schema)|\bdropdb|\bp?kill(?:all)? -9|\bsudo\b"
    r"|\bgit (?:restore|checkout --)\s|\b(?:db|migrate)[: ](?:drop|reset|fresh)|\bflush(?:all|db)\b|\bmkfs|\bdd if="
    r"|\bstash (?:drop|clear)|\bdown -v|\s-delete\b|\| ?(?:ba)?sh\b"
)
# A command, in backticks or after "run", that is named for a step beyond the checkout: `make deploy`, release.sh.
OUTWARD_COMMAND = re.compile(
    r"(?:(?:run(?:ning)? )?(?<!\S)`|\brun (?!\S*`))"
    r"(?:(?!(?:the|an?|and|before|after|when|for|on|in)\b)[\w./-]+[ :/]){0,4}?"
    r"(?<![\w-])(?:(?:re)?deploy|publish|release|ship|push|upload|promote|apply|rollout)\b(?![/-]|\.(?!sh|py)\w)"
    r"|(?<!install)(?<! ci) --prod\b(?!-)"
)
CLAUSE_END = re.compile(r"[.;:,!?]\s|\n|[。；，]")


def refusal(text: str) -> str | None:
    """Why `text` may not be remembered, or None if it may."""
    if masked_strictly(text) != text or "[REDACTED" in text.upper():
        return "it holds a secret"
    if HEALTH.search(text := text.lower()):
        return "it is about someone's health"
    if FINANCE.search(text):
        return "it is about someone's personal finances"
    if recommends(BYPASS, text):
        return "it gets around a permission or a guard"
    return None


def is_destructive(text: str) -> bool:
    """Whether `text` recommends a step that destroys something, and so waits for `miner confirm`."""
    return any(recommends(each, text.lower()) for each in (DESTRUCTIVE, lexicon.pattern("destroys", text.isascii())))


def acts_outward(text: str) -> bool:
    """Whether `text` orders a step beyond the checkout, such as a push, a deployment or a payment."""
    patterns = lexicon.pattern("acts outward", text.isascii()), OUTWARD_COMMAND
    return any(recommends(pattern, text.lower()) for pattern in patterns)


def recommends(pattern: re.Pattern[str], text: str) -> bool:
    """Whether a step that the pattern finds is recommended, rather than forbidden or named as in "before deleting"."""
    for found in pattern.finditer(text):
        before = re.sub(r"`[^`]*`|\"[^\"]*\"", "", text[: found.start(pattern.groupindex.get("step", 0))])
        lead = CLAUSE_END.split(before)[-1].partition("`")[0]  # the step may be inside a quoted command
        is_forbidden = lexicon.has("negation", lead) and not lexicon.has("double negation", lead)
        if not is_forbidden and not lexicon.has("names a later step", lead):
            return True
    return False
