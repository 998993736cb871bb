"""Argo CD fetches missing dependencies with `helm dependency build`, which refuses a stale Chart.lock."""

from krm.base.errors import InputError
from krm.base.hashing import sha256_hex
from krm.gitops.argocd.sources.job import SourceJob
from krm.kyaml.nodes import Map, dig, go_json, maps_at, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import printed_text

# In the order of Helm's type, which decides the digest.
_FIELDS = ("name", "version", "repository", "condition", "tags", "enabled", "import-values", "alias")


def require_current_lock(job: SourceJob) -> None:
    checkout, folder = job.checkout, job.folder
    if not (checkout and all(checkout.files.has_file(f"{folder}/Chart.{each}") for each in ("yaml", "lock"))):
        return
    (chart, at), (lock, _) = (
        read_document(checkout.read(f"{folder}/Chart.{each}", job.source.at)) for each in ("yaml", "lock")
    )
    wanted, locked = (maps_at(to_yaml11_data(each), "dependencies") for each in (chart, lock))
    vendored = [path.removeprefix(f"{folder}/charts/") for path in checkout.files.files_below(folder)]
    if all(
        any(path.startswith((f"{each.get('name')}/", f"{each.get('name')}-")) for path in vendored)
        for each in wanted
    ):
        return
    urls = {each.get("name"): each.get("repository") for each in locked}
    for each in wanted:
        if str(each.get("repository")).startswith(("@", "alias:")):  # helm hashes the URL that it stands for
            each["repository"] = urls.get(each.get("name"))
    text = "[[{}],[{}]]".format(*(",".join(map(_as_json, each)) for each in (wanted, locked)))
    if dig(lock, "digest") != f"sha256:{sha256_hex(text)}":
        message = "Chart.lock is out of sync with these dependencies, so Argo CD cannot fetch them"
        raise InputError("chart-lock-stale", message, at.child("dependencies"), "run helm dependency update")


def _as_json(dependency: Map) -> str:
    values = {"name": "", "repository": ""} | {key: value for key, value in dependency.items() if value}
    if "version" in values:
        values["version"] = printed_text(values["version"])
    return "{" + ",".join(f'"{key}":{go_json(values[key])}' for key in _FIELDS if key in values) + "}"
