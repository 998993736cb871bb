"""The validator beside a real API server. KRM_TEST_SLIPS and KRM_TEST_SEED choose a longer or another run."""

import os
import re

import pytest

from krm.apiserver.admission.defaults import as_admitted
from krm.apiserver.kubernetes.releases import RELEASES, served_apis
from krm.apiserver.validator import Validator
from krm.base.source import format_path
from krm.kyaml.nodes import dig, leaves
from krm.model.resources.resource import Resource
from tests.apiserver import samples
from tests.apiserver.comparison import judged_slips, prepare
from tests.apiserver.corners import builtin_corners, custom_corners
from tests.apiserver.live_server import running_live_server
from tests.apiserver.verdicts import Case, compare, disagreements, score
from tests.support.building import build
from tests.support.peers import require, shared, unavailable

SLIPS = int(os.environ.get("KRM_TEST_SLIPS", "4000"))
SEED = int(os.environ.get("KRM_TEST_SEED", "1"))
FLUX_CLUSTERS = (
    ("kustomize-helm-example", "clusters/production"),
    ("multi-tenancy", "clusters/production"),
    ("cloud-native-ref", "clusters/mycluster-0"),
)


@pytest.fixture(scope="module")
def server():
    for program in ("etcd", "kube-apiserver", "openssl"):
        require(program)
    with running_live_server() as server:
        if server.release not in RELEASES:
            unavailable(f"there are no schemas for the server's Kubernetes {server.release}")
        yield server


@pytest.fixture(scope="module")
def prepared(server):
    return prepare(server, real=True)


def test_seeded_slips_in_objects_of_every_kind(server, prepared):
    crds, objects = prepared
    cases = list(judged_slips(server, objects, SEED, SLIPS))
    comparisons = compare(cases, crds, server.release)
    result = score(comparisons)
    assert result.caught >= 0.995 * result.refused > SLIPS / 3, disagreements(comparisons)
    assert result.false_alarms <= result.accepted / 1000, disagreements(comparisons)
    # Each of our own samples is healthy, or no slip would have been made in it.
    assert [each for each in samples.own_objects() if server.serves(each) and each not in objects] == []


# The kinds whose defaults krm knows, and the fields that it leaves out or has a stand-in for.
DEFAULTED_KINDS = """CronJob DaemonSet Deployment Ingress Job MutatingWebhookConfiguration Namespace Pod
    NetworkPolicy PersistentVolume RoleBinding Secret Service StatefulSet StorageClass"""
ALLOCATED = r"controller-uid|clusterIP|ipFamil|[nN]odePort|volumeClaimTemplates.*\.(apiVersion|kind|status)"


def test_admission_sees_the_defaults_that_the_server_stores(server):
    differences = set()
    for body in (each for each in samples.own_objects() if each["kind"] in DEFAULTED_KINDS.split()):
        ours, stored = as_admitted(Resource(body), server.release), server.stored(body)
        for path, value in leaves({key: stored[key] for key in stored.keys() - {"metadata", "status"}}):
            if dig(ours, *path) != value and not re.search(ALLOCATED, format_path(path)):
                differences.add(f"{body['kind']} {format_path(path)}")
    assert differences == {"Pod spec.resources.requests.memory"}  # behind a gate


def test_rules_that_need_several_fields_at_once(server):
    crds, custom = custom_corners()
    assert len(server.install(crds)) == len(crds)
    served = [(line, body) for line, body in (*builtin_corners(), *custom) if server.serves(body)]
    cases = [Case("a corner", line, server.refusal(body), body) for line, body in served]
    comparisons = compare(cases, crds, server.release)
    assert disagreements(comparisons) == ""
    assert min(score(comparisons).caught, score(comparisons).accepted) > 50


def test_the_server_confirms_each_finding_in_the_real_repositories(server, prepared, krm):
    objects = []
    for top in ("corpus/real", "flux"):
        for path in sorted(shared(top).rglob("kustomization.y*ml")):
            objects += build(path.parent, remote_bases=False).objects
    for repository, cluster in FLUX_CLUSTERS:
        arguments = "flux", "build", cluster, "--recursive", "--no-remote-bases", "--source", "."
        printed = krm(*arguments, cwd=shared(f"flux/{repository}")).stdout
        assert printed
        objects += samples.objects_in(printed.encode())
    distinct = {str(each): each for each in objects if not Resource(each).is_local_config}
    unasked = [Case("no slip", "", "", each) for each in distinct.values()]
    suspects = [each.case.object for each in compare(unasked, prepared[0], server.release) if each.errors]
    assert len(distinct) > 1000 and suspects
    assert [each for each in suspects if server.serves(each) and not server.refusal(each)] == []


def test_a_repeated_key_is_a_warning_where_only_server_side_apply_refuses_it(server):
    container = {"name": "app", "image": "app", "env": [{"name": "A", "value": value} for value in "12"]}
    pod = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "app"},
        "spec": {"containers": [container]},
    }
    (problem,) = Validator(server.release).validate(Resource(pod)).problems
    assert (problem.code, problem.severity) == ("invalid-duplicate", "warning")
    assert server.refusal(pod) == ""
    assert "duplicate entries" in server.refusal_to_apply(pod)


def test_the_shipped_list_of_apis_is_the_servers(server):
    kinds = {"/".join(filter(None, tag)) for tag in server.server.builtin_kinds()}
    assert len(kinds) > 50 and kinds <= set(served_apis(server.release))
