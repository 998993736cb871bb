"""The rules behind the gates that later releases switch on, beside a server of 1.34 that has them on."""

from tests.apiserver.live_server import running_live_server
from tests.apiserver.samples import objects_in
from tests.apiserver.test_releases import autoscaler, pod, service
from tests.apiserver.verdicts import Case, compare, disagreements, score
from tests.support.peers import require

GATES = "ContainerRestartRules EnvFiles HPAScaleToZero ImageVolume RelaxedServiceNameValidation"
RULE = "restartPolicyRules: [{action: Restart, exitCodes: {operator: %s, values: [42]}}]"
FROM_FILE = "env: [{name: A, valueFrom: {fileKeyRef: {volumeName: %s, path: %s, key: A}}}]"
OBJECTS = [
    autoscaler(),
    autoscaler("[]"),
    service("3d"),
    service("3_d"),
    pod("volumes: [{name: a, image: {reference: b}}]", "volumeMounts: [{name: a, mountPath: /a}]"),
    pod("volumes: [{name: a, image: {reference: b}, emptyDir: {}}]"),
    pod(container="restartPolicy: Never"),
    pod(container="restartPolicy: Sometimes"),
    pod("initContainers: [{name: b, image: b, restartPolicy: OnFailure}]"),
    pod(container=f"restartPolicy: Never, {RULE % 'In'}"),
    pod(container=f"restartPolicy: Never, {RULE % 'Near'}"),
    pod(container=RULE % "In"),
    pod("volumes: [{name: a, emptyDir: {}}]", FROM_FILE % ("a", "a.env")),
    pod("volumes: [{name: a, emptyDir: {}}]", FROM_FILE % ("a", "../a.env")),
    pod("volumes: [{name: a, emptyDir: {}}]", FROM_FILE % ("A", "a.env")),
]


def test_it_says_what_the_server_says():
    for program in ("etcd", "kube-apiserver", "openssl"):
        require(program)
    with running_live_server(gates=GATES.split()) as server:
        bodies = objects_in("\n---\n".join(OBJECTS).encode())
        cases = [Case("a gate", str(body["spec"]), server.refusal(body), body) for body in bodies]
    comparisons = compare(cases, [], server.release, GATES.split())
    assert disagreements(comparisons) == ""
    assert score(comparisons).accepted == 7
