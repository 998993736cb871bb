"""What `check` finds in units that it can only approximate, or render in part."""
# ruff: noqa: F811

import json

import pytest

from krm import api
from tests.review.check.samples import URL, config_map
from tests.review.check.test_evidence import LARGE, commit, listing, said, web  # noqa: F401
from tests.review.repositories import manifest
from tests.support.charts import below, chart_files
from tests.support.peers import require

LOGIN = manifest("Secret", "web-login", stringData={"user": "a"})
HELM = "--enable-helm", "--no-remote-bases"
DEPENDENCY = "dependencies: [{name: db, version: 1.0.0, repository: 'https://charts.invalid'}]\n"
OFFLINE_HELM = "#!/bin/sh\n[ $1 = version ] && exec helm $@\necho 'Error: dial tcp: no such host' >&2; exit 1"
MISSPELT = "warning reference-misspelt"
NAMES = pytest.mark.parametrize(("name", "is_wrong"), [("web-login", False), ("web-logn", True)])


@pytest.fixture(autouse=True)
def _helm():
    require("helm")


def application(path="web", name="web", server="https://kubernetes.default.svc", **source):
    source = {"repoURL": URL, "path": path, "targetRevision": "HEAD"} | source
    spec = {"project": "default", "source": source, "destination": {"server": server, "namespace": "default"}}
    return manifest("Application", name, "argoproj.io/v1alpha1", "argocd", spec=spec)


def as_template(text):
    """Return a manifest in JSON as a template, in which `}}` has a meaning and the kind is found as text."""
    fields = json.loads(text).items()
    return "".join(f"{key}: {value if key == 'kind' else json.dumps(value)}\n" for key, value in fields)


def root_chart(*applications, folder="root", values=""):
    templates = {f"app{number}": as_template(each) for number, each in enumerate(applications)}
    return below(folder, chart_files("root", more={"values.yaml": values}, **templates))


def web_chart(secret, more=None, **templates):
    return below("web", chart_files("web", more=more, web=web(secret), login=LOGIN, **templates))


def umbrella(secret="web-login", values="", **templates):
    files = web_chart(secret, {"values.yaml": values}, **templates)
    return files | {"web/Chart.yaml": files["web/Chart.yaml"] + DEPENDENCY}


def folder(secret, **more):
    return {"web/web.yaml": web(secret, **more), "web/login.yaml": LOGIN}


def kustomized(secret):
    return folder(secret) | {"web/kustomization.yaml": listing("web.yaml", "login.yaml")}


@NAMES
def test_the_applications_of_a_root_chart_are_followed(commit, said, name, is_wrong):
    commit(root_chart(application()) | folder(name))
    assert said("check", *HELM) == [MISSPELT] * is_wrong
    assert MISSPELT not in said("check")  # alone, the two objects have no namespace in common


def test_a_chart_that_a_root_chart_deploys_is_no_root(commit, said):
    outer = root_chart(application("apps", "apps", helm={"valuesObject": {"path": "web"}}), folder="start")
    inner = root_chart(application("{{ .Values.path }}"), folder="apps", values="path: nowhere")
    outer["start/templates/app0.yaml"] += '# path: "apps"\n'
    commit(outer | inner | folder("web-login"))
    assert said("check", *HELM) == []


def test_other_values_may_mend_a_root_chart(commit, said):
    commit(root_chart(application("{{ .Values.path }}", server=""), values="path: nowhere"))
    assert sorted(said("check", *HELM)) == ["warning argocd-destination-invalid", "warning path-missing"]
    commit(LARGE)
    assert said("check", *HELM) == []


def test_a_manifest_below_a_root_chart_is_certainly_wrong(commit, said):
    commit(root_chart(application()) | folder("web-login", imagePullPolicy="Often"))
    assert said("check", *HELM) == ["error invalid-value"]


@NAMES
def test_a_root_chart_is_followed_although_it_lacks_values(commit, said, name, is_wrong):
    lacking = application(name="web-{{ .Values.secret.site.name }}")
    commit(root_chart(lacking, application(name="{{ required `a name` .Values.name }}")) | folder(name))
    assert said("check", *HELM) == [MISSPELT] * is_wrong


def test_a_root_chart_that_breaks_deletes_nothing(commit, project, krm):
    commit(root_chart(application()) | folder("web-login"))
    project({"root/templates/app0.yaml": "{{ end }}"})
    result = krm("review", "--base", "HEAD", *HELM)
    assert "chart-template-invalid" in result.stdout
    assert "1 unreviewed" in result.stdout
    assert "Deployment" not in result.stdout


@NAMES
@pytest.mark.parametrize("is_deployed", [True, False])
def test_the_own_templates_of_an_umbrella_chart(commit, said, name, is_wrong, is_deployed):
    needs_db = {
        "helper": config_map("{{ include `db.name` . }}").replace("`", '"'),
        "default": as_template(
            manifest("Service", "db", spec={"ports": [{"port": "{{ .Values.db.port }}"}]})
        ),
    }
    files = umbrella(name, **needs_db) | {
        "web/templates/login.yaml": LOGIN.replace('"web-login"', '"web-login", "namespace": "default"')
    }
    commit(files | ({"app.yaml": application()} if is_deployed else {}))
    assert [each for each in said("check", *HELM) if "unavailable" not in each] == [MISSPELT] * is_wrong


@NAMES
def test_the_values_of_an_umbrella_chart_name_its_own_objects(commit, said, name, is_wrong):
    files = umbrella(values=f"db: {{existingSecret: {name}}}") | {"web/templates/web.yaml": ""}
    commit(files | {"app.yaml": application()})
    assert sorted(said("check", *HELM)) == ["warning chart-unavailable", *[MISSPELT] * is_wrong]


@NAMES
@pytest.mark.parametrize("is_deployed", [True, False])
@pytest.mark.parametrize("flags", [(), ("--enable-helm", "--helm-command", "./offline")])
def test_the_values_of_helm_charts(commit, said, tmp_path, name, is_wrong, is_deployed, flags):
    chart = {"name": "db", "repo": "https://charts.invalid", "valuesFile": "db.yaml"}
    patch = {"patch": manifest("Deployment", "db", "apps/v1", spec={"replicas": 2})}
    files = {
        "web/kustomization.yaml": listing(
            "login.yaml", namespace="default", helmCharts=[chart], patches=[patch]
        ),
        "web/login.yaml": LOGIN,
        "web/db.yaml": f"auth: {{existingSecret: {name}}}",
        "offline": OFFLINE_HELM,
    }
    commit(files | ({"app.yaml": application()} if is_deployed else {}))
    (tmp_path / "offline").chmod(0o755)
    assert [each for each in said("check", *flags) if "helm" not in each] == [MISSPELT] * is_wrong


def test_values_may_name_what_a_generator_makes(commit, said):
    chart = {"name": "db", "repo": "https://charts.invalid", "valuesInline": {"existingSecret": "login"}}
    generator = {"name": "login", "literals": ["user=a"]}
    commit({"kustomization.yaml": listing(helmCharts=[chart], secretGenerator=[generator])})
    assert said("check") == ["warning helm-disabled"]


@NAMES
def test_the_values_for_a_chart_in_another_git_repository(commit, said, name, is_wrong):
    chart = {"repoURL": "https://git.invalid/db", "path": "chart", "helm": {"valueFiles": ["$own/db.yaml"]}}
    body = json.loads(application(ref="own"))
    body["spec"]["sources"] = [body["spec"].pop("source"), chart]
    commit({"app.yaml": json.dumps(body), "web/login.yaml": LOGIN, "db.yaml": f"existingSecret: {name}"})
    assert (MISSPELT in said("check")) == is_wrong


def test_the_local_part_of_a_plain_kustomization_may_fail(commit, said):
    commit({"kustomization.yaml": listing("https://git.invalid/crds.yaml", "gone.yaml")})
    assert "error path-missing" in said("check", "--no-remote-bases")


@NAMES
@pytest.mark.parametrize("files", [folder, kustomized, web_chart])
def test_the_folder_of_a_plugin_is_checked_and_stays_unreviewed(commit, project, said, files, name, is_wrong):
    commit({"app.yaml": application(plugin={"name": "vault"})} | files("web-login"))
    project({path: f"{text}\n" for path, text in files(name).items()})
    found = set(said("check", "--base", "HEAD", *HELM))
    assert found == {"warning change-unreviewed", *[MISSPELT] * is_wrong}


def test_a_placeholder_of_a_plugin_is_no_mistake(commit, said):
    secret = manifest("Secret", "web-login", data={"user": "<path:kv/web#user>"})
    commit({"app.yaml": application(plugin={})} | kustomized("web-login") | {"web/login.yaml": secret})
    assert said("check") == ["warning argocd-not-expanded"]


@pytest.mark.parametrize(
    ("variable", "value", "is_built"),
    [("REGION", "north", True), ("FILE_NAME", "all.yaml", True), ("EXTRA_ARGS", "--set a=b", False)],
)
def test_a_plugin_that_is_steered_is_not_guessed(commit, said, variable, value, is_built):
    plugin = {"env": [{"name": variable, "value": value}]}
    commit({"app.yaml": application(plugin=plugin), "web/all.yaml": f"{web('web-logn')}---\n{LOGIN}"})
    assert (MISSPELT in said("check")) == is_built


def test_a_change_that_breaks_the_chart_of_a_plugin(commit, project, said):
    commit({"app.yaml": application(plugin={})} | web_chart("web-login") | LARGE)
    project({"web/templates/web.yaml": "a: {{ .Values.a.b }}"})
    assert "warning chart-template-invalid" in said("check", "--base", "HEAD", *HELM)


@pytest.mark.parametrize(
    ("revision", "is_branch"), [("staging", True), ("v1.2.0", False), ("0123abc", False)]
)
def test_the_work_tree_stands_in_for_a_branch_that_the_clone_lacks(
    commit, project, said, revision, is_branch
):
    commit({"app.yaml": application(targetRevision=revision)} | folder("web-login"))
    assert said("check") == ["warning argocd-revision-unknown"]
    project(folder("web-logn"))
    found = said("check", "--base", "HEAD")
    assert (MISSPELT in found) == is_branch
    assert "warning change-unreviewed" in found or not is_branch


def test_that_branch_may_have_a_path_that_the_work_tree_lacks(commit, said):
    commit({"app.yaml": application("gone", targetRevision="staging")} | LARGE)
    assert said("check") == ["warning argocd-revision-unknown"]
    assert "warning path-missing" in said("check", "--strict")


@pytest.mark.parametrize(("name", "is_patch"), [("patch-web.yaml", True), ("dispatch.yaml", False)])
def test_a_loose_file_that_is_named_as_a_patch_may_be_incomplete(commit, said, name, is_patch):
    commit({f"web/{name}": manifest("Service", "web", spec={"type": "NodePort"})})
    assert said("check") == ["warning invalid-missing"] * (not is_patch)


@pytest.mark.parametrize("root", [{}, {"app.yaml": application("root", "root", plugin={})}])
def test_a_kustomization_that_only_lies_in_a_chart_is_built(commit, said, root):
    files = root_chart(application()) | folder("web-login") | root
    commit(files | {"root/db/kustomization.yaml": listing("gone.yaml")})
    assert "error path-missing" in said("check", *HELM)


@pytest.mark.parametrize(("path", "is_read"), [("values-prod.yaml", False), ("values.yaml", True)])
def test_values_that_a_root_chart_does_not_get_stay_unreviewed(commit, project, said, path, is_read):
    commit(root_chart(application()) | folder("web-login") | {f"root/{path}": "a: 1"})
    project({f"root/{path}": "a: 2"})
    assert said("check", "--base", "HEAD", *HELM) == ["warning change-unreviewed"] * (not is_read)


@pytest.mark.parametrize(
    "path", ['"apps/web.txt"', '(printf "apps/%s.txt" "web")', '(print "apps/web" ".txt")']
)
def test_a_root_chart_reads_the_files_that_its_templates_name(commit, project, said, path):
    files = root_chart(application("PATH")) | folder("web-login") | {"root/apps/web.txt": "web"}
    template = files["root/templates/app0.yaml"].replace("PATH", f"{{{{ .Files.Get {path} }}}}")
    commit(files | {"root/templates/app0.yaml": template})
    project({"root/apps/web.txt": "gone"})
    assert "warning path-missing" in said("check", "--base", "HEAD", *HELM)


def test_a_root_chart_is_neither_exported_nor_rendered_by_the_api(commit, krm, tmp_path):
    commit(root_chart(application()) | kustomized("web-login"))
    krm("export", "-o", "out", *HELM)
    assert {each.parent.name for each in (tmp_path / "out").rglob("*.yaml")} == {"web"}
    assert [each.name for each in api.render(tmp_path, enable_helm=True).clusters] == ["web"]


@pytest.mark.parametrize(("values", "is_deleted"), [("path: empty", True), ("path: [", False)])
def test_a_root_chart_that_manages_itself_gets_its_own_values(commit, project, krm, values, is_deleted):
    own = application("root", "root", helm={"valueFiles": ["values-prod.yaml"]})
    files = root_chart(application("{{ .Values.path }}"), own, values="path: empty")
    commit(
        files | folder("web-login") | {"root/values-prod.yaml": "path: web", "empty/a.yaml": config_map("a")}
    )
    project({"root/values-prod.yaml": values})
    result = krm("review", "--base", "HEAD", *HELM)
    assert ("Deployment default/web" in result.stdout) == is_deleted


@pytest.mark.parametrize(
    ("path", "edit", "is_reviewed"),
    [
        ("root/templates/app1.yaml", ('"web"', '"gone"'), False),
        ("root/templates/app1.yaml", None, False),
        ("root/values.yaml", ("false", "true"), True),
    ],
)
def test_an_application_that_only_other_values_enable(
    commit, project, said, tmp_path, path, edit, is_reviewed
):
    files = root_chart(application("base", "base"), application(), values="web: false") | folder("web-login")
    files["root/templates/app1.yaml"] = "{{ if .Values.web }}\n" + as_template(application()) + "{{ end }}"
    commit(files | {"base/a.yaml": config_map("a")})
    (tmp_path / path).unlink()
    project({path: files[path].replace(*edit)} if edit else {})
    assert said("check", "--base", "HEAD", *HELM) == ["warning change-unreviewed"] * (not is_reviewed)


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (["values-dev.yaml"], "root (root chart): 0 deleted, 0 changed, 1 added"),
        (["values-prod.yaml"], "1 unreviewed"),
        (["values.yaml"], "web (built alone)"),
        (["values.yaml", "values-prod.yaml"], "1 unreviewed"),
    ],
)
def test_a_chart_below_a_root_chart_may_get_other_values(commit, project, krm, changed, expected):
    values = dict.fromkeys(["values.yaml", "values-dev.yaml", "values-prod.yaml"], "name: a")
    chart = chart_files("web", more=values, settings=config_map("{{ .Values.name }}"))
    commit(root_chart(application(helm={"valueFiles": ["values-dev.yaml"]})) | below("web", chart))
    project({f"web/{name}": "name: b" for name in changed})
    assert expected in krm("review", "--base", "HEAD", *HELM).stdout


def test_a_chart_below_a_root_chart_reads_the_files_of_a_glob(commit, project, krm):
    settings = config_map("{{ (.Files.Glob `names/*`).Get `names/web.txt` }}").replace("`", '"')
    chart = chart_files("web", more={"names/web.txt": "a", "names/db.txt": "a"}, settings=settings)
    commit(root_chart(application()) | below("web", chart))
    project({"web/names/web.txt": "b", "web/names/db.txt": "b"})
    assert "2 reviewed" in krm("review", "--base", "HEAD", *HELM).stdout


def test_umbrella_charts_without_a_server_give_one_finding(commit, said):
    other = {
        path.replace("web/", "other/"): text.replace("charts.", "more.") for path, text in umbrella().items()
    }
    apps = {"a.yaml": application(), "b.yaml": application("other", "other", server="https://other.invalid")}
    commit(umbrella() | other | apps)
    assert said("check", *HELM) == ["warning chart-unavailable"]


def test_one_dependency_may_make_what_the_values_of_another_name(commit, said):
    files = umbrella(values="db: {existingSecret: web-logn}") | {"app.yaml": application()}
    files["web/Chart.yaml"] = files["web/Chart.yaml"].replace(
        "}]", "}, {name: vault, repository: 'oci://a.invalid'}]"
    )
    commit(files)
    assert said("check", "--strict", *HELM) == ["warning chart-unavailable"]


def test_a_chart_repository_that_failed_is_not_asked_again(commit, said, tmp_path):
    chart = {"name": "db", "repo": "https://charts.invalid"}
    logging = OFFLINE_HELM.replace("echo", f"echo $1 >> {tmp_path}/log; echo")
    commit({"web/kustomization.yaml": listing(helmCharts=[chart]), "offline": logging})
    (tmp_path / "offline").chmod(0o755)
    said("check", "--enable-helm", "--helm-command", "./offline")
    assert (tmp_path / "log").read_text() == "pull\n"


@pytest.mark.parametrize("source", [{"plugin": {}}, {"targetRevision": "staging"}, {}])
def test_a_guessed_or_partial_unit_is_counted_as_not_expanded(commit, krm, source):
    commit({"app.yaml": application(**source)} | (folder("web-login") if source else umbrella()))
    assert "1 Application (1 not expanded" in krm("check", *HELM).stdout


def test_a_chart_that_only_lies_in_another_is_not_read_by_it(commit, project, krm):
    outer = chart_files("web", settings="{{ $files := .Files }}")
    inner = chart_files("db", settings=config_map("a"))
    commit(root_chart(application()) | below("web", outer) | below("web/db", inner))
    project({"web/db/values.yaml": "a: 1"})
    assert "1 unreviewed" in krm("review", "--base", "HEAD", *HELM).stdout
