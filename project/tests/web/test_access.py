"""Only the browser that has the link gets in, and only from Handrail's own pages."""

import pytest
from web.visiting import ACCESS, make_workspace, stranger, visitor

from handrail.web.learner import learner_app


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return make_workspace(tmp_path_factory.mktemp("access"))


@pytest.fixture(scope="module")
def app(workspace):
    with learner_app(workspace, ACCESS) as app:
        yield app


@pytest.mark.parametrize("path", ["/", "/?token=", "/?token=é", "/static/base.css", "/nowhere"])
def test_nothing_is_served_without_the_token(app, path):
    response = stranger(app).get(path)
    assert response.status_code == 403
    assert "handrail serve" in response.text
    assert "Set-Cookie" not in response.headers


def test_the_link_leaves_a_cookie_and_no_page_repeats_the_token(app):
    client = stranger(app)
    response = client.get(ACCESS.link)
    assert response.status_code == 200
    assert ACCESS.token not in response.text
    assert {"HttpOnly", "SameSite=Strict"} <= set(response.headers["Set-Cookie"].split("; "))
    assert client.get("/lesson/90").status_code == 200


@pytest.mark.parametrize("host", ["example.test:8642", "127.0.0.1.example.test", "127.0.0.1:1"])
def test_a_foreign_host_is_refused_even_with_the_token(app, host):
    response = stranger(app).get(ACCESS.link, headers={"Host": host})
    assert response.status_code == 403
    assert "Set-Cookie" not in response.headers


@pytest.mark.parametrize("origin", ["http://example.test", "null", "http://127.0.0.1:1", ""])
def test_a_foreign_origin_changes_nothing(app, workspace, origin):
    response = visitor(app).post("/lesson/90", data={"done": "yes"}, headers={"Origin": origin})
    assert response.status_code == 403
    assert not workspace.progress.lesson_done(90)


def test_pages_may_load_nothing_inline_or_from_elsewhere(app):
    policy = visitor(app).get("/lesson/90").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert {word for rule in policy.split("; ") for word in rule.split()[1:]} == {
        "'self'",
        "'none'",
    }


@pytest.mark.parametrize(
    "path", ["90/double_it/solution.py", "90/practice.toml", "1/../07-langgraph/routes_07.svg"]
)
def test_only_a_modules_own_pictures_are_served(app, path):
    assert visitor(app).get(f"/picture/{path}").status_code == 404


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "neither a workspace nor a grading folder"),
        (["nowhere"], "is not a folder"),
        (["--port", "70000"], "from 0 to 65535"),
    ],
)
def test_the_command_names_what_it_cannot_serve(handrail, arguments, message):
    done = handrail("serve", "--no-browser", *arguments)
    assert done.returncode == 2
    assert message in done.stderr
