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
