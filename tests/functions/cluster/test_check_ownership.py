"""What two objects or two units may not both take, and where sharing is meant."""

import pytest

from tests.functions.cluster.objects import codes, new, service, workload

ADDRESS = {"metallb.io/loadBalancerIPs": "192.0.2.7"}
SHARED_ADDRESS = ADDRESS | {"metallb.io/allow-shared-ip": "dns"}


def found(*objects, **config):
    return codes("check-ownership", objects, **config)


def ingress(name, path="/", ingress_class="nginx", **more):
    rule = {"host": "shop.example", "http": {"paths": [{"path": path, "pathType": "Prefix"}]}}
    return new("Ingress", name, ingressClassName=ingress_class, rules=[rule], **more)


def route(name, listener="https", **match):
    parent = {"name": "public", "sectionName": listener}
    return new(
        "HTTPRoute", name, parentRefs=[parent], hostnames=["shop.example"], rules=[{"matches": [match]}]
    )


def balancer(name, annotations):
    return service(name, type="LoadBalancer", annotations=annotations)


def mounts(name, kind="Deployment", **pod):
    return workload(
        name, kind=kind, pod={"volumes": [{"persistentVolumeClaim": {"claimName": "data"}}]} | pod
    )


@pytest.mark.parametrize(
    ("first", "second", "annotations", "code"),
    [
        ("Kustomization", "Kustomization", {}, "flux-owned-twice"),
        ("Application", "Application", {}, "argocd-object-shared"),
        ("HelmRelease", "HelmRelease", {}, "owned-twice"),
        ("Kustomization", "Application", {}, "owned-twice"),
        ("Kustomization", "Kustomization", {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}, None),
        ("HelmRelease", "HelmRelease", {"helm.sh/hook": "pre-install"}, None),
    ],
)
def test_an_object_with_two_owners(first, second, annotations, code):
    units = [{"title": "a", "declaration": 0, "items": [2]}, {"title": "b", "declaration": 1, "items": [3]}]
    objects = new(first, "a"), new(second, "b"), service(), service(annotations=annotations)
    assert found(*objects, units=units) == [code] * bool(code)


def test_in_a_pipe_the_owners_are_read_from_their_marks():
    by_flux = service(labels={"helm.toolkit.fluxcd.io/name": "web"})
    by_argo = service(annotations={"argocd.argoproj.io/tracking-id": "web:/Service:shop/web"})
    assert found(by_flux, by_argo) == found(service(), service()) == ["owned-twice"]


@pytest.mark.parametrize(
    ("objects", "code"),
    [
        ([ingress("a"), ingress("b")], "route-taken-twice"),
        ([ingress("a"), ingress("b", "/api")], None),
        ([ingress("a"), ingress("b", ingress_class="internal")], None),
        ([ingress("a"), ingress("b", annotations={"nginx.ingress.kubernetes.io/canary": "true"})], None),
        ([route("a"), route("b", path={"type": "PathPrefix", "value": "/"})], "route-taken-twice"),
        ([route("a"), route("b", "http")], None),
        ([route("a"), route("b", method="POST")], None),
        ([balancer("a", ADDRESS), balancer("b", SHARED_ADDRESS)], "address-taken-twice"),
        ([balancer("a", SHARED_ADDRESS), balancer("b", SHARED_ADDRESS)], None),
        (
            [balancer("a", ADDRESS), new("HelmRelease", "b", values={"service": {"annotations": ADDRESS}})],
            "address-taken-twice",
        ),
        ([service(name, port={"nodePort": 30080}) for name in "ab"], "address-taken-twice"),
        ([new("Service", "dns", ports=[{"nodePort": 30053}, {"nodePort": 30053, "protocol": "UDP"}])], None),
    ],
)
def test_routes_and_addresses(objects, code):
    assert found(*objects) == [code] * bool(code)


@pytest.mark.parametrize(
    ("mode", "second", "is_mistake"),
    [
        ("ReadWriteOnce", mounts("b"), True),
        ("ReadWriteMany", mounts("b"), False),
        ("ReadWriteOnce", mounts("b", "Job"), False),
        ("ReadWriteOnce", mounts("b", nodeName="one"), False),
        ("ReadWriteOncePod", mounts("b", nodeName="one"), True),
    ],
)
def test_claims(mode, second, is_mistake):
    claim = new("PersistentVolumeClaim", "data", accessModes=[mode])
    assert found(claim, mounts("a"), second) == ["claim-mounted-twice"] * is_mistake


def test_replicas_beside_an_autoscaler():
    target = {"kind": "Deployment", "name": "web"}
    autoscaler = new("HorizontalPodAutoscaler", "a", scaleTargetRef=target, minReplicas=2, maxReplicas=5)
    assert found(autoscaler, workload(replicas=2)) == ["replicas-autoscaled"]
    assert found(autoscaler, workload(), workload("other", replicas=2)) == []
    ignoring = new("Application", "a", ignoreDifferences=[{"jsonPointers": ["/spec/replicas"]}])
    units = [{"title": "a", "declaration": 0, "items": [1, 2]}]
    assert found(ignoring, autoscaler, workload(replicas=2), units=units) == []


@pytest.mark.parametrize(
    ("spec", "is_taken"),
    [
        ({"releaseName": "ceph"}, True),
        ({}, False),
        ({"releaseName": "ceph", "storageNamespace": "other"}, False),
        ({"releaseName": "ceph", "kubeConfig": {"secretRef": {"name": "edge"}}}, False),
    ],
)
def test_two_helm_releases_with_one_release_name(spec, is_taken):
    assert (
        found(new("HelmRelease", "ceph"), new("HelmRelease", "cluster", **spec)) == ["owned-twice"] * is_taken
    )


@pytest.mark.parametrize(
    ("fields", "is_taken"), [({"type": "LoadBalancer"}, True), ({"type": "ClusterIP"}, False), ({}, False)]
)
def test_only_a_load_balancer_among_values_takes_its_address(fields, is_taken):
    values = {"service": {"app": {"annotations": ADDRESS, "ports": {"http": {"port": 80}}} | fields}}
    objects = [balancer("a", ADDRESS), new("HelmRelease", "b", values=values)]
    assert codes("check-ownership", objects) == ["address-taken-twice"] * is_taken
