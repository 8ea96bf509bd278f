"""Another version fills the fleet that it is measured on, since it may not read our records and templates."""

import json
import subprocess

_FILL = """
import json, sys, lieutenant_shim
from lieutenant_shim import bundled, yamlfiles
templates = yamlfiles.load_templates(bundled.TEMPLATES)
print(json.dumps(templates), flush=True)
for line in sys.stdin:
    function, *arguments = json.loads(line)
    print(json.dumps(getattr(lieutenant_shim, function)(*arguments, templates)), flush=True)
"""


class Filler(subprocess.Popen):
    """A Filler calls the Python API that is installed beside a `lieutenant-shim` program, with its library."""

    def __init__(self, program):
        command = [program.with_name("python"), "-I", "-c", _FILL]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.templates = json.loads(self.stdout.readline())

    def __call__(self, function, *manifests):
        print(json.dumps([function, *manifests]), file=self.stdin, flush=True)
        return json.loads(self.stdout.readline())
