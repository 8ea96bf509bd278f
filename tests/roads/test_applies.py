"""What Git says is stored, whatever kubectl, the templates, a rollout and a restore do in between."""

import json
from contextlib import ExitStack

import pytest
import yaml

from lieutenant_shim.model import names, paths
from tests.support import roads
from tests.support.controller import Controller
from tests.support.draws import Draw
from tests.support.kube import Kube
from tests.support.processes import shim
from tests.support.roads import VARIABLES
from tests.support.webhook import Webhook

STEPS = 8
SIDES = {"client-side": (), "server-side": ("--server-side", "--force-conflicts")}
CLUSTER_FIELDS = {
    ("facts", "a"): ["own", ""],
    ("facts", "b"): ["own", "one"],
    ("facts", "c.d/e"): ["two", ""],
    ("displayName",): ["Own", ""],
    ("enableCompilePipeline",): [True, False],
    ("deletionPolicy",): ["Retain", "Delete"],
    ("gitRepoTemplate", "deletionPolicy"): ["Retain", "Delete"],
}


@pytest.fixture(scope="module", params=["webhook", "controller"])
def running(request, plane, tmp_path_factory):
    kube, folder = Kube(plane), tmp_path_factory.mktemp("road")
    with ExitStack() as stack:
        if request.param == "webhook":
            stack.enter_context(Webhook(folder, kube, **VARIABLES))
            yield roads.Kubectl(kube)
        else:
            yield roads.Kubectl(kube, stack.enter_context(Controller(folder, kube, SHIM_RESYNC=86400, **VARIABLES)))


class Git:
    """A library and two manifests, which real kubectl applies."""

    def __init__(self, road, flags, seed, folder):
        self.road, self.flags, self.draw, self.folder = road, flags, Draw(seed), folder
        self.tenant, self.cluster = self.draw.fleet()
        self.edit_templates()
        self.apply()

    def edit_templates(self):
        self.templates = self.draw.library()
        for each in self.templates:
            if self.draw.random.random() < 0.5:
                paths.put(
                    each, ("spec", "clusterTemplate", "deletionPolicy"), self.draw.random.choice(["Retain", "Delete"])
                )
        self.road.kube.apply(*self.templates)

    def edit_fields(self):
        """Add, change, drop or pin some of the cluster's fields."""
        stored = self.road.kube.get("Cluster", "c-moss")["spec"]
        for path in self.draw.random.sample(sorted(CLUSTER_FIELDS), 3):
            value = self.draw.random.choice([*CLUSTER_FIELDS[path], None, None, paths.get(stored, *path)])
            paths.assign(self.cluster, ("spec", *path), value)
        self.apply()

    def move(self):
        for manifest, moved in zip((self.tenant, self.cluster), self.draw.fleet(), strict=True):
            manifest["metadata"] = moved["metadata"]
        self.apply()

    def roll_out(self):
        self.road.settle()
        own = [f"--keep=spec.facts.{key}" for key in self.cluster["spec"].get("facts", ())]  # None was renamed.
        done = shim("rollout", "--apply", *own, **self.road.variables)
        assert done.returncode == 0, done.stdout + done.stderr
        self.road.settle()
        render = roads.Render(self.folder)
        for each in (*self.templates, self.tenant, self.cluster):
            render.send(each)
        assert self.specs(self.road) == self.specs(render)

    def restore(self):
        before, backup = self.specs(self.road), shim("export", **self.road.variables).stdout
        self.road.clear()
        done = shim("import", "-f", "-", "--apply", stdin=backup, **self.road.variables)
        assert done.returncode == 0, done.stdout + done.stderr
        self.road.settle()
        assert self.specs(self.road) == before
        self.road.kube.apply(*self.templates)
        self.apply()

    def apply(self):
        if self.road.controller and self.flags:  # Kubernetes cannot drop the last applied key of a map that we share.
            self.cluster["spec"] = {"facts": {}, "gitRepoTemplate": {}} | self.cluster["spec"]
        self.road.kube.kubectl("apply", *self.flags, "-f-", stdin=yaml.safe_dump_all([self.tenant, self.cluster]))
        self.road.settle()

    def check(self):
        """Every value in the manifests is stored, and applying them again changes nothing."""
        self.road.settle()
        before = self.road.objects()
        for manifest in (self.tenant, self.cluster):
            for path, value in paths.leaves(manifest["spec"]):
                assert value == {} or paths.get(before[names.name_of(manifest)]["spec"], *path) == value, path
        self.apply()
        after = self.road.objects()
        assert {name: roads.comparable(each) for name, each in after.items()} == {
            name: roads.comparable(each) for name, each in before.items()
        }

    @staticmethod
    def specs(road):
        return {name: paths.without_zeros(each["spec"]) for name, each in road.objects().items()}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("side", SIDES)
def test_any_sequence_of_applies_template_edits_moves_rollouts_and_restores(running, side, seed, tmp_path):
    running.clear()
    git, played = Git(running, SIDES[side], f"{side} {seed}", tmp_path), []
    steps = [git.edit_fields] * 4 + [git.edit_templates, git.roll_out] * 2 + [git.move, git.restore]
    for step in [*git.draw.random.choices(steps, k=STEPS), git.edit_templates, git.roll_out]:
        try:
            step()
            git.check()
        except AssertionError as error:
            error.add_note(f"Steps: {', '.join([*played, step.__name__])}. Last manifest: {json.dumps(git.cluster)}")
            raise
        played.append(step.__name__)
