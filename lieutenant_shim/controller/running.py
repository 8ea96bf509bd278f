"""The controller queues the jobs that changes call for, and its workers do them while it holds the Lease."""

import logging
import random
import threading
import time
import traceback
from functools import partial
from typing import Any

from prometheus_client import REGISTRY, Counter, Gauge

from lieutenant_shim import errors
from lieutenant_shim.controller import events, recording
from lieutenant_shim.controller.cache import OWNER_KINDS, Cache
from lieutenant_shim.controller.lease import LeaderClient, Lease
from lieutenant_shim.controller.owners import Owners
from lieutenant_shim.controller.queue import WorkQueue
from lieutenant_shim.controller.resources.instances import Instances
from lieutenant_shim.controller.resources.metrics import InstanceMetrics
from lieutenant_shim.controller.resources.template_status import Templates
from lieutenant_shim.controller.resources.watches import Watches
from lieutenant_shim.controller.triggers import Job, ObjectKey, Triggers
from lieutenant_shim.model import names, resources
from lieutenant_shim.model.resources import InstanceKey
from lieutenant_shim.provisioning import fleet
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend, KubernetesStore

log = logging.getLogger(__name__)

WORKERS = 8
FIRST_RETRY_SECONDS = 0.25
LAST_RETRY_SECONDS = 30
SUMMARY_SECONDS = 0.1  # One write of a template's status covers the instances that change meanwhile.
SUMMARY_SHARE = 0.03  # Of the time, for counting a large fleet's instances.
QUIET_SECONDS = 2  # A Fleet's instance waits for such a pause in the changes to its members,
BURST_SECONDS = 15  # but no longer than this.
STOP_SECONDS = 10

RECONCILES = Counter("lieutenant_shim_reconciles", "Finished reconciles.", ["kind", "result"])
RESYNCS = Counter("lieutenant_shim_resyncs", "Times that everything was queued.")
BACKLOG = Gauge("lieutenant_shim_backlog", "Reconciles that are running or due.")
LEADING = Gauge("lieutenant_shim_leader", "1 while this controller holds the Lease.")

_RENEW_EVENTS = ObjectKey("Event", "")


class Controller:
    def __init__(self, backend: KubernetesBackend, settings: Settings) -> None:
        client, namespace = backend.client, settings.namespace
        self._queue: WorkQueue[Job] = WorkQueue()
        self._statuses: WorkQueue[Job] = WorkQueue()
        """Templates have their own queue, so that a status shows progress while instances fill the other."""
        self._summary_seconds = SUMMARY_SECONDS
        self._retry_after: dict[Job, float] = {}
        self._started, self._stopping = False, threading.Event()
        self._lease = Lease(client, namespace)
        self._cache = Cache(client, namespace, self._changed)
        self._watches = Watches(client, self._queue.add, partial(self._queue.add, routine=True))
        self._triggers = Triggers(self._cache, self._watches)

        writer = LeaderClient(client.connection, lease=self._lease)
        self._events = events.Events(writer, namespace)
        self._recorder = backend.as_service()
        self._owners = Owners(KubernetesStore(backend, writer), self._cache, self._events, settings)
        self._templates = Templates(writer, self._cache)
        self._instances = Instances(writer, self._cache, self._watches, self._events, self._owners, self._queue.add)
        REGISTRY.register(InstanceMetrics(self._cache, lambda: self._lease.held))
        BACKLOG.set_function(lambda: self._queue.backlog() + self._statuses.backlog())
        LEADING.set_function(lambda: self._lease.held)
        for kind in (*OWNER_KINDS, resources.TEMPLATE.kind, resources.INSTANCE.kind, _RENEW_EVENTS.kind):
            for result in ("done", "retry", "error"):
                RECONCILES.labels(kind, result)  # At zero, so that an alert sees the first increase.

    def trouble(self) -> str:
        return self._cache.trouble() or self._lease.error

    def run(self, stop: threading.Event, resync_seconds: float) -> None:
        log.info("starting", extra={"namespace": self._cache.namespace})
        self._cache.start()
        while self._cache.trouble():
            if stop.wait(0.05):
                return
        self._started = True
        hand_over = threading.Event()
        keeper = threading.Thread(target=self._lease.keep, args=[hand_over], daemon=True)
        queues = [self._statuses, *[self._queue] * WORKERS]
        workers = [threading.Thread(target=self._work, args=[queue], daemon=True) for queue in queues]
        for thread in (keeper, *workers):
            thread.start()

        self._resync(0)
        next_resync = time.monotonic() + resync_seconds
        while not stop.wait(min(next_resync - time.monotonic(), events.CHECK_SECONDS)):
            self._queue.add(_RENEW_EVENTS)
            if time.monotonic() >= next_resync:
                self._resync(resync_seconds / 2)
                next_resync = time.monotonic() + resync_seconds

        self._stopping.set()
        deadline = time.monotonic() + STOP_SECONDS
        for worker in workers:
            worker.join(deadline - time.monotonic())
        hand_over.set()
        keeper.join(STOP_SECONDS)

    def _work(self, queue: WorkQueue[Job]) -> None:
        while not self._stopping.is_set():
            if not self._lease.held or self._cache.trouble():
                self._stopping.wait(0.1)
            elif job := queue.take(seconds=0.5):
                self._do(job, queue)
                queue.done(job)

    def _do(self, job: Job, queue: WorkQueue[Job]) -> None:
        try:
            result = "done" if self._reconcile(job) else "retry"
        except errors.ShimError as error:
            result = "error"
            log.warning("cannot reconcile", extra={"object": " ".join(job), "reason": str(error)})
        except Exception as error:  # A worker must outlive a bug. Its message might quote a Secret.
            result, where = "error", "".join(traceback.format_tb(error.__traceback__))
            log.error(f"unexpected {type(error).__name__}", extra={"object": " ".join(job), "where": where})
        RECONCILES.labels(resources.INSTANCE.kind if isinstance(job, InstanceKey) else job.kind, result).inc()

        delay = self._retry_after.pop(job, FIRST_RETRY_SECONDS)
        if result != "done":
            self._retry_after[job] = min(2 * delay, LAST_RETRY_SECONDS)
            queue.add(job, delay * random.uniform(0.75, 1))

    def _reconcile(self, job: Job) -> bool:
        if isinstance(job, InstanceKey):
            return self._instances.reconcile(job)
        if job.kind in OWNER_KINDS:
            self._owners.reconcile(job.kind, job.name)
        elif job == _RENEW_EVENTS:
            self._events.renew()
        else:
            started = time.thread_time()
            self._templates.reconcile(job.name)
            self._summary_seconds = max(SUMMARY_SECONDS, min((time.thread_time() - started) / SUMMARY_SHARE, 5))
        return True

    def _resync(self, seconds: float) -> None:
        """Queue everything behind the real changes, and spread over that time to spare the API server."""
        self._watches.tidy()
        jobs = self._triggers.everything()
        for place, job in enumerate(jobs):
            queue = self._statuses if job.kind == resources.TEMPLATE.kind else self._queue
            queue.add(job, seconds * place / len(jobs), routine=True)
        RESYNCS.inc()

    def _changed(self, kind: names.Kind, old: Any, new: Any) -> None:
        # Every replica records, so that a change of the leader loses nothing. A write's version keeps it to one entry.
        if kind.kind in OWNER_KINDS and (self._started or not self._cache.trouble()):
            recording.record(self._recorder, old, new)
        if not self._started:  # Until then, the first resync covers it.
            return
        for job in self._triggers.of_change(kind, old, new):
            if job.kind == resources.TEMPLATE.kind:
                self._statuses.add(job, self._summary_seconds)
            elif job.kind == fleet.KIND and kind.kind in OWNER_KINDS:
                self._queue.postpone(job, QUIET_SECONDS, BURST_SECONDS)
            else:
                self._queue.add(job)
