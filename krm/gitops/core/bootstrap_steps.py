"""Find what a helmfile, Terraform or a bootstrap script installs on a new cluster before its controllers run.

None of them is evaluated. Only a statement that installs something counts, and never a comment or a message.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from krm.base.errors import InputError
from krm.base.lazy_patterns import lazy_pattern
from krm.gitops.core.repository import Repository, search_of_files
from krm.model.cluster.keys import Key

Installed = tuple[str, str]
"""A kind in lower case and a name; or `_CHART` or `_MANIFEST`, and a name, path or URL."""

_CHART, _MANIFEST = "chart", "manifest"
_COMMENT = lazy_pattern(r"(?m)(^|[ \t])(#|//).*")
_RELEASES = lazy_pattern(r"(?m)^ *releases:(.*(?:\n(?![a-zA-Z]).*)*)")
_RELEASE_FIELD = lazy_pattern(r"""\b(name|chart|namespace): *["']?([^\s"',}]+)""")
_RESOURCE = lazy_pattern(r'(?m)^resource +"(helm_release|kube\w+)"(.*(?:\n(?!\}).*)*)')
_ATTRIBUTE = lazy_pattern(r'\b(name|chart|namespace) *= *"([^"]+)"')
_COMMAND = lazy_pattern(
    r"\b(helm|kubectl|oc) ((?:[^|;&\n]* )?(?:install|upgrade|template|show|apply|create) .*)"
)
_MESSAGE = lazy_pattern(r"""\b(echo|printf|log|desc:|summary:) +(\w+ +)?("[^"\n]*"|'[^'\n]*'|[^|;&\n]*)""")
_NAMESPACE_FLAG = lazy_pattern(r"(?:-n|--namespace)[ =](\S+)")
_CREATED = lazy_pattern(r"create (\w+) (?:generic |tls |docker-registry )?(\S+)")
_LISTED_URL = lazy_pattern(r"(?m)^[ \t-]*(https://\S+\.ya?ml)[ \t]*$")
_PIPED = lazy_pattern(r"(?m)^(.*)\| *(?:kubectl|oc) .*\b(?:apply|create) ")
_BUILT_URL = lazy_pattern(r"kustomize build (https://\S+)")
_SETTINGS = lazy_pattern(r"""(?m)^kind: (secret|configmap)\nmetadata:\n(?: .*\n)*? +name: ["']?([\w.-]+)""")
_YAML_FILE = lazy_pattern(r"""[^\s"]+\.ya?ml\b""")
_SHORT_KINDS = {"ns": "namespace", "sa": "serviceaccount", "cm": "configmap"}


@search_of_files
def has_bootstrap(repository: Repository) -> bool:
    """Return whether anything may install charts or manifests beside the controllers, readable or not."""
    if any(kind in (_CHART, _MANIFEST) for kind, _ in _installed(repository)):
        return True
    with suppress(InputError):
        for path in repository.files.files_below(repository.root):
            name = path.removeprefix(f"{repository.root}/")
            signs = [sign for pattern, sign in _UNREAD if pattern.fullmatch(name)]
            if signs and not os.path.islink(path):
                text = _text_of(path, repository)
                if any(sign.search(text) for sign in signs):
                    return True
        return False
    return True


def bootstrapped_namespaces(repository: Repository) -> set[Key]:
    return {Key("Namespace", "", name) for kind, name in _installed(repository) if kind == "namespace"}


def is_bootstrapped(repository: Repository, needed: Key, provider: str) -> bool:
    """Return whether the bootstrap installs an object, or the chart of the unit `provider` that brings it."""
    installed = _installed(repository)
    charts = {name.rpartition("/")[2] for kind, name in installed if kind == _CHART}
    if provider in charts or (needed.kind.lower(), needed.name) in installed:
        return True
    texts = [name for kind, name in installed if kind in (_CHART, _MANIFEST)]
    if needed.kind != "CustomResourceDefinition":
        return any(os.path.basename(each).partition(".")[0] == needed.name for each in texts)
    group, project = needed.namespace, needed.namespace.partition(".")[0]
    # CRDs often come apart from their chart, as prometheus-operator-crds does from kube-prometheus-stack.
    words = provider, project, *(each for each in provider.split("-") if len(each) > len("operator"))
    return project in charts or any(
        group in each or (("crd" in each or "://" in each) and any(_has_word(each, word) for word in words))
        for each in texts
    )


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", text))


@search_of_files
def _installed(repository: Repository) -> set[Installed]:
    installed = set[Installed]()
    with suppress(InputError):  # a folder or a script that cannot be read prepares nothing that is known
        for path in repository.files.files_below(repository.root):
            name = path.removeprefix(f"{repository.root}/")
            readers = [each for pattern, each in _READERS if pattern.fullmatch(name)]
            if readers and not os.path.islink(path):
                text = _text_of(path, repository)
                installed.update(*(read(text) for read in readers))
    return installed


def _text_of(path: str, repository: Repository) -> str:
    """Return a file's text in lower case and without comments."""
    repository.searched_files.add(path)
    data = repository.loader(repository.options.build).read(path).data
    return _COMMENT.sub("", "\n".join(data.decode("utf-8-sig", errors="replace").lower().splitlines()))


def _in_helmfile(text: str) -> Iterator[Installed]:
    for section in _RELEASES.findall(text):
        dash = re.search(r"\n *- ", section)
        for release in section.split(dash[0]) if dash else [section]:
            if not re.search(r"\binstalled: *false", release):
                yield from _of_release(_RELEASE_FIELD.findall(release))


def _in_terraform(text: str) -> Iterator[Installed]:
    for kind, block in _RESOURCE.findall(text):
        attributes = _ATTRIBUTE.findall(block)
        if kind == "helm_release":
            yield from _of_release(attributes)
        elif kind.endswith("_manifest"):
            yield from ((_MANIFEST, each) for each in _YAML_FILE.findall(block))
        else:
            kind = re.sub(r"^kubernetes|_v\d$|_", "", kind)
            yield from ((kind, value) for key, value in attributes if key == "name")


def _of_release(fields: list[tuple[str, str]]) -> Iterator[Installed]:
    return (("namespace" if key == "namespace" else _CHART, value) for key, value in fields)


def _in_script(text: str) -> Iterator[Installed]:
    text = re.sub("[\"']", "", _MESSAGE.sub("", re.sub(r"[ \t]*\\\n\s*", " ", text)))
    yield from ((_MANIFEST, url) for url in _LISTED_URL.findall(text))  # for a loop to apply
    yield from ((_MANIFEST, url) for url in _BUILT_URL.findall(text))
    yield from ((_MANIFEST, each) for line in _PIPED.findall(text) for each in _YAML_FILE.findall(line))
    for program, arguments in _COMMAND.findall(text):
        if "--create-namespace" in arguments:
            yield from (("namespace", name) for name in _NAMESPACE_FLAG.findall(arguments))
        arguments = _NAMESPACE_FLAG.sub("", arguments)
        yield from ((_SHORT_KINDS.get(kind, kind), name) for kind, name in _CREATED.findall(arguments))
        if program == "helm":
            yield from ((_CHART, each) for each in arguments.split())
        else:
            yield from ((_MANIFEST, each) for each in re.findall(r"(?:-[fk]|--filename)[ =](\S+)", arguments))


_READERS: list[tuple[re.Pattern[str], Callable[[str], Iterable[Installed]]]] = [
    (lazy_pattern(r"(?i).*bootstrap.*(\.sh|\.just|justfile|makefile|taskfile\.ya?ml)"), _in_script),
    (lazy_pattern(r"(?i)(.*helmfile|(.*/)?bootstrap/).*\.(ya?ml|gotmpl)"), _in_helmfile),
    (lazy_pattern(r"(.*/)?bootstrap/(?!.*templates/).*\.ya?ml(\.\w+)?"), _SETTINGS.findall),
    (lazy_pattern(r".*\.tf"), _in_terraform),
]
# Files that are not understood, each with the sign that it may install something.
_UNREAD = [
    (
        lazy_pattern(
            r"(?i)(?![.]git).*(bootstrap|install|setup|deploy).*\.(\w*sh|nu|ps1|py|rb|[jt]s|go|nix)"
        ),
        lazy_pattern(r"\b(helm|helmfile|kubectl|kustomize)\b"),
    ),
    (
        lazy_pattern(r"(?i)(.*/)?(\w*[.]?justfile|makefile|[.]?taskfiles?\b.*)"),
        lazy_pattern(r"\bhelm .*\b(install|upgrade)\b|\bhelmfile |\bkubectl .*\bapply .*(crd|https:)"),
    ),
    (  # the controller's own manifests bring nothing for others
        lazy_pattern(r"(?i).*bootstrap.*/kustomization\.ya?ml"),
        lazy_pattern(r"helmcharts:|- +(https:/|github\.com)/(?!\S*(fluxcd|argoproj)/)"),
    ),
    (
        lazy_pattern(r"(?i).*(ansible|playbook|tasks/|talos/|talconfig).*\.(ya?ml|j2)"),
        lazy_pattern(r"kubernetes\.core\.(helm|k8s):|(extra|inline)manifests:\s+- "),
    ),
]
