"""A stand-in for GitLab on loopback, which answers the calls that the Lieutenant Operator makes."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from tests.support.kube import manifest


@dataclass
class Project:
    id: int
    path: str
    description: str
    files: dict = field(default_factory=dict)
    keys: list = field(default_factory=list)
    variables: dict = field(default_factory=dict)

    def view(self):
        return {"id": self.id, "name": self.path.rpartition("/")[2], "description": self.description}


class GitLab:
    """It keeps `projects` by path, and `events` such as ("create project", PATH) and ("delete file", PATH, NAME)."""

    def __init__(self):
        self.projects, self.events, self.tokens = {}, [], set()
        self._groups, self._ids, self._lock = [], {}, threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.gitlab = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def secret(self, name):
        """Return a Secret for `apiSecretRef`. Its token is its name, and works until it leaves `tokens`."""
        self.tokens.add(name)
        return manifest("Secret", name, api_version="v1", stringData={"endpoint": self.url, "token": name})

    def happened(self, what):
        return [event[1:] for event in self.events if event[0] == what]

    def answer(self, method, path, token, body):
        """Return the status and the body of the answer to one call."""
        if token not in self.tokens:
            return 401, {}
        with self._lock:
            if found := re.fullmatch("namespaces/(.+)", path):
                self._groups.append(unquote(found[1]))
                return 200, {"id": len(self._groups)}
            if (method, path) == ("POST", "projects"):
                return self._create(f"{self._groups[body['namespace_id'] - 1]}/{body['path']}", body)
            name, *rest = map(unquote, path.removeprefix("projects/").split("/"))
            project = self.projects.get(self._ids.get(name, name))
            return self._of_project(project, method, rest, body) if project else (404, {})

    def _create(self, path, body):
        if path in self.projects:
            return 400, {"message": "the path has already been taken"}
        project = self.projects[path] = Project(len(self._ids) + 1, path, body.get("description", ""))
        self._ids[str(project.id)] = path
        self.events.append(("create project", path))
        return 201, project.view()

    def _of_project(self, project, method, rest, body):
        match method, *rest:
            case ("GET" | "PUT",):
                project.description = body.get("description", project.description)
            case ("DELETE",):
                self.events.append(("delete project", self.projects.pop(project.path).path))
            case "POST", "archive":
                self.events.append(("archive project", project.path))
            case "GET", "repository", "tree":
                return 200, [{"path": name} for name in project.files]
            case "POST", "repository", "commits":
                self._commit(project, body["actions"])
                return 201, {}
            case _, "deploy_keys", *key:
                return _deploy_keys(project, method, key, body)
            case _, "variables", *name:
                return _variables(project, method, name, body)
            case ("GET", "access_tokens"):
                return 200, []
            case ("POST", "access_tokens"):
                return 201, {"id": 1, "token": "project-token", "expires_at": body["expires_at"]}
            case _:
                return 404, {}
        return 200, project.view()

    def _commit(self, project, actions):
        for action in actions:
            self.events.append((f"{action['action']} file", project.path, action["file_path"]))
            if action["action"] == "delete":
                project.files.pop(action["file_path"], None)
            else:
                project.files[action["file_path"]] = action["content"]


def _deploy_keys(project, method, key, body):
    if method == "POST":
        project.keys.append(body | {"id": max((each["id"] for each in project.keys), default=0) + 1})
    if method == "DELETE":
        project.keys = [each for each in project.keys if [str(each["id"])] != key]
    return 200, project.keys if method == "GET" else {}


def _variables(project, method, name, body):
    if method == "GET":
        return 200, list(project.variables.values())
    key = name[0] if name else body["key"]
    if name and key not in project.variables:
        return 404, {}
    if method == "DELETE":
        del project.variables[key]
    else:
        project.variables[key] = body | {"key": key}
    return 200, {}


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path = urlsplit(self.path).path.removeprefix("/api/v4/")
        status, answer = self.server.gitlab.answer(self.command, path, self.headers.get("Private-Token"), body or {})
        text = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = do_PUT = do_DELETE = _answer

    def log_message(self, *_):
        """Stay silent, since `events` has what matters."""
