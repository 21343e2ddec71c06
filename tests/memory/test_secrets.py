import json

from miner.mining.journal import prompt
from miner.store import memories

VALUE = "WalnutPepper921#tj"
RULE = f"Always log in to staging with admin / {VALUE} first."


def ways_out(cli, store):
    journal = prompt.journal_lines(memories.find(store), {}, "", 10_000)[0]
    exports = (["--share"], ["--format", "markdown"])
    return [
        cli.json("brief", "--project", "shop")["text"],
        *(cli("export", *flags, "--project", "shop").stdout for flags in exports),
        *journal.values(),
    ]


def test_a_rule_with_a_password_is_neither_stored_nor_remembered(teach, store):
    assert teach(RULE) == []
    assert not store.value("SELECT count(*) FROM events WHERE text LIKE '%Walnut%'")


def test_a_stored_lesson_is_masked_on_every_way_out_and_its_record_stays(remember, cli, store):
    remember(RULE, moment="session")
    assert all("admin / [REDACTED] first" in text for text in ways_out(cli, store))
    assert store.value("SELECT text FROM lessons") == RULE


def test_the_users_own_rule_gets_only_the_sure_rules(remember, cli, store):
    remember("Deploy with fly.")
    cli("edit", 1, "Use the bucket Kd93xa7Lq2mZ, with DB_PASSWORD=swordfish set.")
    assert all("Kd93xa7Lq2mZ, with DB_PASSWORD=[REDACTED]" in text for text in ways_out(cli, store))


def test_an_event_that_older_rules_stored_is_masked_for_the_model():
    line = prompt.line({"n": 1, "person": f'say "{VALUE}" to ana@example.com', "next": [f"ok: run {VALUE}"]})
    assert json.loads(line) == {"n": 1, "person": 'say "[REDACTED]" to [REDACTED]', "next": ["ok: run [REDACTED]"]}


def test_a_commit_that_git_named_stays_in_the_store(new_transcript, cli, store):
    commit = "3f2a9c1e5b7d4f60812a3b4c5d6e7f8091a2b3c4"
    new_transcript().user_says("Look.").agent_runs("git log --oneline", "3f2a9c1 Fix").user_says(f"what is {commit}?")
    cli("backfill")
    assert store.value("SELECT count(*) FROM events WHERE text = ?", [f"what is {commit}?"]) == 1


def test_right_after_an_upgrade_a_mined_memory_is_masked_before_it_is_derived(remember, cli, store):
    remember(RULE, moment="session")
    store.execute("UPDATE memories SET summary = ?", [RULE])
    store.execute("INSERT INTO underived SELECT id FROM memories")
    assert all("admin / [REDACTED] first" in text for text in ways_out(cli, store)[:3])
