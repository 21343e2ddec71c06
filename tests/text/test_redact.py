import base64
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner.text.contacts import without_contacts
from miner.text.guess import masked, masked_strictly
from miner.text.redact import redact

ALPHANUMERIC = string.ascii_letters + string.digits


def made_up(length, alphabet=ALPHANUMERIC, seed=0):
    return "".join(random.Random(seed + length).choices(alphabet, k=length))


# Put together here, so that no scanner takes this file for a leak.
KEYS = [
    "sk-ant-" + "api03-" + made_up(90),
    "sk-" + "proj-" + made_up(48),
    "sk-" + made_up(48, "abcdef0123456789"),
    "ghp" + "_" + "a1" * 18,
    "github_pat" + "_" + made_up(60),
    "AKIA" + made_up(16, string.ascii_uppercase + string.digits),
    "AIza" + made_up(35),
    "xoxb" + "-1234567890-" + made_up(24),
    "sk_live" + "_" + made_up(24),
    "glpat" + "-" + made_up(20),
    "hf" + "_" + made_up(34, string.ascii_letters),
    "npm" + "_" + made_up(36),
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJ" + "zdWIiOiIxMjMifQ." + made_up(43),
]
PLACES = [
    "postgres://app:{}@db.internal:5432/shop",
    "redis://:{}@localhost",
    "DB_PASSWORD={}",
    "DB_PASS={}\nDEBUG=1",
    'export STRIPE_KEY="{}"',
    "SECRET_KEY_BASE={} rails server",
    "JWT_SECRET = '{}'",
    "db_password={}",
    '{{"password": "{}", "user": "app"}}',
    '{{\\"api_key\\": \\"{}\\"}}',
    "clientSecret: '{}',",
    "password: {}",
    "**Password:** {}",
    "deploy --token {} --force",
    "deploy --api-key={}",
    "gpg --passphrase '{}' file",
    "sync --source-token {}",
    "mysql -u root -p{} shop",
    "sshpass -p {} ssh host",
    "curl -u admin:{} https://example.com",
    "curl -H 'Authorization: Bearer {}' https://example.com",
    "curl -H 'X-Api-Key: {}' https://example.com",
    "https://example.com/hook?access_token={}",
    "the password is {}.",
    "The password for the staging database is {}, so use that",
    "I changed the password to {} yesterday",
    "log in with password {} please",
    "my API key is {}",
    "invalid token {}",
    "the wifi password was changed to {}",
    "the password I use is:\n{}",
    "the creds are admin:{}",
    "<password>{}</password>",
    "SESSION_KEY: {}",
    "CREATE USER app IDENTIFIED BY '{}';",
    "echo {} | docker login --password-stdin",
    "https://example.com/api?key={}",
    "数据库密码是{}",
    "a senha é {}",
    "İİİ password={}",
    "- value: {}\n  name: DB_PASSWORD",
    "gh secret set STRIPE -b {}",
    'const password =\n  "{}";',
    'page.getByLabel("Password").fill("{}")',
    "Datenbankpasswort: {}",
    "Пароль от базы: {}",
]
HARMLESS = [
    "pass --token from the vault",
    "The password policy is NIST-800-63B.",
    "The password is case-sensitive.",
    "Always pin 2024 versions",
    'fields = ("username", "password", "email")',
    'get_secret("stripe_key")',
    'jwt.decode(token, "RS256")',
    "echo done | tee token.log",
    "Menu for GitHub/Slack/GitLab/Sentry",
    "commit 3f2a9c1e5b7d4f60812a3b4c5d6e7f8091a2b3c4 broke it",
    "session 16e76550-0d80-441e-b289-9cd441fae07a",
    "session 16E76550-0D80-441E-B289-9CD441FAE07A",
    "sha256:afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "the password reset broke in commit 3f2a9c1e",
    "switch password hashing to argon2id",
    "password = getPassword()",
    "never log the password or the token",
    "the password is stored in the keychain",
    "export GH_TOKEN=$(gh auth token)",
    "API_KEY=${API_KEY} make deploy",
    "MAX_TOKENS=100 TOKEN_FILE=/run/token",
    "login(password: string, token: string)",
    "http://localhost:3000/@vite/client",
    "git@github.com:acme/shop.git",
    "go test -run TestRequestInfoRefs_OnUnauthorized2",
    "--- PASS: TestE2E_Checkout (1.2s)",
    "/Users/me/Projects/OSS/Shop/CHANGELOG.md",
    "cd ~/Summit2026 && open main.go#L450",
    "mkdir -p build && mysql -u root -p shop",
    "never commit a file that starts with -----BEGIN PRIVATE KEY----- to git",
]


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:6])
def test_a_provider_key_is_replaced_without_any_label(key):
    assert redact(f"use {key} for staging") == "use [REDACTED] for staging"


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("secret", ["hunter2hunter2", "Tr0ub4dor-3x!", "3f2a9c1e5b7d4f60812a3b4c5d6e7f80"])
def test_a_value_in_a_secrets_place_is_replaced_and_the_rest_stays(place, secret):
    assert masked(place.format(secret)) == place.format("[REDACTED]")


@pytest.mark.parametrize(
    "text",
    [
        "the password is swordfish",
        "PGPASSWORD=swordfish psql",
        "--passphrase swordfish",
        "DB_PASSWORD=swordfishing",
        '{"password": "swordfishing"}',
        'password = "open swordfish"',
        "the passphrase is purple swordfish battery staple",
        "postgres://app:p@ss@swordfish@db/shop",
        "postgres://app:a/swordfish@db/shop",
    ],
)
def test_a_password_made_of_words_is_replaced(text):
    assert "swordfish" not in redact(text)


@pytest.mark.parametrize("newline", ["\n", "\\n", " "])
@pytest.mark.parametrize("ending", ["-----END RSA PRIVATE KEY-----", ""])
def test_a_private_key_goes_whole_even_if_it_is_cut_short(newline, ending):
    key = newline.join(["-----BEGIN RSA " + "PRIVATE KEY-----", "a" * 64, "b" * 64, *filter(None, [ending])])
    assert redact(f"key: {key}\nUse it.") == "key: [REDACTED]\nUse it."


@pytest.mark.parametrize("text", HARMLESS)
def test_text_without_a_secret_stays_as_it_is(text):
    assert masked(text) == text


@given(st.text(), st.sampled_from(KEYS), st.text())
def test_a_key_is_found_whatever_surrounds_it(before, key, after):
    assert key[-16:] not in masked(f"{before} {key} {after}")


@given(st.lists(st.sampled_from(KEYS + HARMLESS + [place.format("hunter2hunter2") for place in PLACES]), max_size=6))
def test_redacting_twice_changes_nothing_more(parts):
    once = redact("\n".join(parts))
    assert redact(once) == once
    assert "hunter2" not in masked("\n".join(parts))


@given(st.uuids(), st.binary(min_size=20, max_size=20))
def test_any_uuid_and_commit_hash_survive(uuid, commit):
    text = f"revert {commit.hex()} from /tmp/{uuid}/out"
    assert masked(text) == text


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "aB1",
        "-",
        "eyJ",
        "://a:",
        "password=",
        "token is ",
        "KEY_",
        "curl ",
        "-----BEGIN PRIVATE KEY-----",
        "a1%20",
        "PIN 1 ",
        "Kd93x7Lq2mZ ",
    ],
)
def test_a_huge_repetitive_paste_ends(piece):
    """A pattern that was quadratic would take hours here."""
    assert masked(piece * (500_000 // len(piece)) + "\n\nDB_PASSWORD=hunter2").endswith("=[REDACTED]")


UNLABELLED = [
    base64.b64encode(random.Random(1).randbytes(30)).decode(),
    "Kd93xa7Lq2mZ",
    "WalnutPepper921#tj",
    "Tr0ub4dor",
    "Girasol2023",
    "Ромашка77!",
    "9f86d081884c7d659a2feaa0c55ad015",
]


@pytest.mark.parametrize("place", ["{}", "try {} then", "client('app', '{}')", "https://a.test/v3/{}", "用{}登录"])
@pytest.mark.parametrize("value", UNLABELLED)
def test_a_value_that_looks_secret_goes_wherever_it_stands_but_only_by_the_guess(place, value):
    assert masked(place.format(value)) == place.format("[REDACTED]")
    assert redact(place.format(value)) == place.format(value)


def test_a_hash_stays_once_git_has_named_it():
    text = "what broke in 3f2a9c1e5b7d4f60812a3b4c5d6e7f8091a2b3c4?"
    assert masked(text) == "what broke in [REDACTED]?"
    assert masked(text, ["3f2a9c1"]) == text


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("use the backup code 7731-ab20 to get in", "7731-ab20"),
        ("the verification code was 482 913", "482 913"),
        ("the passphrase of the vault is nine otters on a raft.", "otters"),
        ("the archive opens with Rep0rts-H2", "Rep0rts"),
        ("gebruik account beheer en password zonnebloem", "zonnebloem"),
        ("define( 'AUTH_PASSWORD', 'k(2]mq.z' );", "mq.z"),
        ("CREATE USER etl PASSWORD 'quiet.elm.gate'", "quiet.elm"),
        ("we set the wifi password to marzipan last week", "marzipan"),
        ("log in as ops with Tidal-Wren4 first", "Wren4"),
        ("the backup account (pw GreenLampSlowly)", "GreenLamp"),
        ("пароль от сервера Ёжик_в_кедах42, зайди", "кедах"),
        ("s.login('alerts', 'Pigeon(post)31')", "post"),
        ("sudo will prompt you, just type biscuitthedog3", "biscuit"),
        ("my ssh key has a passphrase: walnut ferry dances under tin moon", "ferry"),
        ("RESTIC_PASSWORD='old boots by the back door'", "boots"),
        ("the seed: gravel lemon orbit shy canvas turtle mimic absorb pledge winter fossil drum", "orbit"),
        ('server.login("me@mail.example", "qvtm hzra klwe ydpn")', "klwe"),
        ("send QK4-HDWNC-T1HHQ-60WVX with every call", "HDWNC"),
        ("the wallet is: ribbon salad orbit mango fence uphold crater wisdom panel dune ticket harvest", "mango"),
        ("If it asks, enter w1ndowSeat.", "w1ndowSeat"),
    ],
)
def test_a_code_a_spoken_phrase_and_a_disguised_word_do_not_leave(text, secret):
    assert secret not in masked_strictly(text)


@pytest.mark.parametrize(
    "text",
    [
        "the passphrase for the key is stored in the vault",
        "the verification code lives in auth2.py",
        "We moved from Redis to Memcached. Always use Zustand and Turborepo.",
        "the admin needs a password manager",
    ],
)
def test_talk_about_codes_and_phrases_stays(text):
    assert masked_strictly(text) == text


def test_the_way_out_is_stricter():
    texts = [
        f"{start} {value}" for start in ("try", "log in with", "it is") for value in ("tulip7", "fern22", "Oak_4b")
    ]
    stored, sent = ({text for text in texts if mask(text) != text} for mask in (masked, masked_strictly))
    assert stored < sent


@pytest.mark.parametrize(
    "contact", ["ana.reyes@example.com", "555-0142", "+49 170 1234567", "(415) 555-0142", "010-1234-5678"]
)
def test_a_contact_is_removed(contact):
    assert without_contacts(f"Ana,{contact},active") == "Ana,[REDACTED],active"


@pytest.mark.parametrize(
    "text", ["git@github.com:a/b.git", "react@18.2.0", "2026-03-04 10:12", "192.168.100.200", "lines 120-135"]
)
def test_what_only_resembles_a_contact_stays(text):
    assert without_contacts(text) == text
