"""Takes a worker's assignments from a Pawl gateway. It needs only the standard library."""

import http.client
import itertools
import json
import sys
import threading
import time
import urllib.error
import urllib.request


class Refused(Exception):
    """The gateway refused a request."""


class Ended(BaseException):
    """The attempt is over, or waits for a person. It is no Exception, so that `except Exception` lets it pass."""


class Gateway:
    def __init__(self, url, token):
        self.url = url.rstrip("/")
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def post(self, path, **body):
        """Every route for workers is safe to repeat, so this tries until the gateway answers."""
        request = urllib.request.Request(self.url + path, json.dumps(body, allow_nan=False).encode(), self.headers)
        while True:
            try:
                with urllib.request.urlopen(request, timeout=60) as response:
                    return json.load(response)
            except urllib.error.HTTPError as error:
                if error.code == 410:
                    raise Ended() from None
                if error.code != 429 and error.code < 500:
                    raise Refused(error.read().decode()) from None
                print(f"{self.url} answered {error.code}", file=sys.stderr)
            except (OSError, http.client.HTTPException) as error:
                print(f"{self.url}: {error}", file=sys.stderr)
            time.sleep(1)

    def serve(self, worker, run):
        """Calls run(input, attempt) for one assignment after another."""
        while True:
            assignment = self.post("/v1/assignments", worker=worker)["assignment"]
            if assignment:
                Attempt(self, assignment).perform(run)


class Attempt:
    def __init__(self, gateway, assignment):
        self.gateway = gateway
        self.assignment = assignment
        self.calls = itertools.count()

    def propose(self, action, input, **options):
        return self._post("propose", call=next(self.calls), action=action, input=input, **options)

    def read(self, fact, input):
        return self._post("read", fact=fact, input=input)["value"]

    def record(self, name, compute):
        """Calls compute() once for the task. Later attempts get the same value."""
        kept = self._post("record", name=name)
        return (kept if kept["recorded"] else self._post("record", name=name, value=compute()))["value"]

    def perform(self, run):
        done = threading.Event()
        threading.Thread(target=self._beat, args=(done,), daemon=True).start()
        try:
            try:
                self._post("result", output=run(self.assignment["input"], self))
            except Exception as error:
                self._post("fail", reason=f"{type(error).__name__}: {error}"[:1000])
        except Ended:
            pass
        finally:
            done.set()

    def _beat(self, done):
        try:
            while not done.wait(self.assignment["leaseMs"] / 3000):
                self._post("heartbeat")
        except Ended:
            pass

    def _post(self, route, **body):
        return self.gateway.post(f"/v1/assignments/{self.assignment['id']}/{route}", **body)
