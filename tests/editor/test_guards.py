"""Nobody else gets in, and no request does more than the page can."""

import json
import queue
import socket
import webbrowser

import pytest

import geockm
from geockm.editor.server import listen
from tests.editor.running import village

MOVE = json.dumps({"revision": 0, "territory": "Ann", "rows": [2]})
UNTOUCHED = village()["territory"].tolist()


def test_it_listens_on_loopback_alone_and_names_a_port_that_is_taken(edit):
    with listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(geockm.InputError, match=f"Cannot use port {port}"):
            edit(port=port)


def test_every_request_needs_the_secret_of_this_run(edit):
    earlier = edit()
    earlier.quit()
    editor = edit()
    secret = editor.parts.path
    assert len(secret) > 30
    for start in (
        "/",
        "//",
        earlier.parts.path,
        secret[:-2] + "/",
        secret[:-1] + "x/",
        "/%ff%00/",
        f"/x{secret}",
    ):
        for method, path in [
            ("GET", ""),
            ("GET", "plan"),
            ("GET", "status"),
            ("POST", "take"),
            ("POST", "quit"),
        ]:
            response = editor.request(method, start + path, MOVE)
            assert (response.status, secret in response.text) == (403, False)
    assert editor.labels() == UNTOUCHED


def test_other_hosts_and_origins_are_refused_even_with_the_secret(edit):
    editor = edit()
    port = editor.parts.port
    hosts = [
        f"other.example:{port}",
        f"127.0.0.1.other.example:{port}",
        "127.0.0.1",
        f"localhost:{port + 1}",
        "",
    ]
    origins = ["null", "https://other.example", f"http://127.0.0.1:{port + 1}", f"https://127.0.0.1:{port}"]
    for headers in [*({"Host": host} for host in hosts), *({"Origin": origin} for origin in origins)]:
        assert editor.request("GET", "", headers=headers).status == 403
        assert editor.request("POST", "take", MOVE, headers).status == 403
    assert editor.labels() == UNTOUCHED
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    response = editor.request("POST", "take", MOVE, own)
    assert response.status == 200
    assert response.getheader("Referrer-Policy") == "strict-origin"
    assert "frame-ancestors 'none'" in response.getheader("Content-Security-Policy")


def test_the_browser_is_given_a_ticket_that_works_once(edit, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    editor = edit(open=True)
    ticket = "/" + opened.get(timeout=20).split("/", 3)[3]
    assert ticket != editor.parts.path
    assert editor.request("GET", ticket).getheader("Location") == editor.address
    assert editor.request("GET", ticket).status == 403


def test_no_request_names_a_path(edit, tmp_path):
    editor = edit()
    for path in ("village.gpkg", "../village.gpkg", "..%2fvillage.gpkg", "assets/editor.js"):
        assert editor.request("GET", path).status == 404
    assert "error" in editor.act("save", output=str(tmp_path / "elsewhere.gpkg"))
    assert editor.request("GET", "save").status == 405
    assert sorted(path.name for path in tmp_path.iterdir()) == ["state", "village.gpkg"]


def test_a_large_body_is_refused_whether_or_not_it_tells_its_size(edit):
    editor = edit()
    assert editor.request("POST", "take", headers={"Content-Length": str(10**9)}).status == 413
    head = (
        f"POST {editor.parts.path}take HTTP/1.1\r\nHost: {editor.parts.netloc}\r\nTransfer-Encoding: chunked"
    )
    with socket.create_connection((editor.parts.hostname, editor.parts.port), timeout=20) as connection:
        connection.sendall(f"{head}\r\n\r\n{70_000:x}\r\n{' ' * 70_000}\r\n".encode())  # and it never ends
        assert b" 413 " in connection.recv(100)


def test_a_malformed_request_changes_nothing(edit):
    editor = edit()
    odd = [{"rows": rows} for rows in ([-1], [12], [10**30], [1.5], [True], "2", None)]
    odd += [{"territory": name} for name in ("", " ", "a\0", "\ud800", "x" * 201, 7, ["Ann"])]
    bodies = [json.dumps(json.loads(MOVE) | change) for change in odd]
    for body in [*bodies, "", "[]", "{", "[" * 60_000, b"\xff\xfe\xfd"]:
        assert editor.request("POST", "take", body).status == 400, body[:80]
    assert (editor.labels(), editor.status()["revision"]) == (UNTOUCHED, 0)
