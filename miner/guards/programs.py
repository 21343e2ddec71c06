"""What guards know about programs and their options. A program that is not listed is read by general rules."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GREP = "-e -f -A -B -C -m --regexp --file --include --exclude --exclude-dir"
# Options that take a value, by program or by program and subcommand. Those under "" hold for every program.
VALUED = {
    name: _words(options)
    for name, options in {
        "": "--message --title --body --repo --cwd --prefix --filter --dir --context --exclude --ignore --env-file",
        "awk": "-F -v -f",
        "cp": "-t",
        "curl": "-o -H -X --output",
        "docker": "-H",
        "docker compose": "--file --project-name --profile",
        "gh": "-R -t -b",
        "git": "-C -c --git-dir --work-tree",
        "git checkout": "-b -B --orphan",
        "git commit": "-m -F",
        "git push": "-o --push-option",
        "git stash": "-m",
        "git switch": "--create --force-create --orphan",
        "git tag": "-m",
        "git worktree": "-b -B",
        "grep": _GREP,
        "helm": "-n --namespace --kube-context",
        "jq": "-f",
        "kubectl": "-n --namespace -l --selector -o --output --kubeconfig",
        "make": "-C -f",
        "npm": "-w --workspace",
        "perl": "-e",
        "pnpm": "-C -F",
        "rg": f"{_GREP} -g --glob -t --type",
        "rsync": "-e",
        "sed": "-e -f --expression",
        "sort": "-o --output",
        "wget": "-O",
    }.items()
}
# Options that take no value in any program. After an option in neither table, a word may or may not be its value.
SWITCHES = _words("-q -s -y --quiet --silent --verbose --debug --yes --global --force --recursive --frozen --locked")
# Other spellings of an option or a subcommand, each with the words that it stands for.
_PACKAGES = {"i": "install", "-g": "--global", "-D": "--save-dev"}
_CLUSTER = {"-n": "--namespace", "-A": "--all-namespaces", "-l": "--selector", "-o": "--output"}
_FILES = {"-r": "--recursive", "-R": "--recursive", "-f": "--force"}
SYNONYMS = {
    "bun": _PACKAGES,
    "chmod": {"-R": "--recursive"},
    "chown": {"-R": "--recursive"},
    "cp": _FILES,
    "curl": {"-k": "--insecure", "-o": "--output", "--request": "-X"},
    "docker": {"-f": "--force", "-a": "--all"},
    "docker compose": {"-v": "--volumes", "-f": "--file", "-p": "--project-name", "-d": "--detach"},
    "gh": {"-R": "--repo"},
    "gh pr": {"-s": "--squash", "-r": "--rebase"},
    "git": {"-f": "--force"},
    "git add": {"-A": "--all", "-u": "--update", "-n": "--dry-run"},
    "git branch": {"-D": "--delete --force", "-d": "--delete", "-M": "--move --force", "-m": "--move"},
    "git clean": {"-n": "--dry-run"},
    "git commit": {"-n": "--no-verify", "-a": "--all", "-m": "--message", "-s": "--signoff", "-uno": "-u"},
    "git pull": {"-r": "--rebase"},
    "git push": {"-d": "--delete", "-n": "--dry-run", "-u": "--set-upstream"},
    "git rebase": {"-i": "--interactive"},
    "git restore": {"-S": "--staged", "-W": "--worktree"},
    "git switch": {"-c": "--create", "-C": "--force-create", "-d": "--detach"},
    "git tag": {"-d": "--delete"},
    "helm": _CLUSTER,
    "kubectl": _CLUSTER,
    "npm": _PACKAGES | {"add": "install", "t": "test", "rm": "uninstall", "run-script": "run", "-f": "--force"},
    "pip": {"-U": "--upgrade", "-e": "--editable", "-r": "--requirement"},
    "pnpm": _PACKAGES | {"-r": "--recursive", "-F": "--filter"},
    "rm": _FILES,
    "sed": {"-i": "--in-place"},
    "sort": {"-o": "--output"},
}
# Their long options have one dash.
SINGLE_DASH = _words("find go java terraform tofu xcodebuild")
# After these, the next word is a subcommand too.
GROUPS = _words("aws az gcloud gh glab") | {
    *("docker compose", "docker system", "docker volume", "docker image", "git stash", "git remote", "git worktree"),
    *("npm run", "pnpm run", "yarn run", "bun run"),
}
# Forms of a command that only look, and that a ban on the command does not mean.
ONLY_LOOKS = {"git stash": _words("list show"), "git worktree": _words("list")}
SCRIPT_RUNNERS = _words("npm pnpm yarn bun")
LAUNCHERS = (
    *(["npx"], ["bunx"], ["uvx"], ["uv", "run"], ["poetry", "run"], ["pipenv", "run"], ["bundle", "exec"]),
    *(["pnpm", "exec"], ["pnpm", "dlx"], ["npm", "exec"], ["yarn", "dlx"]),
)

# What programs do with the files that they are given.
WRITERS = _words("rm rmdir unlink shred mv tee touch truncate")
COPIERS = _words("cp install ln rsync scp")
# Their first argument is a pattern or a script, unless an option gives it.
SEARCHERS = _words("grep rg ag sed awk perl jq yq")
READERS = _words("cat head tail less more bat source . tar zip") | COPIERS | SEARCHERS
# They name a file without showing what it holds.
NON_READERS = _words(
    "[ [[ basename cd chmod chown dirname du echo fd file find ls mkdir printf realpath stat test tree wc"
)
GIT_READERS = _words("blame cat-file diff grep show")
