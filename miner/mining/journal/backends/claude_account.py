"""Works out where Claude Code would send a call, and the variables that lead it to a recorded destination."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from miner import clients
from miner.clients.claude import MANAGED_SETTINGS
from miner.clients.files import settings_in
from miner.mining.journal.backends import process
from miner.mining.journal.backends.base import Destination, Trouble, Unavailable, digest, without_login

# The variables that choose a provider, an address or an account. The second kind counts once a cloud is chosen.
ROUTING = re.compile(
    r"ANTHROPIC_(?!MODEL$|LOG$|BETAS$).*|CLAUDE_CONFIG_DIR"
    r"|CLAUDE_CODE_(?:USE_(?!.*_TOOL$|.*PLUGINS$)|SKIP_\w*AUTH|OAUTH_|CLIENT_).*"
)
CLOUD = re.compile(r"(?:AWS|GOOGLE|GCLOUD|CLOUD_ML|VERTEX|AZURE)_.*")
SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSPHRASE|HEADERS")
# The settings that choose an account.
LOGIN_SETTINGS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "forceLoginMethod", "forceLoginOrgUUID")
PROVIDERS = {"firstParty": "Anthropic", "bedrock": "Amazon Bedrock", "vertex": "Google Vertex AI"}
STATUS_SECONDS = 30


def environment(recorded: Destination | None) -> dict[str, str]:
    """This process's variables. Given a destination, its own take the place of those that would choose another."""
    variables = dict(os.environ)
    if recorded:
        chosen = _routing(variables | recorded.variables)
        variables = {name: value for name, value in variables.items() if name not in chosen or name in recorded.digests}
        variables |= recorded.variables
    if not variables.get("ANTHROPIC_BASE_URL"):  # it would bill a key that it finds, in place of the plan
        variables.pop("ANTHROPIC_API_KEY", None)
    return variables


def choosing(environment: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The variables that choose the destination: the plain ones, and a digest of each secret one."""
    chosen = _routing(environment)
    secret = {name for name, value in chosen.items() if SECRET.search(name) or re.search(r"//[^/]*@|\?", value)}
    return {name: chosen[name] for name in chosen.keys() - secret}, {name: digest(chosen[name]) for name in secret}


def destination(program: str, environment: Mapping[str, str]) -> Destination:
    status, client = _status(program, environment), clients.named("claude", environment)
    variables, digests = choosing(environment)
    effective = dict(environment)
    for path in (client.hooks_path, *MANAGED_SETTINGS):
        settings = settings_in(path)
        own = {name: str(value) for name, value in _table(settings.get("env")).items()}
        effective |= own  # the settings beat the process's variables
        if login := _routing(own) | {name: settings[name] for name in LOGIN_SETTINGS if name in settings}:
            digests[path] = digest(json.dumps(login, sort_keys=True))
    provider = str(status.get("apiProvider") or "firstParty")
    addresses = (
        without_login(value) for name, value in sorted(_routing(effective).items()) if name.endswith("BASE_URL")
    )
    address = ", ".join(addresses) or effective.get("AWS_REGION" if provider == "bedrock" else "CLOUD_ML_REGION", "")
    profile = _table(settings_in(client.mcp_path).get("oauthAccount"))
    has_a_plan = provider == "firstParty" and (
        status.get("authMethod") == "claude.ai" or "CLAUDE_CODE_OAUTH_TOKEN" in effective
    )
    who = status.get("email") or (profile.get("emailAddress") if has_a_plan else None)
    if organisation := status.get("orgId") or (profile.get("organizationUuid") if has_a_plan else None):
        digests["organisation"] = digest(str(organisation))
    return Destination(
        f"{PROVIDERS.get(provider, provider)}, through Claude Code",
        address if provider != "firstParty" or "://" in address else "",
        str(who or f"the {'login' if has_a_plan else 'credentials'} of {client.folder}"),
        "Calls count against that account's plan." if has_a_plan else "A key pays, by the token, and not a plan.",
        variables,
        digests,
    )


def _status(program: str, environment: Mapping[str, str]) -> dict[str, Any]:
    try:
        status = _table(json.loads(process.run([program, "auth", "status"], "", environment, STATUS_SECONDS)[1]))
    except (ValueError, RecursionError, Trouble) as error:
        raise Unavailable(f"`claude auth status` does not say which account it uses ({error})") from error
    if not status.get("loggedIn"):
        raise Unavailable("claude is not logged in. Run it once and log in")
    return status


def _routing(variables: Mapping[str, str]) -> dict[str, str]:
    found = {name: value for name, value in variables.items() if value and ROUTING.fullmatch(name)}
    if any(name.startswith("CLAUDE_CODE_USE_") for name in found):
        found |= {name: value for name, value in variables.items() if value and CLOUD.fullmatch(name)}
    return found


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
