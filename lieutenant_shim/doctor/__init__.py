"""The doctor looks at an installation with the user's own rights, changes nothing, and says what to do."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from lieutenant_shim import errors, store
from lieutenant_shim.doctor import admission, definitions, lease, objects, rights, templates
from lieutenant_shim.doctor.findings import Finding, Result
from lieutenant_shim.doctor.installation import Installation
from lieutenant_shim.settings import Settings
from lieutenant_shim.store.embedded import database, folder
from lieutenant_shim.store.kubernetes.backend import KubernetesBackend

__all__ = ["Finding", "of_embedded", "of_kubernetes"]

Check = Callable[[], Iterable[Result]]


def of_kubernetes(backend: KubernetesBackend, settings: Settings) -> Iterator[Finding]:
    """Yield what each check finds in one namespace. A check that finds nothing says that it passed."""
    backend.check()
    site, stored = Installation(backend.client, settings.namespace), backend.as_service()
    yield from _run(
        {
            "crds": partial(definitions.check, site),
            "policy": partial(admission.policy, site),
            "rights": partial(rights.of_services, site),
            "callers": partial(rights.of_callers, site),
            "webhook": partial(admission.webhook, site),
            "controller": partial(lease.check, site),
            "templates": partial(templates.tenant_templates, stored),
            "resource-templates": partial(templates.resource_templates, site),
            "instances": partial(templates.instances, site),
            "objects": partial(objects.states, stored, settings),
            "git-secrets": partial(objects.git_secrets, stored, site),
            "repositories": partial(objects.repositories, stored, site),
            "accounts": partial(objects.accounts, stored, site),
        }
    )


def of_embedded(settings: Settings) -> Iterator[Finding]:
    """Yield what the checks find in an embedded store. They read a copy, since opening an older file migrates it."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            database.copy(settings.data_dir / folder.DATABASE, Path(scratch, folder.DATABASE))
            stored = store.connect(replace(settings, data_dir=Path(scratch))).as_service()
        except errors.ShimError as error:
            message = str(error).replace(scratch, str(settings.data_dir))
            yield Finding("store", *Result("error", message, "Mend that, since the server cannot start with it."))
            return
        yield Finding("store", *Result("ok", "The database and the template folder can be read."))
        yield from _run(
            {
                "templates": partial(templates.tenant_templates, stored),
                "objects": partial(objects.states, stored, settings),
                "repositories": partial(objects.repositories, stored, None),
            }
        )


def _run(checks: dict[str, Check]) -> Iterator[Finding]:
    for name, check in checks.items():
        yield from (Finding(name, *result) for result in _results(check))


def _results(check: Check) -> Iterator[Result]:
    """Yield a check's results, and then the reason if it could not finish."""
    try:
        yield from check()
    except errors.Unauthenticated:
        raise
    except errors.Forbidden as error:
        yield Result("note", f"This was not checked: {error}", "Have somebody with that right run the doctor.")
    except errors.NotFound:
        yield Result("note", "This was not checked, since Kubernetes lacks a kind.", "See the check `crds`.")
    except errors.ShimError as error:
        yield Result("error", f"The check failed: {error}", "Mend that, and run the doctor again.")
