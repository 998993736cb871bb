"""What is masked by its name or its look, and what stays readable."""

import json
import re
from random import Random

import pytest

from krm.base.source import NOWHERE
from krm.model.items.results import Result
from krm.model.masking.masks import holds_secret_value, mask_field
from krm.model.resources.resource import Resource
from tests.model.masking.planted_places import planted_fields
from tests.model.masking.running import shows

DIGEST, COMMIT = "9f86d081884c7d65" * 4, "2fd4e1c67a2d28fced849ee1bb76e7391b93eb12"


def test_no_planted_value_shows():
    planted = [planted_fields(Random(seed)) for seed in range(3000)]
    assert [each for marker, fields in planted if shows(each := json.dumps(mask_field(fields)), marker)] == []
    assert not any(holds_secret_value(fields) for _, fields in planted[:100])


@pytest.mark.parametrize(
    "fields",
    [
        {
            "image": f"registry.example/k8snetworkplumbingwg/app:1.2@sha256:{DIGEST}",
            "checksum/config": DIGEST,
        },
        {"ref": {"commit": COMMIT}, "url": f"https://raw.example/team/shop/{COMMIT}/a.yaml"},
        {"configMap": {"name": "settings-7g2b9fk5hm"}, "tenantId": "531ff96d-0ae9-462a-8d2d-bec7c0b42aaa"},
        {"env": [{"name": "DB_PASSWORD", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}}]},
        {"secret": {"secretName": "db", "items": [{"key": "tls.key", "path": "a"}], "defaultMode": 420}},
        {"data": [{"secretKey": "password", "remoteRef": {"key": "shop/db", "property": "password"}}]},
        {"imagePullSecrets": [{"name": "registry"}], "tlsSecret": "shop-tls", "existingSecret": "db"},
        {"secretKeys": {"adminPassword": "admin-password", "database": "db"}, "kind": "K8sNoLBInDev"},
        {"s3": {"accessKey": "AWS_ACCESS_KEY_ID", "secretKey": "S3_SECRET_KEY"}},
        {"secret_vars": ["shop_hostname"]},
        {"substitute": {"REGION": ""}, "secrets": {"payments": ""}, "token": {"value": None}},
        {"auth": {"database": "shop", "username": "shop"}, "automountServiceAccountToken": False},
        {"tokenUrl": "https://id.example/token", "PASSWORD_FILE": "/run/db", "max_tokens": 4096},
        {
            "password": "${DB_PASSWORD}",
            "token": "{{ .token }}",
            "apiKey": "$(KEY)",
            "secret": "ENC[AES,data:x]",
        },
        {"url": "postgres://${USER}:${PASSWORD}@db/shop?sslmode=require", "git": "ssh://git@git.example/a"},
        {"args": ["--token-file", "/run/token", "--password-stdin", "--log-level", "debug"]},
        {"script": 'TOKEN=$(cat /run/token)\ncurl -H "Authorization: Bearer $TOKEN"\n'},
        {"tolerations": [{"key": "gpu", "value": "large"}], "topologyKey": "kubernetes.io/hostname"},
        {"external-secrets": {"logLevel": "debug"}, "class": "ValidatingAdmissionPolicyBinding"},
        {"ca": "-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIBAgIUZq8vK2mXw4Lp\n-----END CERTIFICATE-----\n"},
        {"substitute": {"REGION": "", "DB_PASSWORD": ""}},
        {"args": ["--auth=oidc", "--sort-key=name"], "OUTPUT_TOKENS": 4096, "a": "subnet-0a1b2c3d4e5f60718"},
        {"bypass": "lan", "valkey": "cache", "passthrough": "tls", "run": "mysql -p shop; ssh -p 2222 db"},
        {"shop.ini": "[secrets]\n[server]\nhost = db\n", "command": ["ssh", "-p", "2222"]},
        {"goTemplateOptions": ["missingkey=error"], "key_attributes": ["service.name"]},
        {"command": ["mysql", "-p$(PASSWORD)", "-e", "select 1"], "a.xml": "<token>\n<ttl>5</ttl></token>"},
        {"site.xml": "<name>use.token</name> <value>true</value>", "proxy_pass": "http://shop"},
    ],
)
def test_what_is_harmless_stays(fields):
    assert mask_field(fields) == fields


@pytest.mark.parametrize(
    ("fields", "marker"),
    [
        ({"encryption": {"enabled": True, "key": DIGEST[:32]}}, DIGEST[:8]),
        ({"shared": DIGEST, "secretId": "531ff96d-0ae9-462a-8d2d-bec7c0b42aaa"}, "531ff96d"),
        ({"args": ["--password=blue;moon,swordfish&co"]}, "swordfish"),
        ({"env": "A=${DB_PASSWORD:=swordfish}"}, "swordfish"),
        ({"url": "postgres://shop:sword/fish@db/shop"}, "fish@"),
        ({"tokens": {"Zq8vK2mXw4Lp": "shop"}}, "Zq8v"),
        ({"template": "{{- if .x }}\n- name: API_TOKEN\n  value: blue moon\n{{- end }}"}, "moon"),
        ({"clientSecret": "super-secret-swordfish"}, "swordfish"),
        ({"jwt": {"secret": "signing-swordfish"}}, "swordfish"),
        ({"JWT_TOKEN_KEY_1": "swordfish", "SECRET_OBJECT_KEY": "swordfish"}, "swordfish"),
        ({"SG_API": DIGEST[:32]}, DIGEST[:8]),
        ({"config": "name=db.password value=blue swordfish"}, "swordfish"),
        ({"GITHUB_PAT": COMMIT}, COMMIT[:8]),
        ({"name": "DB_PASSWORD", "value": "blue", "swordfish": None}, "swordfish"),
        *(
            ({name: "swordfish"}, "swordfish")
            for name in (
                *("DBPASS", "MYSQLPASS", "DB_PASS_PROD", "DB_PASS_UAT", "HTTP_PROXY_PASS", "ldapBindPw"),
                *("STRIPE_KEY_LIVE", "STRIPEKEY", "CREATE_USER_PASSWORD", "EXTERNAL_SECRET_KEY", "DBPWD"),
            )
        ),
        ({"command": ["mysqladmin", "ping", "-uroot", "-pswordfish"]}, "swordfish"),
        ({"command": ["redis-cli"], "args": ["-a", "swordfish"]}, "swordfish"),
        ({"args": ["curl", "-u", "shop:swordfish"]}, "swordfish"),
        ({"credentials": {"attributes": {"ann": "swordfish"}}}, "swordfish"),
        ({"command": ["valkey-cli", "-h", "cache", "-a", "swordfish", "ping"]}, "swordfish"),
    ],
)
def test_what_only_resembles_an_exception_is_masked(fields, marker):
    assert marker not in json.dumps(mask_field(fields))


@pytest.mark.parametrize(
    "text",
    [
        "CREATE USER shop WITH PASSWORD 'swordfish';",
        "create user 'shop'@'%' identified by 'swordfish';",
        "mysqldump -h db -uroot -pswordfish shop",
        "machine git.example login ci password swordfish",
        "$config['db_password'] = 'swordfish';",
        "define('DB_PASSWORD', 'swordfish');",
        '<property name="db.password" value="swordfish"/>',
        "password = '''swordfish'''",
        'password = """swordfish"""',
        "location / {\n  proxy_set_header X-Api-Key swordfish;\n}",
        "Authorization: token swordfish",
        "--auth.basic=shop:swordfish",
        "SNMP_COMMUNITY=swordfish",
        "password            = swordfish",
        "<name>db.password</name>\n<value>swordfish</value>",
        "'dbpassword' => 'swordfish',",
        'tokens = ["blue", "swordfish"]',
        '[credentials]\nann = "blue"\nbob = "swordfish"\n',
        "redis-cli -h cache -a swordfish ping",
        "valkey-cli -a swordfish ping",
        "mysql -h db \\\n  -u root  -p-swordfish",
        "redis-cli -a 'blue; swordfish' ping",
        '[sealed.secrets] # ours\nsizes = [\n  [1],\n]\nann = "swordfish"',
        '<property name="password"><value>blue swordfish</value></property>',
        "<password>\n  <![CDATA[blue swordfish]]>\n</password>",
        'tokens = [\n  "swordfish", # ann\n]',
        'secrets = { ann = "${A}", bob = "swordfish" }',
        "mongodump --uri=mongodb://root:swordfish@db/x -p $X",
        'mysql -e "status\\G" -pswordfish',
        'redis-cli -a "swordfish',
        "sshpass -p 'swordfish' ssh db",
        "mariadb-dump -uroot -pswordfish shop",
        "sqlcmd -S db -U sa -P swordfish",
        '<entry key="db.password">swordfish</entry>',
        'tokens = [\n  "blue",\n  "swordfish",\n]',
        'secrets = { ann = "blue", bob = "swordfish" }',
        '[shop.Credentials]\r\n\r\nann = "blue"\r\n\r\nbob = swordfish:80',
        "jdbc:oracle:thin:shop/swordfish@db:1521/x",
    ],
)
def test_a_plain_password_is_found_in_the_syntax_of_other_tools(text):
    assert "swordfish" not in mask_field({"config": text})["config"]


def test_a_text_keeps_all_but_its_credential():
    text = "# shop\nurl: https://ci:swordfish@git.example/a?ref=main&token=marmalade\npassword: blue moon\n"
    masked = mask_field({"config": text})["config"]
    assert (
        re.sub(r"<secret \d+>", "*", masked)
        == "# shop\nurl: https://*@git.example/a?ref=main&token=*\npassword: *\n"
    )


def test_a_message_about_a_field_does_not_quote_its_credential():
    body = {"kind": "Pod", "env": [{"name": "API_TOKEN", "value": "swordfish"}]}
    result = Result(
        "error", "field-value", '"swordfish" is wrong', NOWHERE, "", Resource(body), ("env", 0, "value")
    )
    assert result.masked().message == '"***" is wrong'


@pytest.mark.parametrize(
    ("key", "entry", "is_shown"),
    [
        ("envs", ".env", True),
        ("files", "tls.key=certs/shop.key", True),
        ("files", "password=swordfish", False),
    ],
)
def test_a_missing_file_of_a_generated_secret_is_named(key, entry, is_shown, project, krm):
    project({"kustomization.yaml": f"secretGenerator: [{{name: login, {key}: ['{entry}']}}]"})
    done = krm("build", ".")
    assert "path-missing" in done.stderr
    assert (entry.rpartition("=")[2] in done.stderr) == is_shown


def test_the_rest_of_a_password_that_a_comma_cuts_is_not_named_as_a_field(project, krm):
    pod = (
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, image: a, env: [%s]}]}"
    )
    project(
        {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": pod % "{name: TOKEN, value: blue,swordfish}"}
    )
    report = krm("check").stdout
    assert "invalid-field" in report and "swordfish" not in report
