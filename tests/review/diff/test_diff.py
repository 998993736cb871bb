"""`krm diff` between two folders."""

import json

import pytest

from tests.conftest import dedent
from tests.review.diff.running import config_map, headings, section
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


def test_a_change_is_shown_under_its_path(diff):
    expected = """
        new: 0 deleted, 1 changed, 0 added

        ~ changed Deployment web
            @@ spec.template.spec.containers[name=app].env[name=SECOND]
                       value: ...
                     - name: SECOND
            -          value: two
            +          value: three
                     image: ...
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
    assert "added `` ConfigMap a`<b>\\n# c ``" in lines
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
    assert headings(krm("diff", "old", "new", "--recursive"))[0] == "- deleted ConfigMap old (pruned)"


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


def test_values_that_print_alike_are_no_change(diff):
    quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {cpu: %s}}}"
    done = diff([quota % "1"], [quota % "1.0"])
    assert (done.returncode, done.stdout) == (0, "")
    for other in ("true", "'1'"):
        assert diff([quota % "1"], [quota % other]).returncode == 1


@pytest.mark.parametrize("format_name", ["text", "markdown", "json"])
def test_no_line_is_a_command_to_a_terminal_or_to_ci(diff, format_name):
    page = "::error::a\n  ::warning::b\n\x1b[2J\r::error::c\u2028\nx ##[error]d\n"
    old, new = (config_map("a", page=value) for value in ("1\n2\n", page))
    named = manifest("::error::kind", "a\n::error::name")
    done = diff([old], [new, named], "--format", format_name)
    assert "warning::b" in done.stdout or format_name == "json"
    assert not [line for line in done.stdout.splitlines() if line.lstrip().startswith("::")]
    assert not any(text in done.stdout for text in ("\x1b", "\r", "##["))


def test_the_summary_has_dangers_and_images(diff):
    old = [DEPLOYMENT, manifest("Namespace", "n")]
    new = [
        DEPLOYMENT.replace("app:1", "app:2"),
        DEPLOYMENT.replace("web", "worker").replace("app:1", "job:1"),
    ]
    done = diff(old, new, "--summary", "--fail-on-delete")
    assert done.stdout == dedent("""
        new: 1 deleted, 1 changed, 1 added

        Dangers
          ! deleted Namespace n: deletes everything in the namespace

        Images
          * app:1 -> app:2 (Deployment web)
          * new: job:1 (Deployment worker)
    """)
    assert done.returncode == 3


def test_a_new_container_does_not_shift_the_images(diff):
    new = DEPLOYMENT.replace(
        "      - name: app", "      - {name: proxy, image: 'proxy:1'}\n      - name: app"
    )
    assert section(diff([DEPLOYMENT], [new]), "Images") == ["new: proxy:1 (Deployment web)"]


def test_json(diff):
    done = diff([DEPLOYMENT], [DEPLOYMENT.replace("app:1", "app:2")], "--format", "json")
    counts = {"deleted": 0, "left": 0, "skipped": 0, "changed": 1, "moved": 0, "added": 0}
    edit = {"field": "spec.template.spec.containers[name=app].image"}
    edit |= {"removed": ["        image: app:1"], "added": ["        image: app:2"]}
    change = {"cluster": "new", "unit": "", "action": "changed", "dangers": [], "notes": []}
    change |= {"group": "apps", "kind": "Deployment", "namespace": "", "name": "web"}
    change |= {"images": [{"old": "app:1", "new": "app:2"}], "edits": [edit]}
    assert json.loads(done.stdout) == {
        "summary": counts,
        "clusters": [{"name": "new", "isCluster": False, **counts}],
        "changes": [change],
        "notCompared": [],
        "files": [],
        "fileCounts": {"reviewed": 0, "unreviewed": 0, "not deployed": 0, "no manifest": 0},
        "hiddenBySettings": [],
        "findings": [],
    }


def test_only_new_warnings_are_shown_and_count_for_strict(project, krm):
    for side, names in (("old", ["gone"]), ("same", ["gone"]), ("new", ["typo", "gone"])):
        images = [{"name": name, "newTag": "a"} for name in names]
        project({f"{side}/kustomization.yaml": json.dumps({"resources": ["web.yaml"], "images": images})})
        project({f"{side}/web.yaml": DEPLOYMENT})
    same, new = (krm("diff", "old", side, "--strict") for side in ("same", "new"))
    assert (same.returncode, same.stderr) == (0, "")
    assert new.returncode == 2
    assert "typo" in new.stderr
    assert "gone" not in new.stderr
