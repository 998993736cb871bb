"""Run helm with the arguments and the environment that kustomize gives it."""

import os
import subprocess
from collections.abc import Iterable, Sequence

from krm.base.credentials import without_credentials
from krm.base.errors import ServerFault, is_server_fault
from krm.base.source import Source
from krm.sdk import InputError
from krm.sdk.common.helm_host import HelmFailed, HelmHost

from .config import HelmChartInflationGenerator
from .redaction import without_values


class Helm:
    """Runs helm for one config. `scratch` is a folder for temporary files."""

    def __init__(self, config: HelmChartInflationGenerator, host: HelmHost, scratch: str) -> None:
        self.config = config
        self.host = host
        self.scratch = scratch

    def pull(self, home: str) -> None:
        config = self.config
        if not self.host.may_pull:
            message = f'the chart "{config.name}" is not pulled, since --no-remote-bases is set'
            raise ServerFault("helm-failed", message, help="keep a copy of it in this repository")
        if config.repo.startswith("oci://"):
            source = [f"{config.repo.removesuffix('/')}/{config.name}"]
        else:
            source = ["--repo", config.repo, config.name]
        version = _options([("--version", config.version), ("--devel", config.devel)])
        self._run(["pull", "--untar", "--untardir", home, *source, *version])

    def template(self, chart: str, values: Sequence[Source]) -> bytes:
        config = self.config
        paths = [f"{self.scratch}/values-{index}.yaml" for index in range(len(values))]
        for path, file in zip(paths, values, strict=True):
            with open(path, "wb") as stream:
                stream.write(file.data)
        options = _options(
            [
                ("--namespace", config.namespace),
                ("--name-template", config.name_template),
                *(("-f", path) for path in paths),
                *(("--api-versions", version) for version in config.api_versions),
                ("--kube-version", config.kube_version),
                ("--include-crds", config.include_crds),
                ("--skip-tests", config.skip_tests),
                ("--no-hooks", config.skip_hooks),
                ("--debug", config.debug),
                ("--devel", config.devel),
            ]
        )
        options += self.host.arguments
        return self._run(["template", config.release_name or "--generate-name", chart, *options], values)

    def _run(self, arguments: list[str], values: Sequence[Source] = ()) -> bytes:
        command, home = self.host.command, self.config.config_home or f"{self.scratch}/helm"
        homes = {
            "HELM_CONFIG_HOME": home,
            "HELM_CACHE_HOME": f"{home}/.cache",
            "HELM_DATA_HOME": f"{home}/.data",
        }
        try:
            done = subprocess.run(
                [command, *(argument.encode(errors="surrogateescape") for argument in arguments)],
                env=os.environ | homes,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=self.host.timeout,
            )
        except subprocess.TimeoutExpired as error:
            message = f'helm took more than {error.timeout:g} s for the chart "{self.config.name}"'
            raise InputError("limit-exceeded", message) from None
        except OSError as error:
            help = "install helm; krm build takes its path with --helm-command"
            raise InputError("helm-missing", f'cannot run "{command}": {error.strerror}', help=help) from None
        if done.returncode:
            said = done.stderr.decode(errors="replace")
            help = without_credentials(_cause(without_values(said, values, self.config.name)))
            message = f'helm {arguments[0]} failed for the chart "{self.config.name}"'
            if arguments[0] == "pull" and is_server_fault(said):
                raise ServerFault("helm-failed", message, help=help)
            raise HelmFailed(message, help, said)
        return done.stdout


def _options(settings: Iterable[tuple[str, str | bool]]) -> list[str]:
    words = []
    for option, value in settings:
        if value:
            words += [option, value] if isinstance(value, str) else [option]
    return words


def _cause(said: str) -> str:
    """Return helm's error, without the log before it and the advice about a flag that shows nothing here."""
    error = said[max(f"\n{said}".find("\nError: "), 0) :].removeprefix("Error: ")
    return "\n".join(line for line in error.splitlines() if line and not line.startswith("Use --debug"))
