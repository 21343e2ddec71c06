"""Finds secrets by their shape alone: providers' keys, private keys and JWTs."""

import re
from collections.abc import Iterator

from miner.text.secrets.values import Span, compiled

_PEM_BODY = r"(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{0,48}-----|(?:(?:\s|\\[nr]){1,9}[A-Za-z0-9+/=]{16,}+)++"
_BY_START = {
    "-----BEGIN": rf" [A-Z0-9 ]{{0,30}}PRIVATE KEY[A-Z ]{{0,6}}-----(?:{_PEM_BODY})",
    "eyJ": r"(?<![\w-]eyJ)[\w-]{6,}+\.[\w-]{2,}+(?:\.[\w-]*+){1,3}",
}
_PROVIDERS = {
    "age": r"AGE-SECRET-KEY-\w{20,}",
    "Anthropic, OpenAI, OpenRouter": r"sk-(?:ant|proj|or|live|test|svcacct|admin)-[\w-]{8,}|sk-[A-Za-z0-9]{20}[\w-]*",
    "AWS": r"A[KS]IA[A-Z0-9]{16,}",
    "Databricks, Twilio, Mailgun, Mailchimp": r"(?:dapi|SK|key-)[0-9a-f]{32}\b|[0-9a-f]{32}-us\d\d?\b",
    "DigitalOcean, Linear, Shopify": r"(?:do[opr]_v1|lin_api|shp(?:at|ss|ca|pa))_\w{16,}",
    "GitHub": r"(?:gh[pousr]|github_pat)_\w{16,}",
    "GitLab": r"gl(?:pat|dt|ft|rt|ptt|cbt|oas|agent)-[\w-]{10,}",
    "Google": r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{10,}",
    "Groq, Hugging Face, Notion, npm, Replicate": r"(?:gsk|hf|ntn|npm|r8)_[A-Za-z0-9]{24,}",
    "Perplexity, xAI": r"(?:pplx|xai)-[A-Za-z0-9]{24,}",
    "Postman, RubyGems, Sentry, Square, Vault": r"(?:PMAK-|rubygems_|sntry[su]_|sq0(?:csp|atp)-|hv[sb]\.)[\w-]{22,}",
    "PyPI": r"pypi-AgE[\w-]{10,}",
    "SendGrid": r"SG\.[\w-]{16,64}\.[\w-]{16,}",
    "Slack": r"(?:xox[a-z]|xapp)-[\w-]{10,}",
    "Stripe": r"[sr]k_(?:live|test)_\w{8,}|whsec_\w{16,}",
    "Supabase": r"sb_secret_\w{16,}|sbp_[A-Za-z0-9]{24,}",
    "Telegram": r"AA(?<=\d{8}:AA)[\w-]{33}",
}
_PROVIDER_KEY = f"[^A-Za-z0-9]({'|'.join(_PROVIDERS.values())})"
_WORD_BYTES = bytes(byte if chr(byte).isalnum() and byte < 128 or byte in b"+/_-.:" else 32 for byte in range(256))


def find(text: str) -> Iterator[Span]:
    """Where these secrets lie."""
    for start, rest in _BY_START.items():
        if start in text:
            yield from (match.span() for match in re.finditer(start + rest, text))
    # The other patterns have no fixed start, which makes them slow. They are tried on the long words first.
    words = text.encode(errors="replace").translate(_WORD_BYTES).split()
    long_words = [word for word in words if len(word) >= 16]
    if long_words and compiled(_PROVIDER_KEY).search(b" ".join([b"", *long_words]).decode()):
        yield from ((match.start(), match.end() - 1) for match in re.finditer(_PROVIDER_KEY, f" {text}"))
