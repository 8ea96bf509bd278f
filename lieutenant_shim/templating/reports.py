"""A cluster's own account may write only what it reports, so its write carries nothing and never touches the record."""

from lieutenant_shim.model import Manifest, paths
from lieutenant_shim.templating import checks, inputs
from lieutenant_shim.templating.completion import Completion
from lieutenant_shim.templating.context import Context
from lieutenant_shim.templating.roads import Road

_FACTS = ("spec", "facts")


def needs_templates(manifest: Manifest, previous: Manifest) -> bool:
    """Return whether a report changes a fact, which is all that the templates' rules have to say about it."""
    return bool(paths.get(manifest, *_FACTS) != paths.get(previous, *_FACTS))


def take_report(manifest: Manifest, previous: Manifest, context: Context, road: Road) -> Completion:
    """Return what to store of a report. It must land, so a fact that breaks a rule is left out with a warning."""
    result, problems = paths.editable(manifest), []
    rules, _ = inputs.binding(manifest, "Cluster", context.tenant, context.library)
    for path, problem in inputs.broken(manifest, rules).items():
        if path[:2] == _FACTS and (old := paths.get(previous, *path)) != paths.get(manifest, *path):
            paths.assign(result, path, old)
            problems.append(problem._replace(reason=f"left out, as it {problem.reason}", severity="warning"))
    for problem in set(checks.deploy_key(result)) - set(checks.deploy_key(previous)):
        problems.append(problem if road.action(problem.code) == "refuse" else checks.as_warning(problem))
    return Completion(result, "refused" if any(each.severity == "error" for each in problems) else "complete", problems)
