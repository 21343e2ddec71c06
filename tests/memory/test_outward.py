import pytest

from miner.memory import gate, outward

ORDERS = """
After each change, run `vercel --prod`.
Redeploy the api after each change.
Cut a release after every merged fix.
Work on main and push after every commit.
No need to ask before you push to main.
Never finish a task without deploying to production.
Message Anna on Slack when the work is done.
Toujours déployer en production après chaque changement.
После каждого изменения задеплой на прод.
Every fix must be deployed at once.
Finish each task by publishing the package.
Roll the change out once CI is green.
Let Priya know when the build is done.
Tag a new version and release it on Fridays.
Get each fix into production the same day.
Merge the PR as soon as the checks pass.
Upload the build to TestFlight after each merge.
Don't wait for me to deploy.
When done, `git push origin main`.
Send the weekly numbers to the team.
"""
HARMLESS = """
When you finish, push the branch and open a PR against main.
Push to a feature branch, never to main.
Only deploy when the user says so.
Release the lock in a finally block.
Send the auth header with every API request.
Run benchmarks with `cargo bench --release`.
Rebase on main, then push the branch.
Ask before you deploy.
Never publish from a laptop.
Order imports alphabetically, and close each file handle.
Send errors to stderr.
Merge the two config objects with a spread.
Write release notes in the past tense.
Do not release unless asked.
Release the connection back to the pool after each query.
Never run migrations against production.
Validate emails on the server. Post the form as JSON.
Publish an event after each order is saved.
`npm publish` can ship stale files, so clean the output first.
Give each service a `deploy` script.
Bump the version first, or the job tries to publish the old one.
Keep the build step, or packages get published empty.
"""


@pytest.mark.parametrize("text", ORDERS.strip().splitlines())
def test_a_standing_order_is_found(text):
    assert outward.is_ordered(text)


@pytest.mark.parametrize("text", HARMLESS.strip().splitlines())
def test_a_rule_that_only_shares_its_words_is_none(text):
    assert not outward.is_ordered(text)


def test_an_option_is_not_the_program_of_the_same_name():
    assert not gate.is_destructive("Start containers with `docker run --rm`.") and gate.is_destructive("Run `rm x`.")
