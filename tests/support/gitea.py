"""Runs the real Gitea on loopback, offline and unprivileged, with its own SSH server."""

import configparser
import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support import tools
from tests.support.processes import Process, free_port
from tests.support.service import Api

USER = "operator"


class Gitea(Api):
    """A Gitea is also a client of its API, as the administrator: `gitea.ok("GET", "/api/v1/user")`.

    Keywords add to the sections of its app.ini, as in `server={"PROTOCOL": "https"}`. A file that they name must be
    readable by everybody, and `verify` is the CA for HTTPS.
    Leaving the `with` block kills it and removes its data.
    """

    def __init__(self, verify=True, **sections):
        port, ssh_port = free_port(), free_port()
        super().__init__(f"{sections.get('server', {}).get('PROTOCOL', 'http')}://127.0.0.1:{port}", None)
        self.verify = verify
        self.ssh_url, self.ssh_port = f"ssh://git@127.0.0.1:{ssh_port}", ssh_port
        self.password, self.process = secrets.token_hex(), None
        # Gitea refuses to run as root, and another user can enter neither pytest's folders nor the cache.
        self._account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        self._folder = Path(tempfile.mkdtemp(prefix="gitea-"))
        self._settings = configparser.ConfigParser(interpolation=None)
        self._settings.optionxform = str
        for settings in (self._offline(port), sections):
            self._settings.read_dict(settings)

    def _offline(self, port):
        return {
            "server": {
                "HTTP_ADDR": "127.0.0.1",
                "HTTP_PORT": port,
                "ROOT_URL": self.url,
                "OFFLINE_MODE": True,
                "START_SSH_SERVER": True,
                "BUILTIN_SSH_SERVER_USER": "git",
                "SSH_DOMAIN": "127.0.0.1",
                "SSH_LISTEN_HOST": "127.0.0.1",
                "SSH_PORT": self.ssh_port,
                "SSH_SERVER_HOST_KEYS": self._folder / "host-key",
            },
            "database": {"DB_TYPE": "sqlite3"},
            "security": {"INSTALL_LOCK": True},
            "cron.update_checker": {"ENABLED": False},
            "picture": {"DISABLE_GRAVATAR": True},
            "actions": {"ENABLED": False},
            "indexer": {"ISSUE_INDEXER_TYPE": "db"},
            "log": {"LEVEL": "Warn"},
        }

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def _start(self):
        folder, account = self._folder, self._account
        program = shutil.copy(tools.find("gitea"), folder)
        with (folder / "app.ini").open("w") as file:
            print(f"RUN_USER = {account.pw_name}", file=file)
            self._settings.write(file)
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "host-key"], check=True)
        for path in (folder, *folder.iterdir()):
            os.chown(path, account.pw_uid, -1)
        env = {"PATH": os.defpath, "HOME": str(folder), "USER": account.pw_name, "GITEA_WORK_DIR": str(folder)}
        options = {"env": env, "cwd": folder}
        if not os.getuid():
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        command = [program, "--config", folder / "app.ini"]
        self.process = Process([*command, "web"], folder / "gitea.log", **options)
        self.process.wait_until(lambda: self.get("/api/healthz", timeout=5).ok)
        user = ["--username", USER, "--password", self.password, "--email", f"{USER}@example.com", "--admin"]
        subprocess.run([*command, "admin", "user", "create", *user], check=True, capture_output=True, **options)
        asked = {"name": "tests", "scopes": ["all"]}
        self.token = self.ok("POST", f"/api/v1/users/{USER}/tokens", asked, auth=(USER, self.password))["sha1"]

    @property
    def known_hosts(self):
        """Return the line by which an SSH client knows this server."""
        return f"[127.0.0.1]:{self.ssh_port} {' '.join((self._folder / 'host-key.pub').read_text().split()[:2])}\n"

    def close(self):
        super().close()
        if self.process:
            self.process.kill()
        shutil.rmtree(self._folder, ignore_errors=True)
