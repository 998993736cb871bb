"""Mistakes in what no schema describes: a chart's values, a custom kind's spec, annotations and templates."""

import pytest

from tests.functions.cluster.objects import new, results, service, workload
from tests.functions.cluster.test_check_references import SETTINGS, STORE, external, found

LOGIN = new("Secret", "web-login", fields={"stringData": {"user": "a", "password": "b"}})
ISSUER = new("ClusterIssuer", "letsencrypt", "")
MIDDLEWARES = "traefik.ingress.kubernetes.io/router.middlewares"


def chart(name="web", **values):
    return new("HelmRelease", name, values=values)


def ingress(annotations):
    return new("Ingress", "web", annotations=annotations)


def app(port="http", controller="web", service="app", mounts=None, monitored="http", **spec):
    values = {
        "controllers": {"web": {"containers": {"app": {"image": {"repository": "web"}}}}},
        "service": {"app": {"controller": controller, "ports": {"http": {"port": 80}}}},
        "ingress": {"app": {"hosts": [{"paths": [{"service": {"identifier": service, "port": port}}]}]}},
        "route": {"app": {"rules": [{"backendRefs": [{"identifier": "app", "port": 80}]}]}},
        "persistence": {"data": {"advancedMounts": mounts or {"web": {"app": []}}}},
        "serviceMonitor": {"app": {"endpoints": [{"port": monitored}]}},
    }
    return new("HelmRelease", "web", values=values, **spec)


def fetches(*keys, template="{{ .user }}", name="config", **spec):
    data = [{"secretKey": each} for each in keys]
    return external(data=data, target={"template": {"data": {name: template}}}, **spec)


@pytest.mark.parametrize(
    ("objects", "is_mistake"),
    [
        ([ISSUER, ingress({"cert-manager.io/cluster-issuer": "letsencrypt"})], False),
        ([ISSUER, ingress({"cert-manager.io/cluster-issuer": "letsencrypt-prod"})], True),
        ([ISSUER, ingress({"cert-manager.io/issuer": "letsencrypt"})], True),
        (
            [
                ISSUER,
                ingress(
                    {"cert-manager.io/issuer": "letsencrypt", "cert-manager.io/issuer-kind": "ClusterIssuer"}
                ),
            ],
            False,
        ),
        ([ISSUER, chart(ingress={"annotations": {"cert-manager.io/cluster-issuer": "letsencrpyt"}})], True),
        ([new("ResourceClaim", "shared-gpu"), chart(pod={"resourceClaimName": "shared-gpu"})], False),
        ([new("ResourceClaim", "shared-gpu"), chart(pod={"resourceClaimName": "shared-igpu"})], True),
        ([new("IngressClass", "internal", ""), chart(ingress={"app": {"className": "intenral"}})], True),
        (
            [
                new("ProviderConfig", "cloud", "billing"),
                new("Backup", "a", providerConfigRef={"name": "cloud"}),
            ],
            False,
        ),
        (
            [
                new("ProviderConfig", "cloud", "billing"),
                new("Backup", "a", providerConfigRef={"name": "clod"}),
            ],
            True,
        ),
        (
            [
                LOGIN,
                new("Middleware", "a", basicAuth={"secret": "web-logn"})
                | {"apiVersion": "traefik.containo.us/v1alpha1"},
            ],
            True,
        ),
    ],
)
def test_rows(objects, is_mistake):
    assert bool(found(*objects)) == is_mistake


@pytest.mark.parametrize(("name", "is_mistake"), [("ceph-blok", True), ("ceph_block", True), ("nfs", False)])
def test_a_class_that_many_name_exists(name, is_mistake):
    names = ["ceph-block"] * 4 + [name]
    claims = (new("PersistentVolumeClaim", f"a{n}", storageClassName=each) for n, each in enumerate(names))
    assert bool(found(*claims)) == is_mistake


@pytest.mark.parametrize(
    ("name", "is_mistake"),
    [("${APP}-logn", True), ("${APP}-logins", True), ("${APP}-login", False), ("${APPS}-login", False)],
)
def test_a_typo_beside_a_variable(name, is_mistake):
    assert bool(found(new("Secret", "${APP}-login"), chart(existingSecret=name))) == is_mistake


@pytest.mark.parametrize(
    ("owner", "code"),
    [
        (chart(auth={"secretName": "web-login"}), None),
        (chart(auth={"secretName": "web-logn"}), "reference-misspelt"),
        (chart(auth={"secretName": "web-logn", "create": True}), None),
        (chart(auth={"secretName": "web-logn", "enabled": False}), None),
        (chart(auth={"secretName": "elsewhere"}), None),
        (chart(envFromSecret="web-login-secret"), "reference-misspelt"),
        (chart(tls=[{"secretName": "web-logn"}], annotations={"kubernetes.io/tls-acme": "true"}), None),
        (new("Backup", "a", token={"name": "web-logni", "key": "user"}), "reference-misspelt"),
        (new("Backup", "a", token={"name": "web-login", "key": "token"}), None),
        (new("Backup", "a", token={"name": "web-login", "key": "usr"}), "key-missing"),
        (new("Backup", "a", tokenSecret={"name": "web-login", "key": "token"}), "key-missing"),
        (new("Backup", "a", configMapRef={"name": "settings", "key": "level"}), None),
        (new("Backup", "a", sourceRef={"kind": "ConfigMap", "name": "setings"}), "reference-misspelt"),
        (new("Backup", "a", configFrom=[{"kind": "ConfigMap", "name": "setings"}]), "reference-misspelt"),
        (new("Backup", "a", "billing", secretName="web-logn", secretNamespace="shop"), "reference-misspelt"),
        (new("Backup", "a", secretName="web-logn", secretNamespace="billing"), None),
        (chart(resources={"limits": {"memory": "512MB"}}), "setting-misspelt"),
        (new("Backup", "a", job={"resources": {"requests": {"cpu": "500mi"}}}), "setting-misspelt"),
        (chart(resources={"limits": {"memory": "512Mi", "cpu": 0.5}, "requests": {"cpu": "${CPU}"}}), None),
        (chart(java={"limits": {"memory": "512MB"}}), None),
        (chart(existingSecret="web-login", existingSecretPasswordKey="password", accessKey="abc"), None),
        (chart(existingSecret="web-login", existingSecretPasswordKey="pass"), "key-missing"),
        (chart(existingSecret="web-login", secretKeys={"adminPasswordKey": "admin"}), "key-missing"),
        (chart(existingSecret={"secretName": "web-login", "usernameKey": "name"}), "key-missing"),
    ],
)
def test_a_key_that_speaks_of_an_object(owner, code):
    assert found(LOGIN, SETTINGS, owner) == ([code] if code else [])


@pytest.mark.parametrize(
    ("key", "is_mistake"), [("secretName", True), ("envFromSecret", True), ("clientSecret", False)]
)
def test_a_password_is_not_taken_for_a_name(key, is_mistake):
    units = [{"title": "web", "kind": "Kustomization", "items": [2, 3]}]
    assert bool(found(LOGIN, chart(**{key: "web-hunter2"}), units=units)) == is_mistake


@pytest.mark.parametrize(
    ("mounts", "codes"),
    [
        ({"globalMounts": [{"subPath": "level"}]}, []),
        ({"globalMounts": [{"subPath": "level.yaml"}]}, ["key-missing"]),
        ({"advancedMounts": {"web": {"app": [{"subPath": "other"}]}}}, ["key-missing"]),
    ],
)
def test_a_file_of_a_volume_in_values(mounts, codes):
    assert (
        found(SETTINGS, chart(persistence={"a": {"type": "configMap", "name": "settings", **mounts}}))
        == codes
    )


@pytest.mark.parametrize(
    ("names", "help"),
    [
        ("shop-basic-auth@kubernetescrd, other@file", None),
        ("shop_basic-auth@kubernetescrd", None),
        ("${SPACE}-basic-auth@kubernetescrd", None),
        ("basic-auth@kubernetescrd", 'did you mean "shop-basic-auth"?'),
        ("a@file,shop-basic-atuh@kubernetescrd", 'did you mean "basic-auth"?'),
        ("billing-basic-auth@kubernetescrd", 'there is one in the namespace "shop"'),
    ],
)
@pytest.mark.parametrize("owner", [ingress, lambda annotations: chart(ingress={"annotations": annotations})])
def test_middlewares_in_an_annotation(owner, names, help):
    namespaces = [new("Namespace", name, "") for name in ("shop", "billing")]
    objects = [*namespaces, new("Middleware", "basic-auth"), owner({MIDDLEWARES: names})]
    assert [each.help for each in results("check-references", objects, complete=True)] == (
        [help] if help else []
    )


@pytest.mark.parametrize(
    ("release", "is_mistake"),
    [
        (app(), False),
        (app(port=80), False),
        (app(port="web"), True),
        (app(port=8080), True),
        (app(controller="main"), True),
        (app(service="web"), True),
        (app(monitored="metrics"), True),
        (app(mounts={"main": {"app": []}}), True),
        (app(mounts={"web": {"main": []}}), True),
        (app(mounts={"web": {"app": [], "removed": []}}), False),
        (app(controller="${APP}"), False),
        (app(controller="main", chart={"spec": {"version": "2.6.0"}}), False),
        (app(controller="main", valuesFrom=[{"kind": "ConfigMap", "name": "settings"}]), False),
    ],
)
def test_identifiers_of_app_template(release, is_mistake):
    assert found(SETTINGS, release) == ["identifier-unknown"] * is_mistake


@pytest.mark.parametrize(
    ("secret", "code"),
    [
        (fetches("user", "password"), None),
        (fetches("user", "user"), "secret-key-repeated"),
        (fetches("a", "user", "a", dataFrom=[{}]), "secret-key-repeated"),
        (fetches("name"), "key-missing"),
        (fetches("user", template='{{ printf "%s.%s" .user .host }}'), "key-missing"),
        (fetches("name", dataFrom=[{}]), None),
        (fetches("user", template='{{ (.user | fromJson).name }} {{ "{{ .Labels }}" }}'), None),
        (fetches("user", template="{{ range .user | fromJson }}{{ .name }}{{ end }}"), None),
        (fetches("user", template='{"a": "{{ .user }}", "b": {{ .user | toJson }}}'), None),
        (fetches("user", template='{"a": "{{ .user }}",}'), "json-invalid"),
        (fetches("user", template='{"a": {{ .user }} "b": 1}'), "json-invalid"),
        (fetches("user", template='{"a": "{{ .user }}",}', name="a.yaml"), None),
        (fetches("user", template='{"a": 1{{ if .user }}, "b": 2{{ end }}}'), None),
    ],
)
def test_external_secrets(secret, code):
    assert found(STORE, secret) == ([code] if code else [])


@pytest.mark.parametrize(
    ("owner", "is_mistake"),
    [
        (workload(pod={"nodeSelector": {"kubernetes.io/hostname": "a", "kubernetes.io/role": "a"}}), False),
        (workload(pod={"nodeSelector": {"kubernetes.ui/hostname": "a"}}), True),
        (ingress({"cert-manager.io/cluster-isuer": "a"}), True),
        (chart(ingress={"annotations": {"traefik.ingress.kubernetes.io/router.middleware": "a"}}), True),
        (chart(envFrom=[{"secretKeyRef": {"name": "web-login"}}]), True),
        (chart(env={"A": {"valueFrom": {"secretRef": {"name": "web-login"}}}}), True),
        (chart(extraVolumes=[{"secret": {"name": "web-login"}}]), True),
        (chart(extraVolumes=[{"projected": {"sources": [{"secret": {"name": "web-login"}}]}}]), False),
        (chart(url="https://${DOMAIN}}/a"), True),
        (chart(url="https://$DOMAIN}"), True),
        (chart(url="https://${DOMAIN}/{id}", other="https://{{ .host }}"), False),
        (chart(host="web.shop.svc.cluster.loca:80"), True),
        (chart(host="web.shop.svc.cluser.local"), True),
        (chart(host="web.shop.svc.cluster.home", other="web.shop.svc.cluster.local."), False),
    ],
)
def test_spelling(owner, is_mistake):
    assert found(LOGIN, owner) == ["setting-misspelt"] * is_mistake


@pytest.mark.parametrize(
    ("values", "is_mistake"),
    [
        ({"host": "web.{OUR_DOMAIN}"}, True),
        ({"host": "web.$OUR_DOMAIN"}, True),
        ({"host": "web.${OUR_DOMAIN}", "other": "$ITS_OWN"}, False),
        ({"args": ["echo $OUR_DOMAIN"]}, False),
    ],
)
def test_a_variable_that_is_written_by_half(values, is_mistake):
    units = [{"title": "web", "kind": "Kustomization", "items": [2], "variables": ["OUR_DOMAIN"]}]
    assert found(chart(**values), units=units) == ["setting-misspelt"] * is_mistake


@pytest.mark.parametrize(
    ("kind", "more", "is_mistake"),
    [
        ("ConfigMap", {}, True),
        ("ConfigMap", {"configMaps": {"data": {}}}, False),
        ("Secret", {"configMaps": {"data": {}}}, True),
        ("Secret", {"rawResources": {"data": {}}}, False),
        (
            "PersistentVolumeClaim",
            {"persistence": {"a": {"type": "nfs"}, "b": {"existingClaim": "${B}"}}},
            True,
        ),
        ("PersistentVolumeClaim", {"persistence": {"data": {"size": "1Gi"}}}, False),
        ("Secret", {"controllers": {}}, False),
    ],
)
def test_app_template_makes_only_what_its_values_have(kind, more, is_mistake):
    release = chart(**{"controllers": app()["spec"]["values"]["controllers"], "label": "web-data"} | more)
    volume = {
        "ConfigMap": {"configMap": {"name": "web-data"}},
        "Secret": {"secret": {"secretName": "web-data"}},
        "PersistentVolumeClaim": {"persistentVolumeClaim": {"claimName": "web-data"}},
    }[kind]
    user = workload("backup", pod={"volumes": [volume]})
    assert bool(found(release, user, expected=[f"{kind}/shop/web-data"])) == is_mistake


@pytest.mark.parametrize(
    ("name", "is_mistake"),
    [("cluster-apps-default", True), ("cluster-base", True), ("cluster-apps-remote-crds", False)],
)
def test_a_prefix_of_most_kustomizations_excuses_nothing(name, is_mistake):
    names = ["remote", *"abcdefgh"]
    units = [new("Kustomization", f"cluster-apps-{each}", dependsOn=[{"name": "web"}]) for each in names]
    user = new("Kustomization", "web", dependsOn=[{"name": name}])
    assert ("flux-dependency-missing" in found(user, *units)) == is_mistake


def issuer(name, key="user"):
    solver = {"dns01": {"cloudflare": {"apiTokenSecretRef": {"name": name, "key": key}}}}
    return new("ClusterIssuer", "acme", "", acme={"solvers": [solver]})


def volume(name, field="nodeStageSecretRef"):
    return new("PersistentVolume", "data", "", csi={field: {"name": name, "namespace": "shop"}})


def claim(name):
    return new("PersistentVolumeClaim", "data", dataSourceRef={"kind": "Backup", "name": name})


def secured(name):
    return new("Ingress", "web", tls=[{"secretName": name}])


def templated(name, key="user", **spec):
    return new("HelmRelease", "web", values={"secretKeyRef": {"name": name, "key": key}}, **spec)


TOKEN = new("Secret", "dns-token", "cert-manager", fields={"stringData": {"user": "a"}})
CERTIFICATE = new("Certificate", "web", secretName="${DOMAIN}-tls-secret")


@pytest.mark.parametrize(
    ("objects", "code"),
    [
        ([TOKEN, issuer("dns-token")], None),
        ([TOKEN, issuer("dns-tokn")], "reference-misspelt"),
        ([TOKEN, issuer("dns-token", "token")], "key-missing"),
        ([LOGIN, issuer("web-login")], None),
        ([LOGIN, volume("web-login")], None),
        ([LOGIN, volume("web-logn")], "reference-misspelt"),
        ([TOKEN, volume("dns-token", "controllerExpandSecretRef")], "reference-missing"),
        ([new("Backup", "nightly"), claim("nightly")], None),
        ([new("Backup", "nightly"), claim("nigthly")], "reference-misspelt"),
        ([new("Backup", "nightly"), claim("nightl")], "reference-misspelt"),
        ([new("Backup", "nightly"), claim("removed")], None),
        ([CERTIFICATE, secured("${DOMAIN}-tls-secret")], None),
        ([CERTIFICATE, secured("${DOMAIN}-tls")], "reference-misspelt"),
        ([CERTIFICATE, secured("${DOMAIN}-tls-secert")], "reference-misspelt"),
        ([CERTIFICATE, secured("default")], None),
        ([LOGIN, templated("{{ .Release.Name }}-login")], None),
        ([LOGIN, templated("{{ .Release.Name }}-login", "name")], "key-missing"),
        ([LOGIN, templated("{{.Release.Name}}-logn")], "reference-misspelt"),
        ([LOGIN, templated("{{ .Release.Name }}-login", "name", releaseName="other")], None),
    ],
)
def test_issuers_volumes_certificates_and_templated_names(objects, code):
    home = new("Namespace", "cert-manager", "")
    assert found(home, *objects) == ([code] if code else [])


def scales(name):
    return new("HorizontalPodAutoscaler", "web", scaleTargetRef={"kind": "Deployment", "name": name})


def sends_to(name, namespace="shop"):
    return new("Ingress", "web", namespace, defaultBackend={"service": {"name": name}})


@pytest.mark.parametrize(
    ("objects", "help"),
    [
        ([workload("web-deployment"), scales("web")], 'did you mean "web-deployment"?'),
        ([new("Service", "web-svc"), sends_to("web-service")], 'did you mean "web-svc"?'),
        ([new("Service", "web"), sends_to("web", "private")], 'there is one in the namespace "shop"'),
        ([workload("web"), scales("web")], None),
        ([new("Service", "web-metrics"), sends_to("web")], None),
        (
            [new("Service", "web-svc"), sends_to("web-svc"), sends_to("web") | {"metadata": {"name": "b"}}],
            None,
        ),
    ],
)
def test_an_object_beside_the_user_that_nothing_names(objects, help):
    units = [{"title": "web", "kind": "Application", "items": [*range(len(objects))]}]
    said = [(each.help, each.is_suspicion) for each in results("check-references", objects, units=units)]
    assert said == ([(help, True)] if help else [])


@pytest.mark.parametrize(
    ("values", "is_mistake"),
    [
        ({"claim": {"name": "shared-gpus"}}, True),
        ({"resources": {"claims": [{"name": "shared-gpus"}]}}, False),
    ],
)
def test_the_claims_of_a_container_are_no_volumes(values, is_mistake):
    assert bool(found(new("PersistentVolumeClaim", "shared-gpu"), chart(**values))) == is_mistake


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ({"api": {"name": "web-login", "key": "hunter2"}}, []),
        ({"api": {"name": "web-login", "key": "pasword"}}, ["key-missing"]),
        ({"auth": {"existingSecret": "web-login", "userKey": "hunter2"}}, ["key-missing"]),
        ({"auth": {"tokenSecret": {"name": "web-login", "key": "hunter2"}}}, ["key-missing"]),
        ({"auth": {"existingSecret": "web-login", "replicationPasswordKey": "replication"}}, []),
    ],
)
def test_what_may_be_a_credential_is_not_shown_as_a_key(values, codes):
    said = [each for each in results("check-references", [LOGIN, chart(**values)]) if each.severity != "info"]
    assert [each.code for each in said] == codes
    assert not any("hunter2" in each.message + each.help or not each.is_suspicion for each in said)


@pytest.mark.parametrize(
    ("name", "written", "is_mistake"),
    [("auth-v1.2", "auth-v1-2", False), ("a--b", "a-b", False), ("auth-v1.2", "auth-v1-3x", True)],
)
def test_traefik_writes_a_middlewares_name_with_dashes(name, written, is_mistake):
    assert (
        bool(found(new("Middleware", name), ingress({MIDDLEWARES: f"shop-{written}@kubernetescrd"})))
        == is_mistake
    )


@pytest.mark.parametrize(("name", "is_mistake"), [("web-login", False), ("web-logins", True)])
def test_a_sealed_secret_has_its_own_name_whatever_its_template_says(name, is_mistake):
    template = {"metadata": {"name": "web-logins"}}
    sealed = new(
        "SealedSecret", "web-login", fields={"apiVersion": "bitnami.com/v1alpha1"}, template=template
    )
    assert bool(found(sealed, workload(container={"envFrom": [{"secretRef": {"name": name}}]}))) == is_mistake


def test_the_routes_that_miss_one_listener_have_one_cause():
    def route(name, listener):
        return new("HTTPRoute", name, parentRefs=[{"name": "edge", "sectionName": listener}])

    objects = [new("Gateway", "edge", listeners=[{"name": "web"}]), *map(route, "abc", ["tls", "tls", "tcp"])]
    first, second, third = (
        each.cause for each in results("check-references", objects) if each.code == "port-missing"
    )
    assert first == second != third


@pytest.mark.parametrize(
    ("key", "text", "line"),
    [
        ("a.yaml", "hosts:\n  - *.example.com\n", 2),
        ("a.yml", "a: 1\n  b: 2\n", 2),
        ("a.yaml", "key: {{ .key }}\nlist: [1\n", 3),
        ("a.yaml", '- {{ index . "a" }}\n- b: {{TOKEN}}\n   c: 1\n', 3),
        ("a.yaml", "a:\n{{ .more }}\nb: 1\n", None),
        ("a.conf", "a: 1\n  b: 2\n", None),
        ("a.yaml", "a: !secret b\n---\nc: ${C}\nc: [${D}]\n", None),
        ("a.yaml", "{% if a %}\nb: 1\n{% endif %}\n", None),
        ("a.yaml", "a:\n${MORE}\nb: 1\n", None),
    ],
)
def test_a_file_of_yaml_in_a_config_map(key, text, line):
    said = results("check-references", [new("ConfigMap", "files", fields={"data": {key: text}})])
    messages = [each.message for each in said if each.code == "embedded-yaml-invalid"]
    assert [each.rpartition(": ")[2] for each in messages] == [f"see line {line} of the text"] * bool(line)


@pytest.mark.parametrize(
    ("namespace", "units", "is_mistake"), [("old", 10, True), ("old", 2, False), ("billing", 10, False)]
)
def test_an_address_in_a_namespace_that_nothing_has(namespace, units, is_mistake):
    client = new("ConfigMap", "client", fields={"data": {"url": f"http://db.{namespace}.svc"}})
    entries = [{"title": f"app{n}", "kind": "Application", "items": []} for n in range(units)]
    assert bool(found(service("db"), client, units=entries, complete=False)) == is_mistake


def test_an_external_name_is_called_even_by_a_service_of_the_same_name():
    alias = new("Service", "db", "billing", type="ExternalName", externalName="db.shpo.svc.cluster.local")
    assert found(service("db"), alias) == ["service-address-unknown"]
