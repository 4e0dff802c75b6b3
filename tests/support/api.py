"""The steps that most tests take through the API, in this process or against a real server."""

from mailtailor.jobs.worker import work_once
from tests.support.made_up import about, mbox
from tests.support.programs import eventually

ADMIN_KEY = "the-admin-key"
MBOX = {"Content-Type": "application/mbox"}


class Api:
    """`http` is an httpx client. With a `service`, tasks run here and not in a worker."""

    def __init__(self, http, service=None):
        self.http, self.service = http, service

    def ok(self, method, path, **request):
        response = self.http.request(method, path, **request)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def problem(self, status, method, path, **request):
        """The detail of the problem document that the request must get."""
        response = self.http.request(method, path, **request)
        assert response.status_code == status, response.text
        assert response.headers["content-type"] == "application/problem+json"
        assert response.json()["status"] == status
        return response.json()["detail"]

    def send(self, path, messages, **params):
        return self.ok("POST", path, content=mbox(messages), params=params, headers=MBOX)

    def upload(self, user, messages, **params):
        return self.send(f"/v1/users/{user}/mailbox", messages, **params)

    def classify(self, user, messages, **params):
        return self.send(f"/v1/users/{user}/classify", messages, **params)["items"]

    def scores(self, user, **params):
        return self.ok("GET", f"/v1/users/{user}/scores", params={"limit": 1000} | params)["items"]

    def add_public_mail(self, name="public"):
        self.send(f"/v1/corpora/{name}/messages", about("offer", count=60), label="spam")
        self.send(f"/v1/corpora/{name}/messages", about("meeting", count=60), label="ham")

    def work(self):
        while self.service and work_once(self.service):
            pass

    def finished(self, job):
        def ended():
            self.work()
            now = self.ok("GET", f"/v1/jobs/{job['id']}")
            return now["state"] not in ("queued", "running") and now

        return eventually(ended, "the job to end")

    def train(self, **request):
        job = self.finished(self.ok("POST", "/v1/trainings", json=request))
        assert job["state"] == "succeeded", job
        return job

    def new_key(self, scope, user=None):
        """As headers for a request."""
        key = self.ok("POST", "/v1/keys", json={"scope": scope, "user": user})["key"]
        return {"Authorization": f"Bearer {key}"}
