"""What a change shows about a missing object, and what the files of a unit that is out of sight show."""

import pytest

from tests.review.check.samples import config_map, documents, release, source
from tests.review.check.test_evidence import CLUSTER, LARGE, commit, listing, said, web  # noqa: F401
from tests.review.repositories import flux_kustomization, manifest

REMOTE = "https://git.invalid/acme/base"


@pytest.fixture
def changed(commit, said):  # noqa: F811
    def run(before, after):
        commit(CLUSTER | LARGE | before)
        commit(after)
        found = said("check", "--no-remote-bases", "--base", "HEAD^")
        return [each for each in found if each != "warning change-unreviewed"]

    return run


def cache(**values):
    return {
        "apps/cache.yaml": documents(
            source("cache", "OCIRepository", "default"), release("cache", values=values)
        )
    }


def added(*texts):
    names = "web.yaml", "login.yaml", "cache.yaml", "more.yaml"
    return {"apps/kustomization.yaml": listing(*names), "apps/more.yaml": documents(*texts)}


def worker(secret):
    return web(secret).replace('"web"', '"worker"')


USES_LOGIN = {"envFrom": [{"secretRef": {"name": "login"}}]}


@pytest.mark.parametrize(
    ("before", "after", "is_mistake"),
    [
        ({"auth": {"secretName": "login"}}, {"auth": {"secretName": "other"}}, True),
        ({"adminSecret": "login"}, {"adminSecret": "other"}, True),
        ({"existingSecret": "login", **USES_LOGIN}, {"existingSecret": "other", **USES_LOGIN}, True),
        ({"auth": {"secretName": "by-hand"}}, {"auth": {"secretName": "other"}}, False),
        ({}, {"auth": {"secretName": "other"}}, False),
    ],
)
def test_a_field_that_named_an_object(changed, before, after, is_mistake):
    by_hand = {"apps/web.yaml": web("made-by-hand")}  # so that git does not have most Secrets
    assert changed(cache(**before) | by_hand, cache(**after)) == ["warning reference-missing"] * is_mistake


@pytest.mark.parametrize(
    ("before", "new", "expected"),
    [
        ({}, [worker("other")], ["warning reference-missing"]),
        ({}, [worker("other"), manifest("Secret", "other", namespace="default")], []),
        ({}, [worker("cache-password")], []),
        ({"apps/web.yaml": web("made-by-hand")}, [worker("other")], []),
        (cache(existingSecret="other"), [worker("other")], []),
    ],
)
def test_a_new_reference_where_git_has_the_others(changed, before, new, expected):
    assert changed(before, added(*new)) == expected


@pytest.mark.parametrize(
    ("old", "new", "is_mistake"),
    [(["shop"], "billing", True), (["shop"], "kube-flannel", False), (["shop", "by-hand"], "billing", False)],
)
def test_a_new_namespace_where_git_has_the_others(changed, old, new, is_mistake):
    before = [manifest("Namespace", "shop"), *(config_map("a", each) for each in old)]
    assert (
        changed(added(*before), added(*before, config_map("b", new)))
        == ["warning namespace-missing"] * is_mistake
    )


def test_an_unlisted_app_beside_a_unit_that_is_out_of_sight(changed):
    before = {
        "clusters/prod/other.yaml": flux_kustomization("other", "./other"),
        "other/kustomization.yaml": listing(REMOTE),
    }
    files = {"new/kustomization.yaml": listing("map.yaml"), "new/map.yaml": config_map("new")}
    files["new-ks.yaml"] = flux_kustomization("new", "./apps/shop/new")
    assert changed(before, {f"apps/shop/{name}": text for name, text in files.items()}) == [
        "warning not-deployed"
    ]


@pytest.mark.parametrize(("name", "is_missing"), [("storage", False), ("network", True)])
def test_an_object_in_the_files_of_a_unit_that_is_out_of_sight(commit, said, name, is_missing):  # noqa: F811
    waiting = flux_kustomization("apps", "./apps", dependsOn=[{"name": name}, {"name": "other"}])
    more = [flux_kustomization(f"a{n}", "./empty", dependsOn=[{"name": "other"}]) for n in range(4)]
    files = {
        "clusters/prod/apps.yaml": documents(waiting, flux_kustomization("other", "./other"), *more),
        "empty/kustomization.yaml": listing(),
        "other/kustomization.yaml": listing(REMOTE, "storage.yaml", patchesStrategicMerge=[config_map("a")]),
        "other/storage.yaml": flux_kustomization("storage", "./empty"),
    }
    commit(CLUSTER | files)
    assert ("warning flux-dependency-missing" in said("check", "--no-remote-bases")) == is_missing


@pytest.mark.parametrize(("namespace", "is_missing"), [("flux-system", False), ("default", True)])
def test_the_bootstrap_source_while_its_unit_has_a_remote_base(commit, said, namespace, is_missing):  # noqa: F811
    unit = flux_kustomization("apps", "./apps").replace(
        '"namespace": "flux-system"', f'"namespace": "{namespace}"'
    )
    entries = listing(REMOTE, "apps.yaml", "flux-system/gotk-sync.yaml")
    commit(CLUSTER | {"clusters/prod/apps.yaml": unit, "clusters/prod/kustomization.yaml": entries})
    assert ("warning flux-reference-missing" in said("check", "--no-remote-bases")) == is_missing


def test_a_namesake_in_an_unbuilt_unit_does_not_excuse_a_removed_object(commit, said):  # noqa: F811
    other = {
        "clusters/prod/other.yaml": flux_kustomization("other", "./other"),
        "other/kustomization.yaml": listing(REMOTE, "login.yaml", namespace="other"),
        "other/login.yaml": manifest("Secret", "login"),
    }
    commit(CLUSTER | other)
    commit({"apps/login.yaml": manifest("Secret", "unused", namespace="default")})
    assert "warning reference-missing" in said("review", "--no-remote-bases", "--base", "HEAD^")
