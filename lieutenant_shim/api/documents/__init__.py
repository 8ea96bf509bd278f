"""This package renders Steward's install manifests and the page that shows the API."""

import jinja2

_environment = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, ""),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
)


def render(name: str, **values: str) -> str:
    return _environment.get_template(name).render(values)
