"""Each mistake that check-references finds, beside the healthy cases that look like it."""

from contextlib import nullcontext

import pytest

from krm.gitops.core.go_templates import GoTemplates, sprig_functions
from krm.model.cluster.references import references_of
from krm.sdk import InputError, Resource
from tests.functions.cluster.objects import codes, new, results, service, workload

NAMESPACES = [new("Namespace", name, "") for name in ("shop", "billing")]
CHART = new("HelmRelease", "cache")
STORE = new("ClusterSecretStore", "vault", "")
SETTINGS = new("ConfigMap", "settings", fields={"data": {"level": "debug"}})
GATEWAY = new("Gateway", "public", listeners=[{"name": "https"}])


def found(*objects, **config):
    return codes("check-references", [*NAMESPACES, *objects], **{"complete": True} | config)


def reads(kind, name, key="level", **more):
    return workload(
        container={"env": [{"name": "A", "valueFrom": {kind: {"name": name, "key": key, **more}}}]}
    )


def calls(address):
    return workload("caller", {"env": [{"name": "URL", "value": address}]})


def external(name="db", kind="ClusterSecretStore", store="vault", **spec):
    return new("ExternalSecret", name, secretStoreRef={"kind": kind, "name": store}, **spec)


def route(backend=None, **parent):
    rules = [{"backendRefs": [backend]}] if backend else []
    return new("HTTPRoute", "web", parentRefs=[{"name": "public"} | parent], rules=rules)


def test_a_reference_has_its_field_and_its_target():
    references = references_of(Resource(route({"name": "web", "namespace": "billing"})))
    assert [(each.field, str(each.target)) for each in references] == [
        (("spec", "parentRefs", 0, "name"), "Gateway/shop/public"),
        (("spec", "rules", 0, "backendRefs", 0, "name"), "Service/billing/web"),
    ]


@pytest.mark.parametrize(
    ("objects", "code"),
    [
        ([SETTINGS, reads("configMapKeyRef", "settings")], None),
        ([SETTINGS, reads("configMapKeyRef", "settings", "levels")], "key-missing"),
        ([SETTINGS, reads("configMapKeyRef", "settings", "levels", optional=True)], None),
        ([STORE, external(data=[{"secretKey": "user"}]), reads("secretKeyRef", "db", "name")], "key-missing"),
        ([STORE, external(data=[{"secretKey": "user"}], dataFrom=[{}]), reads("secretKeyRef", "db")], None),
        (
            [
                STORE,
                external(dataFrom=[{}], target={"template": {"data": {"a": ""}}}),
                reads("secretKeyRef", "db"),
            ],
            "key-missing",
        ),
        ([new("Secret", "db"), reads("secretKeyRef", "db")], None),
        ([GATEWAY, service(), route({"name": "web", "port": 80}, sectionName="https")], None),
        ([GATEWAY, service(), route({"name": "web", "port": 8080})], "port-missing"),
        ([GATEWAY, route(sectionName="http")], "port-missing"),
        ([workload(container={"livenessProbe": {"httpGet": {"port": "http"}}})], "port-missing"),
        (
            [workload(), service(port={"port": 80, "targetPort": "http"}, selector={"app": "web"})],
            "port-missing",
        ),
        ([workload(), service(selector={"app": "web"})], None),
    ],
)
def test_parts(objects, code):
    assert found(*objects) == found(*objects, complete=False) == [code] * bool(code)


@pytest.mark.parametrize(
    ("objects", "code"),
    [
        ([reads("configMapKeyRef", "settings")], "reference-missing"),
        ([CHART, reads("configMapKeyRef", "settings")], None),
        ([new("HelmRelease", "cache", "billing"), reads("configMapKeyRef", "settings")], "reference-missing"),
        ([CHART, SETTINGS, reads("configMapKeyRef", "setings")], "reference-misspelt"),
        ([reads("secretKeyRef", "by-hand")], None),
        ([STORE, external(store="keystore")], "reference-missing"),
        ([STORE, external(kind="SecretStore")], "reference-missing"),
        ([CHART, external()], None),
        (
            [new("ClusterIssuer", "acme", ""), new("Certificate", "a", issuerRef={"name": "acme"})],
            "reference-missing",
        ),
        (
            [new("Provider", "slack"), new("Alert", "a", providerRef={"name": "slak"})],
            "flux-reference-missing",
        ),
        (
            [
                workload(),
                new("HorizontalPodAutoscaler", "a", scaleTargetRef={"kind": "StatefulSet", "name": "web"}),
            ],
            "reference-missing",
        ),
        (
            [GATEWAY, new("HelmRelease", "a", "billing", values={"route": route()["spec"]})],
            "reference-missing",
        ),
        (
            [
                GATEWAY,
                new("HelmRelease", "a", "billing", values={"route": route()["spec"] | {"enabled": False}}),
            ],
            None,
        ),
    ],
)
def test_objects(objects, code):
    assert found(*objects) == [code] * bool(code)


def test_the_values_of_a_chart():
    values = {"persistence": {"files": {"type": "configMap", "name": "web-files"}}}
    assert found(new("HelmRelease", "web", values=values)) == ["reference-missing"]
    assert found(new("HelmRelease", "web", values=values | {"configMaps": {"files": {}}})) == []
    source = {"helm": {"valuesObject": {"existingConfigMap": "setings"}}}
    for cluster, codes_found in (("in-cluster", ["reference-misspelt"]), ("edge", [])):
        destination = {"name": cluster, "namespace": "shop"}
        assert (
            found(SETTINGS, new("Application", "a", "argocd", source=source, destination=destination))
            == codes_found
        )


def test_a_part_of_a_cluster_has_only_near_misses():
    assert results("check-references", [reads("configMapKeyRef", "settings")]) == []
    assert found(SETTINGS, reads("configMapKeyRef", "setings"), complete=False) == ["reference-misspelt"]


def test_the_one_claim_that_git_lacks_among_many():
    def mounts(name):
        return workload(pod={"volumes": [{"persistentVolumeClaim": {"claimName": name}}]})

    pairs = [each for n in range(8) for each in (new("PersistentVolumeClaim", f"c{n}"), mounts(f"c{n}"))]
    assert found(CHART, mounts("ledger-data")) == []
    assert found(CHART, *pairs, mounts("ledger-data")) == ["reference-missing"]
    assert found(CHART, *pairs, mounts("ledger-data"), new("Cluster", "ledger")) == []
    assert found(CHART, *pairs, mounts("ledger-data"), existing=["PersistentVolumeClaim/shop/*-data"]) == []


def test_the_secret_beside_a_workload_that_nothing_uses():
    objects = new("Application", "a"), STORE, external("web-login"), reads("secretKeyRef", "credentials")
    units = [{"title": "a", "declaration": 2, "items": [3, 4, 5]}]
    assert found(*objects, units=units, complete=False) == ["reference-misspelt"]
    assert found(*objects, new("Backup", "a", loginSecret="web-login"), units=units) == []


def test_the_help_names_no_object_that_only_shares_a_word():
    objects = [*NAMESPACES, new("ConfigMap", "music-config"), reads("configMapKeyRef", "books-config")]
    (result,) = results("check-references", objects, complete=True)
    assert "music" not in result.help


def test_a_common_word_does_not_relate_two_secrets():
    objects = new("Application", "a"), STORE, external("scanner-token"), reads("secretKeyRef", "chat-token")
    assert found(*objects, units=[{"title": "a", "declaration": 2, "items": [3, 4, 5]}]) == []


@pytest.mark.parametrize(("in_git", "is_mistake"), [("age-key-backup", False), ("age-kye", True)])
def test_a_decryption_key_is_made_by_hand_unless_it_is_misspelt(in_git, is_mistake):
    unit = new("Kustomization", "apps", decryption={"secretRef": {"name": "age-key"}})
    units = [{"title": "apps", "declaration": 2}]
    assert found(unit, STORE, external(in_git), units=units) == ["flux-reference-missing"] * is_mistake


def test_an_unrelated_unit_out_of_sight_does_not_mute_a_near_miss():
    crds, apps = (
        new("Kustomization", "crds"),
        new("Kustomization", "apps", dependsOn=[{"name": "ledger-operator"}]),
    )
    units = [{"title": "crds", "declaration": 2, "outOfSight": True}, {"title": "apps", "declaration": 3}]
    assert found(crds, apps, units=units) == []
    units.append({"title": "ledger", "declaration": 4})
    assert found(crds, apps, new("Kustomization", "ledger"), units=units) == ["flux-dependency-missing"]


@pytest.mark.parametrize(
    ("image", "is_invalid"),
    [
        (f"host:5000/web:1@sha256:{'a' * 64}", False),
        ("web@sha256:${DIGEST}", False),
        ("web@sha256:1.2.3", True),
        (f"web:sha256:{'a' * 64}", True),
    ],
)
def test_image_digests(image, is_invalid):
    objects = workload(container={"image": image}), new("HelmRelease", "a", values={"image": image})
    assert found(*objects) == ["image-digest-invalid"] * 2 * is_invalid


@pytest.mark.parametrize(
    "image", ["ghcr.io/MyTeam/web:1", "web:1.1 (the same as above)", "web:1.0+build", "web:1:2", "a-/web"]
)
def test_an_image_that_no_runtime_parses(image):
    assert found(workload(container={"image": image})) == ["image-reference-invalid"]


@pytest.mark.parametrize(
    "image",
    [
        *("web", "Registry.Example:5000/a__b/c--d.e:V1_rc", "[::1]:5000/web", "ko://example.com/cmd/web"),
        *("web:${TAG}", "$(IMAGE)", "gcr.io/PROJECT_ID/web", "<your image>", "__image__", "web:", " "),
    ],
)
def test_a_valid_image_or_a_placeholder(image):
    assert found(workload(container={"image": image})) == []


def test_a_team_adds_rows():
    objects = new("Vault", "main"), new("Backup", "a", vaultRef={"name": "mian"})
    row = {"group": "acme.example", "kind": "Backup", "path": "spec.vaultRef.name", "target": "Vault"}
    assert found(*objects) == []
    assert found(*objects, references=[row]) == ["reference-misspelt"]


@pytest.mark.parametrize(
    ("objects", "is_mistake"),
    [
        ([service(selector={"app": "gone"})], True),
        ([CHART, service(selector={"app": "gone"})], False),
        ([CHART, workload(), service(selector={"app": "frontend"})], True),
        ([CHART, workload(), service(selector={"app": "cache"})], False),
        ([service(selector={"statefulset.kubernetes.io/pod-name": "web-0"})], False),
        ([workload(), new("PodDisruptionBudget", "a", selector={"matchLabels": {"app": "wbe"}})], True),
        ([service(), new("ServiceMonitor", "web", selector={"matchLabels": {"app": "web"}})], True),
        ([new("ServiceMonitor", "api", selector={"matchLabels": {"component": "apiserver"}})], False),
        (
            [service(labels={"a": "b"}), new("ServiceMonitor", "web", selector={"matchLabels": {"a": "b"}})],
            False,
        ),
    ],
)
def test_selectors(objects, is_mistake):
    assert found(*objects) == ["selector-unmatched"] * is_mistake


@pytest.mark.parametrize(
    ("address", "code"),
    [
        ("http://ledger.billing.svc.cluster.local:80/pay", None),
        ("ledger-0.ledger.billing.svc", None),
        ("kubernetes.default.svc", None),
        ("cache-master.shop.svc", None),
        ("${TENANT}-db.billing.svc", None),
        ("# see old.billing.svc", None),
        ("ledger.billing.svc:8080", "port-missing"),
        ("http://ledger.shop:80", "service-address-unknown"),
        ("http://ledger.example:80", None),
        ("ledger.shop.svc", "service-address-unknown"),
        ("ledger.biling.svc", "service-address-unknown"),
        ("cache.billing.svc", "service-address-unknown"),
    ],
)
def test_addresses(address, code):
    assert found(CHART, service("ledger", "billing"), calls(address)) == [code] * bool(code)


@pytest.mark.parametrize(
    ("text", "is_mistake"), [("a,caller.shop.svc", False), ("http://caller.shop.svc", True)]
)
def test_a_program_may_list_its_own_old_address(text, is_mistake):
    assert found(calls(text)) == ["service-address-unknown"] * is_mistake


@pytest.mark.parametrize(("block", "is_mistake"), [("issuers", False), ("annotations", True)])
def test_a_chart_may_make_an_issuer(block, is_mistake):
    chart = new("HelmRelease", "webhook", "billing", values={block: [{"name": "acme"}]})
    certificate = new("Certificate", "web", issuerRef={"kind": "ClusterIssuer", "name": "acme"})
    assert found(chart, new("ClusterIssuer", "own", ""), certificate) == ["reference-missing"] * is_mistake


@pytest.mark.parametrize(("name", "is_mistake"), [("gone", False), ("cachee", True)])
def test_an_alert_goes_without_a_source(name, is_mistake):
    alert = new("Alert", "all", eventSources=[{"kind": "HelmRelease", "name": name}])
    assert found(CHART, alert) == ["flux-reference-missing"] * is_mistake


def test_the_namespace_of_argocd_is_there():
    applications = [new("Application", name, "argo-cd") for name in "abcd"]
    assert found(new("Namespace", "argocd", ""), *applications) == []


def test_a_pointer_into_a_vault_is_no_json():
    assert found(new("Secret", "a", fields={"stringData": {"key.json": "op://vault/item/key"}})) == []


def test_a_secret_is_not_searched_for_addresses():
    assert found(new("Secret", "a", fields={"stringData": {"url": "gone.shop.svc"}})) == []


@pytest.mark.parametrize(("entry", "is_stuck"), [({}, True), ({"namespace": "shop"}, False)])
def test_health_checks(entry, is_stuck):
    check = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"} | entry
    assert (
        found(workload(), new("Kustomization", "a", healthChecks=[check]))
        == ["health-check-stuck"] * is_stuck
    )


@pytest.mark.parametrize(
    ("marker", "automated", "is_idle"),
    [
        ("shop:website:tag", "shop", False),
        ("shop:website", "billing", True),
        ("shop:webiste", "shop", True),
        ("website", "shop", True),
        ("shop:website:version", "shop", True),
    ],
)
def test_image_markers(marker, automated, is_idle):
    marked = (
        f'kind: Note\napiVersion: v1\nmetadata: {{name: a}}\nimage: web:1 # {{"$imagepolicy": "{marker}"}}'
    )
    objects = marked, new("ImagePolicy", "website"), new("ImageUpdateAutomation", "a", automated)
    assert found(*objects) == ["image-marker-idle"] * is_idle
    assert found(marked) == []


@pytest.mark.parametrize(
    ("key", "text", "is_broken"),
    [
        ("a.json", '{"a": [1,]}', True),
        ("a.json", '{"a": 1', True),
        ("a.json", '{"a": [1]}', False),
        ("a.txt", "{", False),
        ("a.json", '{"port": ${PORT}}', False),
        ("a.json", '{"port": {{ .Port }}}', False),
        ("a.json", '{\n// a comment\n"a": 1}', False),
        ("a.json", '{"a": 1}\n{"a": 2}', False),
    ],
)
def test_embedded_json(key, text, is_broken):
    assert found(new("ConfigMap", "a", fields={"data": {key: text}})) == ["json-invalid"] * is_broken


@pytest.mark.parametrize(
    ("text", "is_broken"),
    [
        ("{{ .user }}:{{ .password | urlquery }}", False),
        ('{{- range $k, $v := . -}}{{ if eq $k "}}" }}{{ add $v -1 }}{{ else }}-{{ end }}{{ end }}', False),
        ('{"a": {"b": {{ index . "API-KEY" | toJson }}}}', False),
        ("{{/* if {{ A }} */}}{{ `{{ .left-alone }` }}{{- .A -}}", False),
        ("{{ $a := .user }", True),
        ("{{ end }}{{ if .a }}", True),
        ('{{ index . "a }}', True),
        ("{{ .a - }}", True),
        ("{{ .api-key }}", True),
        ("{{ API_KEY }}", True),
        ("{{ if .a }}a", True),
        ("{{ .a }}{{ end }}", True),
    ],
)
def test_embedded_templates(text, is_broken):
    secret = external(target={"template": {"data": {"a": text}}})
    assert found(STORE, secret) == ["embedded-template-invalid"] * is_broken
    with pytest.raises(InputError) if is_broken else nullcontext():
        GoTemplates(sprig_functions()).require_valid(text, None)


def grant(namespace="shop", group="gateway.networking.k8s.io", **to):
    sides = {
        "from": [{"group": group, "kind": "HTTPRoute", "namespace": namespace}],
        "to": [{"kind": "Service"} | to],
    }
    return new("ReferenceGrant", "routes", "billing", **sides)


@pytest.mark.parametrize(
    ("grants", "is_permitted"),
    [
        ([grant()], True),
        ([grant(name="web")], True),
        ([grant("${TEAM}")], True),
        ([new("HelmRelease", "web", "billing", values={"referenceGrant": {"enabled": True}})], True),
        ([], False),
        ([grant("other")], False),
        ([grant(group="gateway.networking.k8s.io/v1")], False),
        ([grant(name="api")], False),
    ],
)
def test_a_backend_in_another_namespace_needs_a_grant(grants, is_permitted):
    objects = GATEWAY, service(namespace="billing"), route({"name": "web", "namespace": "billing"}), *grants
    assert found(*objects) == ["grant-missing"] * (not is_permitted)
    assert found(*objects, complete=False) == []


def mounts(path, **volume):
    volumes = [{"name": "v", "configMap": {"name": "settings", **volume}}]
    mount = {"name": "v", "mountPath": "/a", "subPath": path}
    return workload(container={"volumeMounts": [mount]}, pod={"volumes": volumes})


def endpoints(**port):
    return new("Endpoints", "web", fields={"subsets": [{"ports": [{"port": 80, **port}]}]})


def ingress_to(port, ingress_class):
    backend = {"service": {"name": "web", "port": {"number": port}}}
    return new("Ingress", "web", ingressClassName=ingress_class, defaultBackend=backend)


LOGIN = new("Secret", "login")


@pytest.mark.parametrize(
    ("objects", "code"),
    [
        ([SETTINGS, mounts("level")], None),
        ([SETTINGS, mounts("..data/level/")], None),
        ([LOGIN, new("Vault", "a", manifest=reads("secretKeyRef", "logni") | {"metadata": {}})], None),
        ([new("Secret", "db-secret"), new("HelmRelease", "db"), reads("secretKeyRef", "db")], None),
        ([SETTINGS, mounts("levels")], "key-missing"),
        ([SETTINGS, mounts("etc", items=[{"key": "level", "path": "etc/level"}])], None),
        ([SETTINGS, mounts("level", items=[{"key": "level", "path": "other"}])], "key-missing"),
        ([service(), endpoints(name="http")], None),
        ([service(), endpoints()], "port-missing"),
        ([service(), ingress_to(8080, "nginx")], None),
        ([service(), ingress_to(8080, "traefik")], "port-missing"),
        ([LOGIN, new("Middleware", "a", basicAuth={"secret": "login"})], None),
        ([LOGIN, new("Middleware", "a", basicAuth={"secret": "logni"})], "reference-misspelt"),
        (
            [LOGIN, new("Vault", "a", pod={"envFrom": [{"secretRef": {"name": "logni"}}]})],
            "reference-misspelt",
        ),
        ([LOGIN, new("HelmRelease", "login"), reads("secretKeyRef", "login-secret")], "reference-misspelt"),
    ],
)
def test_everyday_mistakes(objects, code):
    assert found(*objects) == [code] * bool(code)


def test_a_variable_in_a_name_needs_post_build():
    owner = {"kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "shop"}
    named = new("ConfigMap", "${APP}-cache", labels=owner)
    assert found(new("Kustomization", "apps"), named) == ["flux-substitution-off"]
    assert found(named) == []


@pytest.mark.parametrize(("namespace", "codes"), [("argo-cd", []), ("argocdd", ["namespace-missing"])])
def test_argo_cd_may_be_installed_under_the_name_of_its_chart(namespace, codes):
    assert found(new("Application", "a", namespace), complete=False) == codes


def test_an_application_that_creates_another_namespace():
    policy = {"syncOptions": ["CreateNamespace=true"]}
    application = new("Application", "a", "argocd", destination={"namespace": "store"}, syncPolicy=policy)
    units = [{"title": "a", "declaration": 2, "items": [3]}]
    assert found(application, workload(namespace="outlet"), units=units, complete=False) == [
        "namespace-missing"
    ]
    assert found(application, workload(namespace="store"), units=units, complete=False) == []


@pytest.mark.parametrize(
    ("namespace", "is_near"), [("longhorn", True), ("longhorn-system", False), ("long", False)]
)
def test_a_namespace_without_the_ending_system(namespace, is_near):
    objects = new("Namespace", "longhorn-system", ""), new("ConfigMap", "a", namespace)
    assert found(*objects, complete=False) == ["namespace-missing"] * is_near


@pytest.mark.parametrize(("keys", "is_missing"), [("aa", True), ("ab", False), ("bb", False)])
def test_a_key_that_every_copy_of_an_object_lacks(keys, is_missing):
    copies = [new("ConfigMap", "settings") | {"data": {key: "1"}} for key in keys]
    variable = {"name": "B", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "b"}}}
    user = workload(pod={"containers": [{"name": "web", "env": [variable]}]})
    assert found(user, *copies) == ["key-missing"] * is_missing
