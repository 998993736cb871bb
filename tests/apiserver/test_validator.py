"""What the validator says, and in which words. Whether it is right is for the tests with a server."""

import pytest

from krm.apiserver.kubernetes.releases import DEFAULT_RELEASE, RELEASES
from krm.apiserver.results import schemas_for
from krm.apiserver.validator import Validator
from krm.base.source import Source, format_path
from krm.kyaml.read.reader import read_documents
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from tests.apiserver import samples

OLD_FLOW_CONTROL = "flowcontrol.apiserver.k8s.io/v1beta3"
CRD = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: caches.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Cache, plural: caches}
  versions:
  - {name: v1alpha1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}
"""


def resource(text):
    ((body, _),) = read_documents(Source("object.yaml", text.encode()))
    return Resource(body)


def validate(api_version, kind, rest="", *, release=DEFAULT_RELEASE, crd=""):
    schema = Schema()
    schema.add_crds([resource(crd)] if crd else [])
    text = f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: web}}\n{rest}"
    return Validator(release, [schema]).validate(resource(text))


def pod(container="", spec=""):
    return validate("v1", "Pod", f"spec: {{containers: [{{name: web, image: web, {container}}}], {spec}}}")


def cache(schema, spec):
    return validate("example.com/v1", "Cache", f"spec: {spec}", crd=CRD % schema)


def said(verdict):
    return [(each.severity, each.code, format_path(each.path)) for each in verdict.problems]


@pytest.mark.parametrize("release", RELEASES)
def test_healthy_objects_pass_in_each_release(release):
    schema = Schema()
    schema.add_crds(map(Resource, samples.own_crds()))
    validator = Validator(release, [schema])
    verdicts = [validator.validate(Resource(each)) for each in samples.own_objects()]
    errors = [problem for each in verdicts for problem in each.problems if problem.severity == "error"]
    assert all(each.has_schema for each in verdicts)
    # Some samples use what only the newest release has.
    assert {each.code for each in errors} <= ({"invalid-api", "invalid-field"} if release < "1.34" else set())


@pytest.mark.parametrize(
    ("api_version", "kind", "release", "severity", "words", "help"),
    [
        ("extensions/v1beta1", "Ingress", "1.34", "error", "removed in Kubernetes 1.22", "k8s.io/v1"),
        ("batch/v1beta1", "CronJob", "1.32", "error", "removed in Kubernetes 1.25", "batch/v1"),
        ("policy/v1beta1", "PodSecurityPolicy", "1.34", "error", "removed", "Pod Security Admission"),
        (OLD_FLOW_CONTROL, "FlowSchema", "1.32", "error", "removed in Kubernetes 1.32", "/v1"),
        (OLD_FLOW_CONTROL, "FlowSchema", "1.31", "warning", "deprecated", "/v1"),
        ("v1", "Endpoints", "1.33", "info", "deprecated", "EndpointSlice"),
        ("resource.k8s.io/v1", "DeviceClass", "1.33", "error", "before Kubernetes 1.34", "resource.k8s.io"),
        ("v1", "Deployment", "1.34", "error", "has no Deployment", "apps/v1"),
        ("app/v1", "Deployment", "1.34", "error", "has no Deployment", "apps/v1"),
        ("apps/v17", "Deployment", "1.34", "error", "has no Deployment", "apps/v1"),
        ("v11", "Service", "1.34", "error", "has no Service", "v1"),
        ("networking.k8s.com/v1", "Ingress", "1.34", "error", "has no Ingress", "networking.k8s.io/v1"),
        ("apps/v1", "Deploymnet", "1.34", "error", "is not one that apps/v1 has", '"Deployment"'),
        ("helm.toolkit.fluxcd.io/v2beta1", "HelmRelease", "1.34", "warning", "not served by Flux", "io/v2"),
        ("helm.toolkit.fluxcd.io/v1", "HelmRelease", "1.34", "error", "not served by Flux", "io/v2"),
        ("helm.toolkit.flux.io/v2", "HelmRelease", "1.34", "error", "has no HelmRelease", "fluxcd.io/v2"),
        ("source.toolkit.fluxcd.io/v1", "HelmRelease", "1.34", "error", "has no HelmRelease", "helm.toolkit"),
        ("''", "ConfigMap", "1.34", "error", "is required", ""),
    ],
)  # fmt: skip
def test_an_api_that_is_gone_or_going_names_its_successor(api_version, kind, release, severity, words, help):
    problem = validate(api_version, kind, release=release).problems[0]
    assert problem.severity == severity and words in problem.message and help in problem.help


@pytest.mark.parametrize(
    ("api_version", "kind"),
    [
        ("example.com/v1", "Deployment"),
        ("apps/v1", "DeploymentGroup"),
        ("scheduling.k8s.io/v1", "Workload"),
        ("admissionregistration.k8s.io/v2", "MutatingAdmissionPolicy"),
        ("helm.toolkit.fluxcd.io/v3", "HelmRelease"),
        ("helm.fluxcd.io/v1", "HelmRelease"),
        ("serving.knative.dev/v1", "Service"),
        ("networking.x-k8s.io/v1alpha1", "Ingress"),
        ("app.k8s.io/v1beta1", "Application"),
        ("argoproj.io/v1alpha1", "Rollout"),
        ("s3.aws.upbound.io/v1beta1", "Bucket"),
    ],
)
def test_a_kind_that_may_be_newer_or_custom_is_unknown(api_version, kind):
    assert validate(api_version, kind) == ([], False)


@pytest.mark.parametrize(
    ("container", "spec", "help"),
    [
        ("imagePullpolicy: Always", "", 'did you mean "imagePullPolicy"?'),
        ("imagePullPolicy: always", "", 'did you mean "Always"?'),
        ("resources: {}, limits: {cpu: 1}", "", "indent it further: it belongs under resources"),
        ("volumes: []", "", "indent it less: it belongs under spec"),
        ("securityContext: {fsGroup: 1}", "", "it belongs under spec.securityContext"),
        ("", "annotations: {a: b}", "it belongs under metadata"),
        ("resources: {limits: {memory: 1GB}}", "", 'did you mean the unit "Gi"?'),
        ("resources: {limits: {memroy: 1Gi}}", "", 'did you mean "memory"?'),
        ("ports: [{containerPort: '80'}]", "", "remove the quotes"),
        ("args: --all", "", 'start it with "- " on a line of its own'),
        ("volumeMounts: [{name: dat, mountPath: /a}]", "volumes: [{name: data}]", 'did you mean "data"?'),
        ("volumeMounts: [{name: data, mountPath: /a}]", "volume: [{name: data}]", 'did you mean "volumes"?'),
        ("volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /b}]", "", "add it to volumes"),
        ("livenessProbe: {}, httpGet: {port: 80}", "", "indent it further: it belongs under livenessProbe"),
        ("livenessProbe: {httpGet: {}, port: 80}", "", "indent it further: it belongs under httpGet"),
    ],
)
def test_one_mistake_gives_one_problem_with_its_fix(container, spec, help):
    assert [each.help for each in pod(container, spec).problems] == [help]


@pytest.mark.parametrize(
    ("api_version", "kind", "rest", "help"),
    [
        ("v1", "ConfigMap", "stringData: {a: b}", 'did you mean "data"?'),
        ("v1", "ConfigMap", "data: {}\nstringData: {a: b}", "move it to data"),
        (
            "networking.k8s.io/v1",
            "Ingress",
            "spec: {defaultBackend: {serviceName: a}}",
            "move it to service.name",
        ),
    ],
)
def test_a_field_of_another_version_or_kind_is_shown_its_place(api_version, kind, rest, help):
    assert validate(api_version, kind, rest).problems[0].help == help


def test_one_mistake_does_not_hide_another():
    problems = pod("imagePulPolicy: Always, volumeMounts: [{name: data, mountPath: /a}]").problems
    assert [each.code for each in problems] == ["invalid-field", "invalid-conflict"]


def test_the_fields_that_one_map_lacks_are_one_problem():
    (problem,) = validate("batch/v1", "CronJob", "spec: {}").problems
    assert f"{problem.path[-1]} {problem.message}" == "schedule is required, and so is jobTemplate"


@pytest.mark.parametrize(
    ("container", "spec"),
    [
        ("ports: [{containerPort: '${PORT}'}]", ""),
        ("resources: {limits: {memory: '${MEMORY:=1Gi}'}}", ""),
        ("imagePullPolicy: $(POLICY)", ""),
        ("args: '${ARGS}'", ""),
        ("imagePullPolicy: '<path:kv/app#policy | base64decode>'", ""),
        ("volumeMounts: [{name: data, mountPath: /a}]", "volumes: [{name: '${NAME}'}]"),
        ("", "serviceAccountName: 'ENC[AES256_GCM,data:Zm9v,iv:YQ==,tag:Yg==,type:str]'"),
    ],
)
def test_a_placeholder_gives_at_most_a_note(container, spec):
    assert {each.severity for each in pod(container, spec).problems} == {"info"}


@pytest.mark.parametrize(
    ("container", "spec"),
    [
        ("livenessProbe: {exec: {command: ['${CHECK}']}, httpGet: {port: 80}}", ""),
        ("volumeMounts: [{name: data, mountPath: /a}]", "volumes: [{name: a, secret: {secretName: '${A}'}}]"),
        ("imag: '${IMAGE}'", ""),
        ("", "nodeSelector: {a b: '${ZONE}'}"),
    ],
)
def test_a_placeholder_does_not_excuse_what_no_value_could_mend(container, spec):
    assert [each.severity for each in pod(container, spec).problems if each.severity != "info"] == ["error"]


def test_a_secret_that_sops_has_encrypted_passes():
    text = (
        "data: {a: 'ENC[AES256_GCM,data:Zm9v,type:str]'}\nsops: {mac: 'ENC[AES256_GCM,data:Zg==]', age: []}"
    )
    assert said(validate("v1", "Secret", text)) == [("info", "invalid-unchecked", "data.a")]


def test_a_rule_sees_defaults_and_names_its_field():
    schema = """{type: object, properties: {size: {type: integer}, most: {type: integer, default: 3}},
        x-kubernetes-validations: [{rule: self.size <= self.most, message: too large, fieldPath: .size}]}"""
    assert said(cache(schema, "{size: 3}")) == []
    assert said(cache(schema, "{size: 4}")) == [("error", "invalid-rule", "spec.size")]


def test_a_rule_is_excused_only_by_a_placeholder_that_it_reads():
    schema = """{type: object, properties: {a: {type: string}, b: {type: string}},
        x-kubernetes-validations: [{rule: "self.a == 'x'"}]}"""
    assert said(cache(schema, "{a: '${A}', b: y}")) == [("info", "invalid-unchecked", "spec")]
    assert said(cache(schema, "{a: y, b: '${B}'}")) == [("error", "invalid-rule", "spec")]


def test_a_rule_that_cannot_run_offline_is_a_note():
    schema = '{type: string, x-kubernetes-validations: [{rule: "self.futureFunction()"}]}'
    assert said(cache(schema, "text")) == [("info", "invalid-unchecked", "spec")]


def test_a_version_that_the_crd_does_not_serve():
    (problem,) = validate("example.com/v1alpha1", "Cache", crd=CRD % "{type: string}").problems
    assert (problem.code, problem.help) == ("invalid-api", "use example.com/v1")


@pytest.mark.parametrize(
    ("rule", "is_wrong"),
    [
        ("self.size > 0 && [1].all(each, each < self.size)", False),
        ("self.size.all(key, value, key != value)", False),
        ("sets.contains([1], [self.size]) && type(self.size) == int", False),
        ("string(self.size) != 'self.other or other' // other", False),
        ("self.?size.orValue(1) > 1e3 || b'a' == r'a'", False),
        ("self.szie > 0", True),
        ("slef.size > 0", True),
        ("self.size >", True),
    ],
)
def test_the_rules_inside_a_crd(rule, is_wrong):
    rules = f'x-kubernetes-validations: [{{rule: "{rule}"}}]'
    schema = f"{{type: object, properties: {{size: {{type: integer}}}}, {rules}}}"
    assert len(Validator(DEFAULT_RELEASE).validate(resource(CRD % schema)).problems) == is_wrong


@pytest.mark.parametrize(
    ("kind", "codes"), [("ResourceSet", ["invalid-unchecked"]), ("HelmRelaese", ["invalid-value"])]
)
def test_an_alert_may_watch_the_kinds_of_the_flux_operator(kind, codes):
    spec = f"spec: {{providerRef: {{name: chat}}, eventSources: [{{kind: {kind}, name: all}}]}}"
    assert [
        each.code for each in validate("notification.toolkit.fluxcd.io/v1beta3", "Alert", spec).problems
    ] == codes


def test_a_stray_dash_is_one_problem():
    (problem,) = validate("v1", "Pod", "spec: {containers: [{name: web}, {image: web}]}").problems
    assert problem.path == ("spec", "containers", 1, "name") and 'remove the "- "' in problem.help


def test_a_field_that_is_indented_into_an_open_map_is_one_problem():
    labels = "labels: {type: object, additionalProperties: {type: string}}"
    schema = f"{{type: object, required: [size], properties: {{size: {{type: integer}}, {labels}}}}}"
    assert said(cache(schema, "{labels: {size: 1}}")) == [("error", "invalid-type", "spec.labels.size")]


def test_a_placeholder_does_not_hide_a_mount_without_its_volume():
    verdict = pod('volumeMounts: [{name: "${DISK}", mountPath: /a}, {name: data, mountPath: /b}]')
    assert [severity for severity, _, _ in said(verdict)] == ["info", "error"]


@pytest.mark.parametrize(("field", "codes"), [("components", []), ("componets", ["invalid-field"])])
def test_the_kinds_of_the_flux_operator_have_schemas(field, codes):
    spec = f"spec: {{distribution: {{version: 2.x, registry: ghcr.io/fluxcd}}, {field}: [source-controller]}}"
    verdict = validate("fluxcd.controlplane.io/v1", "FluxInstance", spec)
    assert verdict.has_schema and [each.code for each in verdict.problems] == codes


def test_an_operator_that_decrypts_gets_the_field_sops():
    schema = "{type: object, required: [sops], properties: {sops: {properties: {mac: {type: string}}}}}"
    text = CRD.replace("{type: object, properties: {spec: %s}}", schema).replace("Cache,", "SopsSecret,")
    validator = Validator(DEFAULT_RELEASE, schemas_for([resource(text)], [Schema()]))
    head = "apiVersion: example.com/v1\nkind: SopsSecret\nmetadata: {name: a}\n"
    assert said(validator.validate(resource(head + "sops: {mac: a}"))) == []
    assert said(validator.validate(resource(head))) == [("error", "invalid-missing", "sops")]
