"""Credentials that no Secret ever holds, planted in the places where people write them."""

import json
import string
import uuid

from tests.model.masking.planted_trees import WORDS, deployment, dumped, encoded, flux_kustomization, resource

NAMES = [
    *("password", "adminPassword", "DB_PASS", "PGPASSWORD", "secretKeyBase", "client_secret", "jwtSecret"),
    *("apiKey", "API_KEY", "STRIPE_KEY", "encryptionKey", "access-token", "GITHUB_TOKEN", "credentials"),
    *("AWS_SECRET_ACCESS_KEY", "basicAuth", "SENTRY_DSN", "passphrase", "salt", "spring.datasource.password"),
]
NEUTRAL_NAMES = ["payments", "UPSTREAM", "webhook", "seed"]


def random_token(random):
    letters = string.ascii_letters + string.digits
    run = "".join(random.choices(letters, k=random.choice([20, 32, 40])))
    return random.choice(
        [
            run,
            run,
            f"ghp_{run}",
            encoded(run),
            "AKIA" + "".join(random.choices(string.ascii_uppercase + "234567", k=16)),
            random.randbytes(random.choice([16, 24, 32])).hex(),
            str(uuid.UUID(int=random.getrandbits(128))),
        ]
    )


def in_text(random, name, value):
    """Return a text that gives the value a name."""
    return random.choice(
        [
            f"{name}={value}",
            f"run --{name} {value} --verbose",
            f"run --{name}={value}",
            f"mode = fast\n{name} = {value}\n",
            f'export {name}="{value}"\nrun\n',
            f"# settings\nserver:\n  {name}: {value}\n",
            f"server:\n  {name}: |\n    {value}\n",
            json.dumps({"server": {name: value}}, ensure_ascii=False),
            f"<server><{name}>{value}</{name}></server>",
            f"https://api.example/v1?user=a&{name}={value}&b=c",
            f"Server=db;{name}={value};Pooling=true",
        ]
    )


def in_its_own_form(random, value):
    """Return a text whose form alone says that the value is a credential."""
    return random.choice(
        [
            f"https://{value}@git.example/team/shop",
            f"amqp://shop:{value}@queue:5672/",
            f"shop:{value}@tcp(db:3306)/shop",
            f"curl -u shop:{value} https://api.example",
            f'curl -H "Authorization: Bearer {value}"',
            f"-----BEGIN RSA PRIVATE KEY-----\n{value}\n-----END RSA PRIVATE KEY-----\n",
            f"secrets:\n  payments: {value}\n",
        ]
    )


def planted_fields(random):
    """Return a value, and some fields that hold it."""
    is_random = random.random() < 0.5
    marker = random_token(random) if is_random else random.choice([*WORDS[:4], "hunter2x", "Tr0ub4dor"])
    name = random.choice(NEUTRAL_NAMES if is_random and random.random() < 0.6 else NAMES)
    fields = random.choice(
        [
            {name: marker},
            {name: [marker]},
            {"env": [{"name": name, "value": marker}]},
            {"args": ["--verbose", f"--{name}", marker]},
            {"args": [in_text(random, name, marker)]},
            {"config": in_text(random, name, marker)},
            {"config": in_its_own_form(random, marker)},
            {"config": dumped([{"op": "add", "path": f"/spec/{name}", "value": marker}])},
            {random.choice(["secrets", "credentials", "secretEnv"]): {"shop": {"payments": marker}}},
        ]
    )
    return marker, fields


def _plant(tree):
    tree.marker, fields = planted_fields(tree.random)
    tree.value, tree.key, tree.starts_in_secret = tree.marker, "p", False
    return fields


def in_a_workload(tree):
    fields = _plant(tree)
    text = next(iter(fields.values()))
    as_data = fields if isinstance(text, str) else {"config.yaml": dumped(fields)}
    holder = tree.pick(
        deployment(**fields),
        resource("ConfigMap", "c", data=as_data),
        resource("Widget", "w", "toys.example/v1", spec=fields),
        resource("Service", "s") | {"metadata": {"name": "s", "annotations": as_data}},
        resource(tree.pick("secret", "Secrets"), "s", data={"a": encoded(tree.marker)}),
    )
    tree.names = [f"{holder['kind']}/{holder['metadata']['name']}"]
    others = [] if holder["kind"] == "Deployment" else [deployment()]
    tree.files |= {
        "app/objects.yaml": dumped(holder, *others),
        "app/kustomization.yaml": "resources: [objects.yaml]",
    }


def in_chart_values(tree):
    values = _plant(tree) | {"image": "app:1"}
    tree.path, tree.flags = "clusters/p", tree.pick([], ["--enable-helm"])
    tree.names = ["HelmRelease/shop", "ConfigMap/c"]
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec = {"interval": "10m", "chart": {"spec": {"chart": "./chart", "sourceRef": source}}, "values": values}
    rendered = tree.pick("{{ toJson .Values | quote }}", "|\n{{ toYaml .Values | indent 4 }}")
    if tree.pick(True, False, False):
        values["apiKey"], rendered = tree.marker, "{{ .Values.apiKey | quote }}"
    elif tree.pick(True, False, False):
        values["secrets"], rendered = {"payments": tree.marker}, "{{ .Values.secrets.payments | quote }}"
    tree.files |= {
        "chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
        "chart/templates/c.yaml": dumped(resource("ConfigMap", "c")) + f"data:\n  all: {rendered}\n",
        "app/objects.yaml": dumped(
            resource("HelmRelease", "shop", "helm.toolkit.fluxcd.io/v2", "shop", spec=spec)
        ),
        "clusters/p/sync.yaml": dumped(flux_kustomization("app", "./app")),
    }
