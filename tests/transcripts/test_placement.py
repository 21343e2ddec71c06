import pytest

from tests.stores import ingest_all


@pytest.fixture
def code(home):
    for name in ("shop", "blog"):
        (home / "code" / name / ".git").mkdir(parents=True)
    return home / "code"


@pytest.fixture(params=["whole", "line by line"])
def projects_of(store, request):
    """Reads a transcript, and gives the project of each of its prompts."""

    def read(session):
        if request.param == "line by line":
            lines = session.path.read_text().splitlines(keepends=True)
            session.path.write_text("")
            for line in lines:
                with session.path.open("a") as file:
                    file.write(line)
                ingest_all(store)
        ingest_all(store)
        sql = """SELECT projects.name FROM events JOIN sessions ON sessions.id = session_id
                 JOIN projects ON projects.id = project_id WHERE kind = 'prompt' ORDER BY at"""
        return [name for (name,) in store.execute(sql)]

    return read


def test_a_prompt_belongs_to_the_repository_that_the_session_is_in(cli, code, new_transcript, projects_of):
    session = new_transcript(cwd=code / "blog")
    for folder in ("blog", "blog/src", "shop", ".", "blog"):
        session.user_says("go on", cwd=str(code / folder))
    assert projects_of(session) == ["blog", "blog", "shop", "shop", "blog"]
    assert cli.json("status")["counts"]["sessions"] == cli.json("report")["sessions"] == 1
    assert [project["sessions"] for project in cli.json("project", "list")] == [1, 1]


def test_a_visit_to_a_scratch_folder_is_no_move(transcript, projects_of):
    transcript.user_says("try it out").user_says("go on", cwd="/tmp/experiment").user_says("go on", cwd="/home/me")
    assert projects_of(transcript) == ["shop"] * 3


def test_a_session_above_its_repositories_follows_the_work(code, new_transcript, projects_of):
    session = new_transcript(cwd=code, branch=None).user_says("fix the shop")
    session.agent_edits(f"{code}/shop/src/cart.py").user_says("now compare")
    session.agent_calls("Read", file_path=f"{code}/blog/a.py").tool_returns().user_says("now the blog")
    session.agent_runs("cd blog && make", output="").user_says("thanks")
    assert projects_of(session) == ["code", "shop", "shop", "blog"]


def test_work_in_an_excluded_repository_below_stays_out(code, new_transcript, projects_of, configure):
    configure('[sources]\nexclude_projects = ["shop"]')
    session = new_transcript(cwd=code, branch=None).user_says("hello")
    assert projects_of(session.agent_edits(f"{code}/shop/offer.md").user_says("hush")) == ["code"]
