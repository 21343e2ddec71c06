import pytest

from miner.api import Miner, MinerError
from tests.recalling import SHOP


def test_a_project_sees_its_own_memories_and_the_global_ones(agent):
    with Miner(SHOP) as shop, Miner("/home/me/blog") as blog, Miner() as whole:
        own = shop.add("Deploy with fly.", origin="user")
        everywhere = shop.add("Deploy on weekdays.", everywhere=True)
        assert {match.memory.id for match in shop.search("deploy")} == {own.id, everywhere.id}
        assert [match.memory for match in blog.search("deploy")] == blog.memories() == [everywhere]
        assert whole.vote(own.id, up=False, origin="agent").confidence == 0.9
        assert agent.starts() == [own.id] and [recall.why for recall in shop.recalls(own.id)] == ["session start"]
        with pytest.raises(MinerError, match="another project"):
            blog.get(own.id)


def test_it_can_do_what_the_page_does_within_its_project(remember):
    rule, other = remember("Use bun, never npm.", confirmed=False), remember("Post daily.", "/home/me/blog")
    with Miner(SHOP) as shop, Miner() as whole:
        [item] = shop.review()["items"]
        act = shop.decide(item["item"], "keep", guard=True)
        assert shop.details(rule)["guarded"] and shop.brief()["told"] == [rule]
        assert not shop.undo(act)[0]["memory"]["told"] and not shop.details(rule)["guarded"]
        assert shop.change(rule, summary="Use bun.", pinned=True).pinned
        assert shop.revert(rule, 1)[0].summary == "Use bun, never npm."
        assert shop.forget(rule).status == "forgotten" and shop.change(rule, unforget=True).told
        whole.forget(other)
        for attempt in (lambda: shop.undo(whole.acts()[0]["id"]), lambda: shop.find(project="blog")):
            with pytest.raises(MinerError, match="another project"):
                attempt()
        assert whole.get(other, hidden=True).status == "forgotten"
