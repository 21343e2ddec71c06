from miner.admin.lookalikes import lookalikes
from miner.store import projects


def test_doctor_points_out_projects_that_look_like_one(cli, store):
    for folder in (
        "/code/shop",
        "/code/shop2",
        "/code/shopper",
        "/a/blog",
        "/b/blog-old",
        "/mono/x",
        "/mono/y",
        "/mono",
    ):
        projects.ensure(store, folder, versioned=True)
    assert lookalikes(store) == [("blog", "blog-old"), ("mono", "x"), ("mono", "y"), ("shop", "shop2")]
    assert '"shop" and "shop2"' in cli("doctor").stdout.replace("\n", " ")
