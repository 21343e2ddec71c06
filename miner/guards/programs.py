"""What guards know about programs and their options. A program that is not listed is read by general rules."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GREP = "-e -f -A -B -C -m --regexp --file --include --exclude --exclude-dir"
# Options that take a value, by program or by program and subcommand. Those under "" hold for every program.
VALUED = {
    name: words(options)
    for name, options in {
        "": "--message --title --body --repo --cwd --prefix --filter --dir --context --exclude --ignore --env-file",
        "awk": "-F -v -f",
        "cp": "-t",
        "curl": "-o -H -X --output",
        "docker": "-H",
        "docker compose": "--file --project-name --profile",
        "gh": "-R -t -b -F --body-file",
        "git": "-C -c --git-dir --work-tree",
        "git checkout": "-b -B --orphan",
        "git commit": "-m -F --file --trailer",
        "git merge": "-m -F",
        "git push": "-o --push-option",
        "git stash": "-m",
        "git switch": "--create --force-create --orphan",
        "git tag": "-m -F",
        "git worktree": "-b -B",
        "grep": _GREP,
        "helm": "-n --namespace --kube-context",
        "jq": "-f",
        "kubectl": "-n --namespace -l --selector -o --output --kubeconfig",
        "make": "-C -f",
        "npm": "-w --workspace",
        "patch": "-i -o -d -p -r --input --output --directory --strip",
        "perl": "-e",
        "pnpm": "-C -F",
        "rg": f"{_GREP} -g --glob -t --type",
        "rsync": "-e",
        "sed": "-e -f --expression",
        "sort": "-o --output",
        "tar": "-C -f --directory --file",
        "unzip": "-d -x",
        "wget": "-O",
    }.items()
}
# Options that take no value in any program. After an option in neither table, a word may or may not be its value.
SWITCHES = words(
    "-q -s -y --quiet --silent --verbose --debug --yes --global --force --recursive --frozen --locked --rm"
)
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
    "gh": {"-R": "--repo", "-b": "--body", "-t": "--title", "-F": "--body-file"},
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
    "make": {"-n": "--dry-run"},
    "npm": _PACKAGES | {"add": "install", "t": "test", "rm": "uninstall", "run-script": "run", "-f": "--force"},
    "pip": {"-U": "--upgrade", "-e": "--editable", "-r": "--requirement"},
    "pnpm": _PACKAGES | {"t": "test", "run-script": "run", "-r": "--recursive", "-F": "--filter"},
    "rm": _FILES,
    "sed": {"-i": "--in-place"},
    "sort": {"-o": "--output"},
}
# Options that make a program work in another folder.
FOLDER_OPTIONS = {
    **dict.fromkeys(("git", "go", "make", "poetry", "uv"), ("-C", "--directory")),
    **dict.fromkeys(("bun", "npm", "pnpm", "yarn"), ("-C", "--cwd", "--dir", "--prefix")),
    **dict.fromkeys(("terraform", "tofu"), ("--chdir",)),
}
# Their first word may choose a toolchain, as in `cargo +nightly`.
TOOLCHAINS = words("cargo rustc rustup rustfmt julia")
# Their long options have one dash.
SINGLE_DASH = words("find go java terraform tofu xcodebuild")
# After these, the next word is a subcommand too.
GROUPS = words("aws az gcloud gh glab") | {
    *("docker compose", "docker system", "docker volume", "docker image", "git stash", "git remote", "git worktree"),
    *("npm run", "pnpm run", "yarn run", "bun run"),
}
# Forms of a command that only look, and that a ban on the command does not mean.
ONLY_LOOKS = {"git stash": words("list show"), "git worktree": words("list")}
COMMITTERS = ("git commit", "git merge", "git tag")
# They take any number of targets, in any order.
TASK_RUNNERS = words("gradle gradlew just make mvn mvnw rails rake")
SCRIPT_RUNNERS = words("npm pnpm yarn bun")
# Without `run`, these are the runner's own commands and not the project's scripts.
OWN_COMMANDS = words("add audit ci exec init install link pack prune publish remove uninstall update upgrade version")
BUN_COMMANDS = words("build test")
# They run the file that they are given.
FILE_RUNNERS = words("bash bun dash deno node perl php python ruby sh source . ts-node tsx zsh")
SCRIPT_ENDINGS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php")

# What programs do with the files that they are given.
WRITERS = words("rm rmdir unlink shred mv sponge tee touch truncate")
COPIERS = words("cp install ln rsync scp")
# With -w or -i, a formatter rewrites its files in place. These do so unless they are told only to check.
FORMATTERS = words("black isort rustfmt yapf")
# Their first argument is a pattern or a script, unless an option gives it.
SEARCHERS = words("grep rg ag sed awk perl jq yq")
READERS = words("cat head tail less more bat source . tar zip") | COPIERS | SEARCHERS
# They name a file without showing what it holds.
NON_READERS = words(
    "[ [[ basename cd chmod chown dirname du echo fd file find ls mkdir printf realpath stat test tree wc which"
)
GIT_READERS = words("blame cat-file diff grep show")

# Their later words are never a command: they print, search, edit, install or record them.
RUN_NOTHING = (WRITERS | READERS | NON_READERS) - {"fd", "find"} | words(
    """ack alias apropos apt apt-cache apt-get black cmp code column command cut declare diff dnf dpkg emacs eslint
    export gh glab gzip hash help history info journalctl jq just killall locate logger lsof make man md5sum mypy nano
    notify-send nvim open pacman pgrep pidof pip pkill prettier ps pushd pytest read readlink ruff say sha256sum
    shellcheck shfmt sort strings systemctl tldr tr type unalias uniq unset unzip vi vim whatis whereis which yum
    curl wget jest vitest rspec claude codex"""
)
# Any other program does the same after one of these subcommands.
RECORDING_VERBS = words(
    """add create describe disable doctor enable explain get help i info init install link list log logs ls new
    outdated pin plugin reinstall remove rm search show status uninstall unlink up update upgrade use view where which
    why"""
)
# These have subcommands of their own, such as `docker rm`, and run a command only after one of `RUNNING_WORDS`.
WITH_SUBCOMMANDS = words(
    "aws az brew cargo docker fd find fly gcloud git go gsutil helm heroku kubectl podman terraform tofu"
)
RUNNING_WORDS = words("-- -exec -execdir -ok -x -X --exec --command exec foreach run ssh watch")
# The word after one of these options is a name or a message.
NAMING_OPTIONS = VALUED[""] | words(
    """--with --from --extra --group --package --name --text --description --prompt --comment --reason --grep --python
    -name -k -p"""
)
# What these are given in quotes or on their input is in another language than the shell's.
INTERPRETERS = words("bun deno duckdb mongosh mysql node osascript php psql python ruby sqlite3")
# They run a program in the project's own environment, which is the usual point of a ban on the bare program.
ENVIRONMENTS = words("bundle hatch pdm pipenv pixi poetry rye uv")
