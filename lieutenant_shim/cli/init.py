"""The command `lieutenant-shim init` starts a site's own library of templates."""

import re
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

import click

from lieutenant_shim import bundled, errors, logs
from lieutenant_shim.cli import options, site_templates
from lieutenant_shim.cli.site_templates import SiteValues
from lieutenant_shim.model import names
from lieutenant_shim.templating import repositories

_HOST_KEY = re.compile(r"(@\S+\s+)?[^\s{]+\s+(ssh|ecdsa|sk)-\S+\s+AAAA[^{]+")
_EXAMPLE = Path("example")
_KUSTOMIZATION = Path("kustomization.yaml")


def _is_git_url(url: str) -> bool:
    try:
        repositories.locate(url)
    except errors.BadRequest:
        return False
    return ":" in url and "{{" not in url


def _repository_url(typed: str) -> str:
    url = typed.strip().rstrip("/")
    if not _is_git_url(url):
        raise ValueError("it should be a URL such as ssh://git@HOST/GROUP/NAME.git")
    return url


def _group_url(typed: str) -> str:
    url = typed.strip().rstrip("/")
    if url.endswith(".git") or not _is_git_url(f"{url}/id.git"):
        raise ValueError("it should be a URL such as ssh://git@HOST/GROUP, without a repository's name")
    return url


def _secret_name(typed: str) -> str:
    if typed.strip() and not names.DNS_NAME.fullmatch(typed.strip()):
        raise ValueError("it should be the name of a Secret: lower-case letters, digits, '-' and '.'")
    return typed.strip()


def _host_keys(file: str) -> str:
    try:
        lines = [line.strip() for line in Path(file).read_text(encoding="utf-8-sig").splitlines()]
    except OSError as error:
        raise ValueError(f"{file}: {error.strerror}") from error
    keys = [line for line in lines if line and not line.startswith("#")]
    if not keys or not all(map(_HOST_KEY.fullmatch, keys)):
        raise ValueError("each line should be a host, a type and a public key, as ssh-keyscan prints them")
    return "".join(f"{line}\n" for line in keys)


_QUESTIONS: dict[str, tuple[Callable[[str], str], str]] = {
    "global_url": (_repository_url, "The URL of Commodore's global defaults, as ssh://git@HOST/GROUP/NAME.git"),
    "tenants_url": (_group_url, "The URL of the group for tenants' repositories, as ssh://git@HOST/GROUP"),
    "catalogs_url": (_group_url, "The URL of the group for clusters' catalogs, as ssh://git@HOST/GROUP"),
    "git_secret": (_secret_name, "The Lieutenant Operator's Secret for GitLab, or nothing if you create repositories"),
}


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _option(name: str, metavar: str) -> Callable[[options.F], options.F]:
    check, question = _QUESTIONS[name]
    return click.option(_flag(name), metavar=metavar, type=check, help=f"{question}.")


@click.command(cls=options.Command)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@_option("global_url", "URL")
@_option("tenants_url", "URL")
@_option("catalogs_url", "URL")
@_option("git_secret", "NAME")
@click.option(
    "--host-keys",
    metavar="FILE",
    type=_host_keys,
    help="The Git server's lines of known_hosts, for unmanaged catalogs.",
)
@click.option("--example", is_flag=True, help="Use a made-up Git server, to try things without Kubernetes.")
def init(folder: Path, example: bool, **given: str | None) -> None:
    """Write the shipped library of templates into DIR, with the addresses of your Git server.

    It asks for the URLs that are not given. It overwrites nothing: if DIR holds another version of one of the files,
    it writes none.
    """
    if example and any(given.values()):
        raise errors.BadSetting("--example has its own Git server, so give no other flag with it")
    contents = _shipped() if example else _for_site(_asked(given))
    written = _write({folder / path: content for path, content in contents.items()})
    shown = logs.printable(shlex.quote(str(folder)))
    click.echo(f"Copied {written} of {len(contents)} files to {shown}.")
    click.echo(f"Check them with: lieutenant-shim test {shown}")


def _asked(given: dict[str, str | None]) -> SiteValues:
    """Return the flags' values, after asking for the others if a URL is missing."""
    answers = {name: value for name, value in given.items() if value is not None}
    missing = [name for name in _QUESTIONS if name not in answers]
    if urls := [_flag(name) for name in missing if name != "git_secret"]:
        if not sys.stdin.isatty():
            raise errors.BadSetting(f"there is no terminal to ask in, so give {', '.join(urls)}, or else --example")
        for name in missing:
            check, question = _QUESTIONS[name]
            default = "" if name == "git_secret" else None
            answers[name] = click.prompt(question, default, type=click.types.FuncParamType(check), show_default=False)
    return SiteValues(**{"git_secret": "", "host_keys": ""} | answers)


def _shipped() -> dict[Path, bytes]:
    found = sorted(path for path in bundled.TEMPLATES.rglob("*") if path.is_file())
    return {path.relative_to(bundled.TEMPLATES): path.read_bytes() for path in found}


def _for_site(site: SiteValues) -> dict[Path, bytes]:
    """Return the library with the site's own templates in the place of the example's."""
    contents = {path: content for path, content in _shipped().items() if not path.is_relative_to(_EXAMPLE)}
    contents[_KUSTOMIZATION] += b"  # This site's repositories\n"
    for name, text in site_templates.files(site).items():
        contents[Path(name)] = text.encode()
        contents[_KUSTOMIZATION] += f"  - {name}\n".encode()
    return contents


def _write(contents: dict[Path, bytes]) -> int:
    """Write the files that do not exist yet, and return their number."""
    try:
        new = [path for path in contents if not path.exists()]
        if changed := [str(path) for path in contents if path not in new and path.read_bytes() != contents[path]]:
            raise errors.BadSetting(f"nothing was copied, as it would overwrite {', '.join(changed)}; choose a new DIR")
        for path in new:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents[path])
    except OSError as error:
        raise errors.BadSetting(f"{error.filename}: {error.strerror}") from error
    return len(new)
