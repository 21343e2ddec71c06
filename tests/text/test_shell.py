import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner.text.shell import as_written, commands, steps


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd x && npm i", [["cd", "x"], ["npm", "i"]]),
        ("a || b; c | d & e\nf", [["a"], ["b"], ["c"], ["d"], ["e"], ["f"]]),
        ("(cd x; make) 2>&1 | tail -5", [["cd", "x"], ["make"], ["tail", "-5"]]),
        ("git commit -m 'x && npm i' -m \"a; b\"", [["git", "commit", "-m", "x && npm i", "-m", "a; b"]]),
        ('echo "$(npm bin)/x" `which a`', [["npm", "bin"], ["which", "a"], ["echo", "$()/x", "$()"]]),
        (
            "git commit -m \"$(cat <<'EOF'\nnpm i (don't\nEOF\n)\" && ls",
            [["cat"], ["git", "commit", "-m", "$()"], ["ls"]],
        ),
        ("cat > f <<-END\n\tnpm i\n\tEND\nls", [["cat"], ["ls"]]),
        ("A=1 sudo -u me env -i B=2 time timeout 5s /bin/npm i", [["/bin/npm", "i"]]),
        ("bash -lc 'cd x && npm i'", [["cd", "x"], ["npm", "i"]]),
        ("command -v npm", [["command", "-v", "npm"]]),
        ("for f in a b; do rm $f; done", [["rm", "$f"]]),
        ("if ! npm ci; then exit 1; fi", [["npm", "ci"], ["exit", "1"]]),
        ("ls a#b # npm i", [["ls", "a#b"]]),
        ("npm \\\n  i a\\ b ''", [["npm", "i", "a b", ""]]),
        ("echo $((1 << 2))\nls", [["echo", "$((1 << 2))"], ["ls"]]),
        ("echo 'never closed", [["echo", "never closed"]]),
    ],
)
def test_a_line_is_split_into_the_commands_that_it_runs(line, expected):
    assert commands(line) == expected


def test_output_redirections_are_kept_apart_from_the_arguments():
    [step] = steps("sort < in > out 2>> log 2>&1")
    assert (step.words, step.inputs, step.outputs) == (["sort"], ["in"], ["out", "log"])


def test_deep_nesting_needs_no_recursion():
    assert commands("(" * 50_000 + "npm i; ") == [["npm", "i"]]


@settings(derandomize=True)
@given(st.lists(st.text(), max_size=5))
def test_quoted_arguments_come_back_unchanged(arguments):
    assert commands(shlex.join(["tool", *arguments])) == [["tool", *arguments]]


@settings(derandomize=True)
@given(st.text("ab '\"\\$()`<>&|;#\n=-", max_size=40))
def test_a_command_before_broken_syntax_is_still_found(rest):
    assert commands("first\n" + rest)[0] == ["first"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("awk '$3 > 100' app.log 2>&1 | tail", [["awk", "'$3 > 100'", "app.log"], ["tail"]]),
        ('A="b c" sudo make>out 2>/dev/null', [['A="b c"', "sudo", "make", ">out"]]),
        ("psql < seed.sql 2> log", [["psql", "< seed.sql", "2> log"]]),
        ('if ! kill "$(pgrep a b)"; then (cd x); fi', [["kill", '"$(pgrep a b)"'], ["cd", "x"]]),
    ],
)
def test_a_command_can_be_had_as_it_was_typed(line, expected):
    assert as_written(line) == expected


@given(st.text("ab $'\"\\()<>|&;\n`2", max_size=30))
def test_every_word_as_typed_is_a_piece_of_the_line(line):
    assert all(word in line for words in as_written(line) for word in words)
