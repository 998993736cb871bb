"""Random resources. Names come from a small pool, so that references and patches often hit."""

from tests.differential.text import Flow

NAMES = ("a", "b", "web", "a.b")
NAMESPACES = ("one", "two", "default")
IMAGES = ("app", "app:1", "r.io:5000/app:1.0", "r.io/app@sha256:ab", "db:2@sha256:cd", "r-io/app", '"app:q"')
WORDS = ("x", "y1", "plain words", '"quoted"', "'single'", "a:b", "a/b/c", "$(V)", "-$(V)-$$", "http://h:1/p")
NUMBERS = (
    "1",
    "80",
    "012",
    "0x1F",
    "1_000",
    "1.20",
    "1e3",
    "1000000",
    "1234567.5",
    "9007199254740993",
)
LOOKALIKES = ("true", "False", "yes", "Off", "n", "1:30", "2021-03-09", "=")
ODD_STRINGS = (
    *('""', '"1"', "'012'", '"true"', '"no"', '"null"', '"a: b"', '"# x"', '" lead"', '"a\\tb"', '"<&>"'),
    *(
        "é✓",
        '"\\U0001F600"',
        '"a \\nb"',
        "|\nline\nnext",
        "|-\n  x\n  y",
        ">\nfolded\ntext",
        "word " * 20 + "end",
    ),
    *("!!str 5", '"*"', '"@x"', '"\\u00a0"', '"a\\u2028b"', '"\\e[0m"'),
)
# kustomize prints these differently inside brackets, even if a patch put them there (docs/differences.md).
BLOCK_ONLY = (">\na\n  b\nc\n\nd", ">2-\n a\nb\n\nc\n\nd", ">+\na\n\n", "2021-03-09T10:00:00.10+02:00")
NULLS = ("null", "~", "")
KEYS = ("k", "app", "tier", "a1", "a10", "a2", "a-b", "a.b", "A", "_x", "x/y", "on")
RBAC = "rbac.authorization.k8s.io"


class Resources:
    def __init__(self, random):
        self.random = random
        self.pick = random.choice
        self.uses_brackets = self.chance(0.3)

    def chance(self, probability):
        return self.random.random() > 1 - probability

    def some(self, make, most=2, least=0):
        return [make() for _ in range(self.random.randint(least, most))]

    def optional(self, probability=0.4, **makers):
        return {key: make() for key, make in makers.items() if self.chance(probability)}

    def name(self):
        return self.pick(NAMES)

    def namespace(self):
        return self.pick(NAMESPACES)

    def scalar(self):
        odd = ODD_STRINGS if self.uses_brackets else BLOCK_ONLY
        return self.pick(self.pick((WORDS, WORDS, WORDS, NUMBERS, LOOKALIKES, ODD_STRINGS, odd, NULLS)))

    def pairs(self):
        if self.uses_brackets and self.chance(0.3):
            return Flow({self.pick(KEYS): self.pick(WORDS[:7] + NUMBERS + LOOKALIKES + NULLS)})
        return {self.pick(KEYS): self.scalar() for _ in range(self.random.randint(0, 3))}

    def tree(self, depth=2):
        if not depth or self.chance(0.3):
            return self.scalar()
        if self.chance(0.3):
            return self.some(lambda: self.tree(depth - 1))
        return {
            self.pick((*KEYS[:3], '"10"', '"9"')): self.tree(depth - 1)
            for _ in range(self.random.randint(0, 3))
        }

    def metadata(self):
        more = self.optional(0.3, namespace=self.namespace, labels=self.pairs, annotations=self.pairs)
        if self.chance(0.04):
            more["annotations"] = {
                "config.kubernetes.io/local-config": self.pick(('"true"', '"false"', "true"))
            }
        return {"name": self.name(), **more, **self.optional(0.05, finalizers=lambda: self.some(self.name))}

    def reference(self):
        return {"name": self.name()}

    def ports(self, key):
        def port():
            extra = self.optional(protocol=lambda: self.pick(("TCP", "UDP")), name=self.name)
            return {key: self.pick(("53", "80", "443")), **extra}

        return self.some(port, 3)

    def variable(self):
        source = {self.pick(("configMapKeyRef", "secretKeyRef")): self.reference()}
        return {
            "name": self.pick("ABC"),
            **({"valueFrom": source} if self.chance(0.3) else {"value": self.scalar()}),
        }

    def container(self):
        return {
            "name": self.pick(("main", "side", "init")),
            **self.optional(0.8, image=lambda: self.pick(IMAGES)),
            **self.optional(
                env=lambda: self.some(self.variable, 3),
                envFrom=lambda: [{self.pick(("configMapRef", "secretRef")): self.reference()}],
                ports=lambda: self.ports("containerPort"),
                args=lambda: self.some(lambda: self.pick(WORDS)),
            ),
        }

    def volume(self):
        sources = (
            {"configMap": self.reference()},
            {"secret": {"secretName": self.name()}},
            {"persistentVolumeClaim": {"claimName": self.name()}},
            {"image": {"reference": self.pick(IMAGES)}},
            {"emptyDir": self.pick(({}, "", "null"))},
        )
        return {"name": self.name(), **self.pick(sources)}

    def pod(self):
        return {
            "containers": self.some(self.container, 2, 1),
            **self.optional(
                0.3,
                initContainers=lambda: self.pick((self.some(self.container), "null")),
                volumes=lambda: self.some(self.volume),
                serviceAccountName=self.name,
                imagePullSecrets=lambda: self.some(self.reference),
                nodeSelector=self.pairs,
            ),
        }

    def workload(self):
        template = {"spec": self.pod(), **self.optional(metadata=lambda: {"labels": self.pairs()})}
        count = self.pick(("1", "1", '"2"', "null"))
        extra = self.optional(replicas=lambda: count, selector=lambda: {"matchLabels": self.pairs()})
        return {"spec": {"template": template, **extra}}

    def binding(self):
        def subject():
            kind, name = (
                self.pick(("ServiceAccount", "ServiceAccount", "User")),
                self.pick((*NAMES, "default")),
            )
            return {"kind": kind, "name": name, **self.optional(0.6, namespace=self.namespace)}

        role = {"kind": self.pick(("Role", "ClusterRole")), "name": self.name()}
        return {"roleRef": role | self.optional(0.8, apiGroup=lambda: RBAC), "subjects": self.some(subject)}

    def service_reference(self):
        return self.reference() | self.optional(0.7, namespace=self.namespace)

    def bodies(self):
        """By apiVersion and kind, what makes the rest of such a resource."""

        def role():
            return {"rules": [{"resourceNames": self.some(self.name)}]}

        return {
            ("apps/v1", "Deployment"): self.workload,
            ("v1", "ConfigMap"): lambda: self.optional(0.9, data=self.pairs),
            ("v1", "Secret"): lambda: self.optional(
                0.5, data=self.pairs, stringData=self.pairs, type=self.name
            ),
            ("v1", "Service"): lambda: {
                "spec": {"ports": self.ports("port"), **self.optional(selector=self.pairs)}
            },
            ("v1", "ServiceAccount"): dict,
            (f"{RBAC}/v1", "RoleBinding"): self.binding,
            (f"{RBAC}/v1", "ClusterRoleBinding"): self.binding,
            ("x.io/v1", "Widget"): lambda: {
                "spec": {"k": self.tree(), "ref": self.reference(), **self.pod()}
            },
            ("apps/v1", "StatefulSet"): self.workload,
            ("apps/v1beta1", "Deployment"): self.workload,
            ("batch/v1", "CronJob"): lambda: {"spec": {"jobTemplate": self.workload()}},
            ("v1", "Pod"): lambda: {"spec": self.pod()},
            ("v1", "Namespace"): dict,
            ("v1", "PersistentVolumeClaim"): dict,
            (f"{RBAC}/v1", "Role"): role,
            (f"{RBAC}/v1", "ClusterRole"): role,
            ("cert-manager.io/v1", "ClusterIssuer"): lambda: {"spec": self.tree()},
            ("autoscaling/v2", "HorizontalPodAutoscaler"): lambda: {
                "spec": {"scaleTargetRef": self.reference()}
            },
            ("apiregistration.k8s.io/v1", "APIService"): lambda: {
                "spec": {"service": self.service_reference()}
            },
            ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"): lambda: {
                "webhooks": [{"name": self.name(), "clientConfig": {"service": self.service_reference()}}]
            },
        }

    def resource(self, tag=None):
        bodies = self.bodies()
        api_version, kind = tag or self.pick(list(bodies)[: self.pick((2, 8, len(bodies)))])
        return {
            "apiVersion": api_version,
            "kind": kind,
            "metadata": self.metadata(),
            **bodies[api_version, kind](),
        }
