"""These helpers read the audit trail, and move the time of a cluster's last report."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta

from lieutenant_shim.model import activity, times
from tests.support.kube import API_USER, rule

ACTIVITY = {"api_version": activity.KIND.api_version}
AUDITOR = [*API_USER, rule("activities", "get", group=activity.KIND.group)]


def audit_trail(process):
    return [json.loads(line) for line in process.output.splitlines() if '"message":"audit"' in line]


def last_seen(api, cluster, **ago):
    """Pretend that a cluster's last report was so long ago, and return that time."""
    time = times.stamp(times.now() - timedelta(**ago))
    if api.kube:
        patch = {"metadata": {"annotations": {activity.LAST_SEEN: time}}}
        api.kube.patch("Activity", f"cluster.{cluster}", patch, **ACTIVITY)
    else:
        uid = api.manifest(f"/clusters/{cluster}")["metadata"]["uid"]
        with closing(sqlite3.connect(api.data_dir / "store.sqlite3")) as database, database:
            database.execute("UPDATE activities SET last_seen = ? WHERE uid = ?", (time, uid))
    return time
