"""`krm diff` between two folders."""

import json

import pytest

from tests.conftest import dedent
from tests.review.repositories import DEPLOYMENT, commit_all, flux_kustomization, manifest

RBAC = "rbac.authorization.k8s.io/v1"


@pytest.fixture
def diff(project, krm):
    def run(old, new, *flags):
        for side, manifests in (("old", old), ("new", new)):
            project(
                {
                    f"{side}/kustomization.yaml": "resources: [all.yaml]",
                    f"{side}/all.yaml": "---\n".join(manifests),
                }
            )
        return krm("diff", "old", "new", *flags)

    return run


def headings(done):
    return [line for line in done.stdout.splitlines() if line and not line.startswith(" ")]


def test_a_change_is_shown_under_its_path(diff):
    expected = """
        ~ changed Deployment web
            @@ spec.template.spec.containers.env
                     - name: FIRST
                       value: one
                     - name: SECOND
            -          value: two
            +          value: three
                     image: app:1
                     name: app

        0 deleted, 1 changed, 0 added
    """
    assert diff([DEPLOYMENT], [DEPLOYMENT.replace("two", "three")]).stdout == dedent(expected)


def test_exit_statuses(diff):
    one, other = manifest("ConfigMap", "one"), manifest("ConfigMap", "other")
    same = diff([one, other], [other, one], "--fail-on-delete")
    assert (same.returncode, same.stdout) == (0, "")
    assert diff([one], [one, other], "--fail-on-delete").returncode == 1
    assert diff([one, other], [one]).returncode == 1
    assert diff([one, other], [one], "--fail-on-delete").returncode == 3
    for failed in (diff([one], ["kind: ["]), diff(["kind: ["], [one]), diff([one], [one], "third")):
        assert (failed.returncode, failed.stdout) == (2, "")


def test_deletions_come_first_and_grave_ones_stand_out(diff):
    old = [
        DEPLOYMENT,
        manifest("ConfigMap", "a"),
        manifest("Namespace", "n"),
        manifest("PersistentVolumeClaim", "v"),
    ]
    assert headings(diff(old, [manifest("ConfigMap", "b"), DEPLOYMENT.replace("two", "2b")])) == [
        "- deleted Namespace n",
        "! deletes everything in the namespace",
        "- deleted PersistentVolumeClaim v",
        "! may delete the data on the volume",
        "- deleted ConfigMap a",
        "~ changed Deployment web",
        "+ added ConfigMap b",
        "3 deleted, 1 changed, 1 added",
    ]


@pytest.mark.parametrize(
    ("kind", "api_version", "fields", "field"),
    [
        ("Deployment", "apps/v1", {"spec": {"selector": {"matchLabels": {"a": "OLD"}}}}, "spec.selector"),
        (
            "StatefulSet",
            "apps/v1",
            {"spec": {"volumeClaimTemplates": [{"a": "OLD"}]}},
            "spec.volumeClaimTemplates",
        ),
        ("RoleBinding", RBAC, {"roleRef": {"kind": "Role", "name": "OLD"}}, "roleRef"),
        ("ConfigMap", "v1", {"immutable": True, "data": {"a": "OLD"}}, "data"),
        ("ConfigMap", "v1", {"data": {"a": "OLD"}}, None),
        ("Service", "v1", {"spec": {"selector": {"a": "OLD"}}}, None),
    ],
)
def test_immutable_fields(diff, kind, api_version, fields, field):
    old = manifest(kind, "a", api_version, **fields)
    assert headings(diff([old], [old.replace("OLD", "NEW")]))[1:-1] == (
        [f"! {field} is immutable"] if field else []
    )


def test_a_new_name_hash_is_one_change(project, krm):
    for side in ("old", "new"):
        generator = f"{{name: a, literals: [k={side}], options: {{immutable: true}}}}"
        project({f"{side}/kustomization.yaml": f"configMapGenerator: [{generator}]"})
    done = krm("diff", "old", "new", "--fail-on-delete")
    heading, summary = headings(done)
    assert heading.endswith("(new name hash)")
    assert (done.returncode, summary) == (1, "0 deleted, 1 changed, 0 added")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (manifest("CronJob", "a", "batch/v1beta1"), manifest("CronJob", "a", "batch/v1")),
        (manifest("Ingress", "a", "extensions/v1beta1"), manifest("Ingress", "a", "networking.k8s.io/v1")),
        (manifest("Service", "a"), manifest("Service", "a", namespace="default")),
    ],
)
def test_the_same_object_written_otherwise_is_no_deletion(diff, old, new):
    assert headings(diff([old], [new]))[-1] == "0 deleted, 1 changed, 0 added"


def test_another_namespace_or_group_is_another_object(diff):
    old = [manifest("Service", "a", namespace="x"), manifest("Policy", "a", "one.io/v1")]
    new = [manifest("Service", "a", namespace="y"), manifest("Policy", "a", "two.io/v1")]
    assert headings(diff(old, new))[-1] == "2 deleted, 0 changed, 2 added"


def test_a_changed_secret_shows_which_key_changed(diff):
    def secret(value):
        body = json.loads(manifest("Secret", "s", stringData={"changed": value, "kept": "hunter0"}))
        body["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": "hunter9"}
        return json.dumps(body)

    shown = diff([secret("hunter1")], [secret("hunter2")]).stdout
    assert "hunter" not in shown
    assert [line.split(":")[0].strip() for line in shown.splitlines() if line[4:5] in ("-", "+")] == [
        "-  changed",
        "+  changed",
    ]


def test_text_stays_text_in_markdown(diff):
    added = manifest("ConfigMap", "a`<b>\n# c", data={"page": "````\n</details>\n"})
    lines = diff([], [added], "--format", "markdown").stdout.splitlines()
    assert "`` ConfigMap a`<b>\\n# c ``" in lines
    inside = lines[lines.index("`````diff") + 1 : lines.index("`````")]
    assert all(line.startswith("+") for line in inside)
    assert "+    </details>" in inside


def test_flux_kustomizations_in_the_output_are_followed_on_request(project, krm):
    for side in ("old", "new"):
        project(
            {
                f"{side}/kustomization.yaml": "resources: [sync.yaml]",
                f"{side}/sync.yaml": flux_kustomization("a", f"./app-{side}"),
            }
        )
        project({f"app-{side}/map.yaml": manifest("ConfigMap", side)})
    assert "warning[diff-not-recursive]" in krm("diff", "old", "new").stderr
    assert headings(krm("diff", "old", "new", "--recursive"))[0] == "- deleted ConfigMap old"


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("before/clusters/a", "clusters/a", "Deployment web"),
        ("before/clusters/a/sync.yaml", "clusters/a/sync.yaml", "Deployment web"),
        ("clusters/a", "clusters/b", None),
    ],
)
def test_a_copy_of_the_repository_within_it_reads_its_own_files(project, krm, old, new, changed):
    sync = flux_kustomization("apps", "./apps")
    files = {f"{cluster}/sync.yaml": sync for cluster in ("before/clusters/a", "clusters/a", "clusters/b")}
    files |= {"before/apps/web.yaml": DEPLOYMENT, "apps/web.yaml": DEPLOYMENT.replace("app:1", "app:2")}
    commit_all(project(files))
    done = krm("diff", old, new)
    assert (done.returncode, headings(done)[:1]) == ((1, [f"~ changed {changed}"]) if changed else (0, []))
