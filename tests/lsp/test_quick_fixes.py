"""Each kind of "did you mean" has a quick fix that undoes the typo, wherever that is written."""

import pytest

from tests.lsp.conftest import SOURCE, SYNC
from tests.review.check.samples import bootstrapped, documents, source
from tests.review.repositories import commit_all, manifest
from tests.support.charts import archive_of, chart_cache, chart_files, publish  # noqa: F401
from tests.support.loopback import serving
from tests.support.peers import require

WEB = """
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          restartPolicy: Always
          terminationGracePeriodSeconds: 5
          initContainers: [{name: prepare, image: "prepare:1"}]
          volumes:
          - {name: pages, configMap: {name: pages}}
          containers:
          - name: server
            image: shop:1.0
            ports: [{name: public, containerPort: 80}]
            resources: {limits: {memory: 1Gi}}
            args: ["--peer=http://backend.market.svc:80", "${DOMAIN}"]
            envFrom:
            - configMapRef: {name: options}
            - configMapRef: {name: generated}
            - secretRef: {name: login}
            - configMapRef: {name: "${CHOSEN}"}
            env:
            - {name: MODE, valueFrom: {configMapKeyRef: {name: options, key: speed}}}
    ---
    apiVersion: v1
    kind: Service
    metadata: {name: frontend}
    spec: {selector: {app: web}, ports: [{port: 80, targetPort: public}]}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: options}
    data: {speed: fast}
    ---
    {apiVersion: v1, kind: LimitRange, metadata: {name: limits}}
    ---
    {apiVersion: v1, kind: Secret, metadata: {name: login}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: pages}}
"""
OVERLAY = """
    namespace: market
    buildMetadata: [managedByLabel]
    sortOptions: {order: fifo}
    resources: [../base]
    configMapGenerator:
    - {name: generated, behavior: create, literals: [a=b]}
    images: [{name: shop, newTag: "2"}]
    replicas: [{name: web, count: 2}]
    transformers: [labels.yaml]
    patches:
    - path: merge.yaml
    - target: {kind: Service, name: frontend}
      patch: |
        - {op: test, path: /spec/selector, value: {app: web}}
        - {op: replace, path: /spec/ports/0/targetPort, value: public}
    - target: {kind: Deployment}
      path: operations.yaml
    replacements:
    - source: {kind: ConfigMap, name: options, fieldPath: data.speed}
      targets:
      - select: {kind: Deployment}
        fieldPaths: [spec.template.metadata.annotations.speed]
        options: {create: true}
      - select: {kind: ConfigMap}
        reject: [{name: generated}]
        fieldPaths: [metadata.annotations.speed]
        options: {create: true}
"""
FLUX = {
    "clusters/one/flux-system/gotk-sync.yaml": SYNC.format(name="flux-system", path="./clusters/one")
    + SOURCE,
    "clusters/one/apps.yaml": SYNC.format(name="apps", path="./overlay")
    + """\
      dependsOn: [{name: infra}]
      postBuild:
        substitute: {CHOSEN: common}
        substituteFrom: [{kind: ConfigMap, name: settings}]
    """,
    "clusters/one/infra.yaml": SYNC.format(name="infra", path="./infra"),
    "clusters/one/settings.yaml": """
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings, namespace: flux-system}
        data: {DOMAIN: shop.example}
    """,
    "infra/all.yaml": """
        {apiVersion: v1, kind: Namespace, metadata: {name: market}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: common, namespace: market}, data: {size: "1"}}
        ---
        apiVersion: v1
        kind: Service
        metadata: {name: backend, namespace: market}
        spec: {ports: [{port: 80}]}
        ---
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata: {name: cache, namespace: market}
        spec:
          interval: 1h
          chart:
            spec:
              chart: ./chart
              valuesFiles: [./chart/values.yaml]
              sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
          valuesFrom: [{kind: ConfigMap, name: common, valuesKey: size, targetPath: size}]
          values:
            settings: common
    """,
    "infra/routes.yaml": """
        apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: edge, namespace: default}
        spec: {gatewayClassName: any, listeners: [{name: secure, port: 443, protocol: HTTP}]}
        ---
        apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: route, namespace: default}
        spec: {parentRefs: [{name: edge, sectionName: secure}]}
    """,
    "chart/Chart.yaml": "{apiVersion: v2, name: cache, version: 1.0.0}",
    "chart/values.yaml": "settings: common\nsize: 1\n",
    "chart/templates/pod.yaml": """
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: cache
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
              - name: cache
                image: cache:{{ .Values.size }}
                envFrom:
                - configMapRef:
                    name: {{ .Values.settings }}
    """,
    "base/kustomization.yaml": "resources: [web.yaml]\n",
    "base/web.yaml": WEB,
    "overlay/kustomization.yaml": OVERLAY,
    "overlay/labels.yaml": """
        {apiVersion: builtin, kind: LabelTransformer, metadata: {name: a}, labels: {team: a},
         fieldSpecs: [{path: metadata/labels, create: true}]}
    """,
    "overlay/merge.yaml": """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          template:
            spec:
              terminationGracePeriodSeconds: null
              initContainers: [{name: prepare, $patch: delete}]
              containers: [{name: server, tty: true}]
    """,
    "overlay/operations.yaml": "- {op: add, path: /spec/template/spec/hostname, value: web}\n",
    ".krm.yaml": "apiVersion: krm/v1\nsilence: [field-deprecated]\n",
}
FLUX_TYPOS = {
    "base/web.yaml": [
        ("kind: LimitRange", "kind: LimitRang"),
        ("envFrom", "envFrm"),
        ("Always", "Allways"),
        ("1Gi", "1GB"),
        ("prune: disabled", "prune: disable"),
        ("{name: options}", "{name: optons}"),
        ("secretRef: {name: login}", "configMapRef: {name: login}"),
        ("configMap: {name: pages}", "secret: {secretName: pages}"),
        ("key: speed", "key: sped"),
        ("backend.market", "bakend.market"),
        ("backend.market", "backend.markt"),
        ("${DOMAIN}", "${DOMAN}"),
    ],
    "base/kustomization.yaml": [("web.yaml", "wb.yaml"), ("resources", "resourcs")],
    "overlay/kustomization.yaml": [
        ("market", "markt"),
        ("managedByLabel", "managedByLabl"),
        ("fifo", "fiffo"),
        ("../base", "../bse"),
        ("behavior: create", "behavior: craete"),
        ("name: shop", "name: shopp"),
        ("name: web, count", "name: wep, count"),
        ("kind: Service", "kind: Servise"),
        ("name: frontend", "name: frontnd"),
        ("/spec/selector", "/spec/selectr"),
        ("0/targetPort", "0/targetPrt"),
        ("value: public", "value: publik"),
        ("name: options, fieldPath", "name: optons, fieldPath"),
        ("[{name: generated}]", "[{name: generatd}]"),
        ("spec.template.metadata", "spec.templat.metadata"),
    ],
    "overlay/labels.yaml": [("LabelTransformer", "LabelTransfomer"), ("fieldSpecs", "fieldSpec")],
    "overlay/merge.yaml": [
        ("name: web", "name: wep"),
        ("apps/v1", "apps/v2"),
        ("server", "servr"),
        ("tty", "ttty"),
        ("prepare", "prepar"),
        ("Seconds", "Second"),
    ],
    "overlay/operations.yaml": [("/template/", "/templat/"), ("hostname", "hostnam")],
    "clusters/one/apps.yaml": [
        ("./overlay", "./overly"),
        ("name: infra", "name: infa"),
        ("name: settings", "name: setings"),
        ("kind: ConfigMap", "kind: Secret"),
        ("CHOSEN: common", "CHOSEN: comon"),
        ("prune", "prun"),
    ],
    "infra/all.yaml": [
        ("valuesKey: size", "valuesKey: sise"),
        ("chart/values.yaml", "chart/valus.yaml"),
        ("./chart\n", "./chrt\n"),
        ("settings: common", "setings: common"),
        ("settings: common", "settings: comon"),
    ],
    "infra/routes.yaml": [("sectionName: secure", "sectionName: secur")],
    "chart/templates/pod.yaml": [("restartPolicy", "restartPolcy"), ("Never", "Nevr")],
    ".krm.yaml": [("field-deprecated", "field-depreciated"), ("silence", "silense")],
}
ARGOCD = {
    "root.yaml": """
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata: {name: root, namespace: argocd}
        spec:
          project: default
          destination: {name: in-cluster, namespace: argocd}
          source: {repoURL: "https://git.invalid/a", path: apps}
    """,
    "apps/kustomization.yaml": "namespace: argocd\nresources: [all.yaml]\n",
    "apps/all.yaml": """
        {apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: AppProject
        metadata: {name: retail}
        spec: {sourceRepos: ["*"], destinations: [{name: "*", namespace: "*"}]}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: ApplicationSet
        metadata: {name: shops}
        spec:
          goTemplate: true
          generators:
          - list:
              elements:
              - {shop: north, team: retail, folder: plain}
          template:
            metadata: {name: "{{ .shop | lower }}"}
            spec:
              project: "{{ .team }}"
              destination: {name: in-cluster, namespace: default}
              syncPolicy: {syncOptions: [PruneLast=true]}
              sources:
              - {repoURL: "https://git.invalid/a", path: "{{ .folder }}"}
              - {repoURL: "https://git.invalid/a", ref: values}
              - {repoURL: "https://git.invalid/a", path: chart, helm: {valueFiles: [$values/more.yaml]}}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: ApplicationSet
        metadata: {name: tags}
        spec:
          generators: [{list: {elements: [{region: south}]}}]
          template:
            metadata: {name: south, labels: {at: "{{region}}"}}
            spec:
              project: default
              destination: {name: in-cluster, namespace: default}
              source: {repoURL: "https://git.invalid/a", path: other}
    """,
    "plain/map.yaml": """
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: plain
          annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/sync-options: Prune=false}
    """,
    "other/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}",
    "more.yaml": "size: 2\n",
    "chart/Chart.yaml": FLUX["chart/Chart.yaml"],
    "chart/values.yaml": "size: 1\n",
    "chart/values.schema.json": '{"properties": {"size": {}}, "additionalProperties": false}',
    "chart/templates/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: 'a{{ .Values.size }}'}}",
}
ARGOCD_TYPOS = {
    "root.yaml": [("path: apps", "path: aps"), ("source:", "sourse:")],
    "apps/all.yaml": [
        ("team: retail", "team: retial"),
        ("folder: plain", "folder: plan"),
        (".team", ".taem"),
        ("lower", "lowr"),
        ("{{region}}", "{{regoin}}"),
        ("PruneLast", "PruneLst"),
        ("$values/", "$valus/"),
        ("more.yaml", "mor.yaml"),
        ("syncPolicy", "syncPolcy"),
    ],
    "apps/kustomization.yaml": [("argocd", "argcd")],
    "plain/map.yaml": [("PreSync", "Presync"), ("=false", "=False"), ("sync-options", "sync-option")],
    "more.yaml": [("size", "sise")],
}
KPT = {
    "Kptfile": """
        apiVersion: kpt.dev/v1
        kind: Kptfile
        metadata: {name: shop, annotations: {config.kubernetes.io/local-config: "true"}}
        pipeline:
          mutators:
          - {image: "gcr.io/kpt-fn/set-labels:v0.2.0", configPath: labels.yaml}
          - {image: "gcr.io/kpt-fn/set-namespace:v0.4.1", configPath: namespace.yaml}
    """,
    "namespace.yaml": """
        apiVersion: fn.kpt.dev/v1alpha1
        kind: SetNamespace
        metadata: {name: namespace, annotations: {config.kubernetes.io/local-config: "true"}}
        namespace: shop
    """,
    "labels.yaml": """
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: labels, annotations: {config.kubernetes.io/local-config: "true"}}
        data: {team: a}
    """,
}
KPT_TYPOS = {
    "Kptfile": [("labels.yaml", "labls.yaml"), ("mutators", "mutaters")],
    "namespace.yaml": [("SetNamespace", "SetNamspace")],
}
ARTIFACT = {
    "clusters/one/flux-system/gotk-sync.yaml": FLUX["clusters/one/flux-system/gotk-sync.yaml"],
    "clusters/one/apps.yaml": """
        apiVersion: source.extensions.fluxcd.io/v1beta1
        kind: ArtifactGenerator
        metadata: {name: parts, namespace: flux-system}
        spec:
          sources: [{alias: repo, kind: GitRepository, name: flux-system}]
          artifacts: [{name: shop, copy: [{from: "@repo/apps/**", to: "@artifact/manifests/"}]}]
        ---
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: apps, namespace: flux-system}
        spec: {interval: 1h, prune: true, path: ./manifests, sourceRef: {kind: ExternalArtifact, name: shop}}
    """,
    "apps/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: shop, namespace: default}}",
    "schemas/README.md": "",
    ".krm.yaml": "apiVersion: krm/v1\nschemas: ['schemas/{{.ResourceKind}}.json']\n",
}
ARTIFACT_TYPOS = {
    "clusters/one/apps.yaml": [("path: ./manifests", "path: ./manifsts")],
    ".krm.yaml": [("ResourceKind", "ResourcKind")],
}


def quick_fixes(editor):
    """Return the fixes that are offered where the findings are shown."""
    context = {"diagnostics": [], "only": ["quickfix"]}
    return [
        action
        for name, found in editor.diagnostics().items()
        for each in found
        for action in editor.ask("codeAction", name, "", range=each["range"], context=context)
    ]


def test_a_misnamed_kustomization_is_renamed(project, start_editor):
    editor = start_editor(project({"kustomization.yaml": "resources: [a]", "a/kustomisation.yaml": "{}"}))
    (change,) = quick_fixes(editor)[0]["edit"]["documentChanges"]
    assert change["kind"] == "rename"
    assert [editor.name_of(change[each]) for each in ("oldUri", "newUri")] == [
        "a/kustomisation.yaml",
        "a/kustomization.yaml",
    ]


@pytest.mark.parametrize(
    ("files", "typos"),
    [(FLUX, FLUX_TYPOS), (ARGOCD, ARGOCD_TYPOS), (KPT, KPT_TYPOS), (ARTIFACT, ARTIFACT_TYPOS)],
    ids=["flux", "argocd", "kpt", "artifact"],
)
def test_the_fix_undoes_the_typo(files, typos, project, start_editor):
    require("helm")
    root = project(files)
    commit_all(root)
    assert_fixes_undo(typos, start_editor(root, "--enable-helm"))


def test_the_fix_names_a_chart_that_the_server_has(project, start_editor, tmp_path_factory):
    require("helm")
    publish(site := tmp_path_factory.mktemp("site"), {"1.0.0": archive_of(chart_files())})
    with serving(site) as server:
        chart = {"spec": {"chart": "echo", "sourceRef": {"kind": "HelmRepository", "name": "charts"}}}
        objects = documents(
            source("charts", "HelmRepository", url=server.url),
            manifest(
                "HelmRelease",
                "web",
                "helm.toolkit.fluxcd.io/v2",
                "flux-system",
                spec={"interval": "1h", "chart": chart},
            ),
        )
        root = project(bootstrapped() | {"clusters/prod/web.yaml": objects})
        editor = start_editor(root, "--enable-helm", "--fetch")
        assert_fixes_undo({"clusters/prod/web.yaml": [("echo", "ecko")]}, editor)


def assert_fixes_undo(typos, editor):
    assert editor.diagnostics() == {}
    unmended = []
    for name, right, wrong in ((name, *each) for name, pairs in typos.items() for each in pairs):
        original = editor.text_of(name)
        editor.replace(name, right, wrong)
        said, fixes = editor.diagnostics(), quick_fixes(editor)
        for each in fixes[:1]:
            editor.apply(each)
        if editor.text_of(name) != original or any(each["edit"] != fixes[0]["edit"] for each in fixes):
            unmended.append(f"{wrong}: {said} {fixes}")
        for other in list(editor.texts):
            editor.close(other)
    assert not unmended, "\n\n".join(unmended)
