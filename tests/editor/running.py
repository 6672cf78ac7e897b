"""A real editor on loopback, and requests to it."""

import http.client
import json
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from urllib.parse import urlsplit

import geockm
from tests.support import grid


def village(**columns):
    """Ann, Bo and Cy each have two columns of two squares, and a load of 100.

    0  1 |  2  3 |  4  5
    6  7 |  8  9 | 10 11
    """
    usual = {"id": [f"a{row}" for row in range(12)], "territory": ["Ann", "Ann", "Bo", "Bo", "Cy", "Cy"] * 2}
    return grid([10, 20, 30, 10, 20, 30], [30, 40, 20, 40, 40, 10], **usual | columns)


class Client:
    """Speaks to an editor as its page does."""

    def __init__(self, address):
        self.address, self.parts = address, urlsplit(address)

    def request(self, method, path, body=None, headers=()):
        """The response to a `path` that is relative to the page, unless it starts with a slash."""
        connection = http.client.HTTPConnection(self.parts.hostname, self.parts.port, timeout=120)
        try:
            connection.request(
                method, path if path[:1] == "/" else self.parts.path + path, body, dict(headers)
            )
            response = connection.getresponse()
            response.text = response.read().decode()
        finally:
            connection.close()
        return response

    def status(self):
        return json.loads(self.request("GET", "status").text)["status"]

    def act(self, action, **details):
        body = json.dumps({"revision": self.status()["revision"]} | details)
        return json.loads(self.request("POST", action, body).text)

    def assignment(self):
        return json.loads(self.request("GET", "plan").text)["update"]["assignment"]

    def labels(self):
        found = self.assignment()
        return [[*found["territories"]["names"], None][owner] for owner in found["owners"]]

    def repaired(self):
        """Run Repair, and give its message."""
        self.act("repair")
        while (status := self.status())["repair"]:
            time.sleep(0.05)
        return status["message"]["text"]


class Editor(Client):
    """`geockm.edit` in a thread."""

    def __init__(self, areas, **options):
        ready = Future()
        usual = {"open": False, "tiles": "none", "effort": "fast", "n_jobs": 1, "on_ready": ready.set_result}
        pool = ThreadPoolExecutor(1)
        self._result = pool.submit(geockm.edit, areas, **usual | options)
        pool.shutdown(wait=False)
        wait([ready, self._result], return_when="FIRST_COMPLETED")
        if not ready.done():
            self._result.result()
        super().__init__(ready.result())

    def quit(self):
        """End it, and give the plan that the function returns."""
        if not self._result.done():
            with suppress(ConnectionError):  # the page may just have ended it
                self.request("POST", "quit", "{}")
        return self._result.result()
