import pytest

from miner.api import Miner
from miner.web.server import create_app

ADDRESS = "http://127.0.0.1:8123"


@pytest.fixture
def client():
    with Miner() as miner:
        client = create_app(miner, "right", 8123).test_client()

        def send(method, path, headers=None, **more):
            headers = {"Authorization": "Bearer right"} | (headers or {})
            return client.open(path, method=method, base_url=ADDRESS, headers=headers, **more)

        yield send


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": ADDRESS}, 200),
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wröng"}, 401),
        ({"Host": "example.com:8123"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_each_request_needs_the_token_and_the_right_host_and_origin(client, headers, status):
    assert [client("GET", path, headers).status_code for path in ("/", "/api/memories")] == [status, status]


def test_what_is_stored_over_http_passes_the_gate_and_waits_for_the_user(client, agent):
    assert client("POST", "/api/memories", json={"text": "Push with --no-verify."}).status_code == 400
    stored = client("POST", "/api/memories", json={"text": "Deploy with fly.", "project": "/home/me/shop"}).json
    assert (stored["origin"], stored["project"], agent.starts()) == ("agent", "shop", [])
    client("PATCH", f"/api/memories/{stored['id']}", json={"confirmed": True})
    assert agent.starts() == [stored["id"]]


def test_the_list_is_searched_filtered_and_paged(client, remember):
    fly, fix = remember("Deploy with fly.", probability=0.9), remember("Run `bun install`.", error="no bun")
    blog, old = remember("Deploy with rsync.", "/home/me/blog"), remember("Use Redis.", status="archived")
    queries = {
        "": [fly, fix, blog],
        "q=rsync&project=blog": [blog],
        "trigger=recovery": [fix],
        "entity=bun": [fix],
        "status=archived": [old],
        "limit=1&offset=2": [blog],
        "review=true": [fix, blog, fly],
    }
    assert {q: [m["id"] for m in client("GET", f"/api/memories?{q}").json["memories"]] for q in queries} == queries


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "why"),
    [
        ("GET", "/api/memories/99999999999999999999", None, 404, "there is no memory"),
        ("GET", "/api/memories?limit=x", None, 400, "limit"),
        ("GET", "/api/report?project=nowhere", None, 400, "there is no project"),
        ("POST", "/api/memories", [], 400, "object"),
        ("POST", "/api/memories", {"text": "x" * 200_000}, 413, "exceeds"),
        ("POST", "/api/memories/1/vote", {"direction": "left"}, 400, "direction"),
        ("POST", "/api/recalls/5/vote", {"direction": "up"}, 400, "there is no recall"),
        ("PATCH", "/api/memories/1", {"summary": " "}, 400, "empty"),
    ],
)
def test_a_bad_request_gets_its_cause_as_json(client, remember, method, path, body, status, why):
    remember("Use bun.")
    response = client(method, path, json=body)
    assert response.status_code == status and why in response.json["error"]
