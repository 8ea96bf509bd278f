"""These checks look at the stored templates of both kinds, and at the instances of the ResourceTemplates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lieutenant_shim import lint, provisioning
from lieutenant_shim.controller.resources.cached import Summary
from lieutenant_shim.doctor.findings import Result, or_ok
from lieutenant_shim.doctor.installation import Installation
from lieutenant_shim.fleet.libraries import read_library
from lieutenant_shim.model import names, resources, words
from lieutenant_shim.model.problems import Problem
from lieutenant_shim.store import Store

_MEND = "Mend the template. `lieutenant-shim lint` shows the place in its file."


def tenant_templates(store: Store) -> Iterator[Result]:
    library = read_library(store)
    problems = (problem for name in sorted(library) for problem in lint.of_template(library[name], library))
    return or_ok(_of_problems(problems), f"Found no fault in {words.counted(len(library), 'TenantTemplate')}.")


def resource_templates(site: Installation) -> Iterator[Result]:
    stored = list(site.items(resources.TEMPLATE))
    problems = (
        problem._replace(holder=f"ResourceTemplate {names.name_of(each)}")
        for each in stored
        for problem in provisioning.problems(each) or provisioning.likely_mistakes_in(each)
    )
    return or_ok(_of_problems(problems), f"Found no fault in {words.counted(len(stored), 'ResourceTemplate')}.")


def _of_problems(problems: Iterable[Problem]) -> Iterator[Result]:
    return (Result(problem.severity, str(problem), _MEND) for problem in problems if problem.severity != "note")


def instances(site: Installation) -> Iterator[Result]:
    return or_ok(_instances(site), "No instance has failed or has leftovers.")


def _instances(site: Installation) -> Iterator[Result]:
    by_template = defaultdict(list)
    for summary in map(Summary.of, site.items(resources.INSTANCE)):
        by_template[summary.key.template].append(summary)
    for template, summaries in sorted(by_template.items()):
        if failed := [each for each in summaries if each.state == "Failed"]:
            message = f"{words.counted(len(failed), 'instance')} of {template} failed. The first: {failed[0].message}"
            advice = "Mend the cause, and the controller tries again. `kubectl get rti` has each one's message."
            yield Result("error", message, advice, [each.key.name for each in failed])
        if keeping := [each for each in summaries if each.leftovers]:
            message = (
                f"Instances of {template} keep objects that are no longer wanted, such as {keeping[0].leftovers[0]}."
            )
            advice = f"If their data may go, annotate each instance with {names.PRUNE}=true."
            yield Result("warning", message, advice, [each.key.name for each in keeping])
