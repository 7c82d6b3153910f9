"""The Helm chart, in a real kube-apiserver. No kubelet runs, so the pod's command is also run by itself."""

import json
import os
import re
import secrets
import shutil
from pathlib import Path

import grpc
import pytest
import yaml
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from programs import (
    BIN,
    CHART,
    MODEL,
    attempt,
    eventually,
    free_address,
    local_conversion,
    make_certificate,
    output,
    running,
)

HERE = Path(__file__).parent
EVERY_VALUE = f"--values={HERE / 'every_value.yaml'}"


def kubeconfig(address, certificate, token):
    cluster = {"server": f"https://{address}", "certificate-authority": str(certificate)}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }


@pytest.fixture(scope="module")
def cluster(tools, tmp_path_factory):
    """Runs kubectl or helm against the test's own API server, and no other."""
    home = tmp_path_factory.mktemp("cluster")
    key, certificate, token = home / "key", home / "certificate", secrets.token_hex()
    make_certificate(key, certificate)
    (home / "tokens").write_text(f"{token},test,test,system:masters\n")
    store, peer, address = f"http://{free_address()}", f"http://{free_address()}", free_address()
    (home / "config").write_text(json.dumps(kubeconfig(address, certificate, token)))
    etcd = [
        f"--data-dir={home / 'etcd'}",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    ]
    api_server = [
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={address.split(':')[1]}",
        f"--tls-cert-file={certificate}",
        f"--tls-private-key-file={key}",
        f"--token-auth-file={home / 'tokens'}",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--service-account-issuer=test",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]
    environment = {"HOME": str(home), "KUBECONFIG": str(home / "config"), "PATH": os.environ["PATH"]}

    def run(tool, *arguments, check=True, **options):
        return (output if check else attempt)(tools / tool, *arguments, env=environment, **options)

    with (
        running(home / "etcd.log", tools / "etcd", *etcd),
        running(home / "api.log", tools / "kube-apiserver", *api_server),
    ):
        eventually(lambda: run("kubectl", "get", "--raw=/readyz", check=False).returncode == 0, seconds=300)
        run("kubectl", "create", "-f", HERE / "operator_kinds.yaml")
        run("kubectl", "wait", "--for=condition=Established", "crd", "--all")
        run("kubectl", "create", "namespace", "models")
        profile = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        run("kubectl", "label", "namespace", "models", *profile)
        run("kubectl", "config", "set-context", "--current", "--namespace=models")
        yield run


@pytest.fixture
def render(tools):
    """The chart's objects by kind. Of the two Services it gives the headless one."""

    def objects(*options):
        text = output(tools / "helm", "template", "p2o", CHART, "--namespace=models", *options)
        return {each["kind"]: each for each in yaml.safe_load_all(text) if each}

    return objects


@pytest.mark.parametrize(
    ("release", "options"),
    [("plain", []), ("full", [EVERY_VALUE]), ("n" * 53, ["--set=server.isolation=thread"])],
    ids=["defaults", "every value", "longest name"],
)
def test_installs_under_the_restricted_profile(cluster, release, options):
    cluster("helm", "lint", "--strict", CHART, *options)
    cluster("helm", "install", release, CHART, *options)
    manifest = cluster("helm", "get", "manifest", release)
    # Strict about unknown fields, and a Deployment that breaks the profile gets a warning.
    cluster("kubectl", "replace", "--validate=strict", "--warnings-as-errors", "-f", "-", input=manifest)

    deployment = next(each for each in yaml.safe_load_all(manifest) if each and each["kind"] == "Deployment")
    pod = {"apiVersion": "v1", "kind": "Pod", **deployment["spec"]["template"]}
    pod["metadata"]["generateName"] = "pod-"
    cluster("kubectl", "create", "-f", "-", input=json.dumps(pod))
    del pod["spec"]["securityContext"]["seccompProfile"]
    refusal = cluster("kubectl", "create", "-f", "-", input=json.dumps(pod), check=False).stderr
    assert 'violates PodSecurity "restricted' in refusal


def test_objects_find_each_other(render):
    objects = render(EVERY_VALUE)
    deployment, service, monitor = (
        objects["Deployment"],
        objects["Service"],
        objects["ServiceMonitor"]["spec"],
    )
    pod = deployment["spec"]["template"]
    for selector in (
        service["spec"]["selector"],
        objects["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"],
        objects["NetworkPolicy"]["spec"]["podSelector"]["matchLabels"],
    ):
        assert selector and selector.items() <= pod["metadata"]["labels"].items()
    targets = {port["name"]: port["targetPort"] for port in service["spec"]["ports"]}
    allowed = {rule["ports"][0]["port"] for rule in objects["NetworkPolicy"]["spec"]["ingress"]}
    assert (
        set(targets.values()) == allowed <= {port["name"] for port in pod["spec"]["containers"][0]["ports"]}
    )
    assert service["spec"]["clusterIP"] == "None"

    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["endpoints"][0]["port"] in targets
    job, name = service["metadata"]["labels"][monitor["jobLabel"]], service["metadata"]["name"]
    for rule in objects["PrometheusRule"]["spec"]["groups"][0]["rules"]:
        assert f'job="{job}", namespace="models", service="{name}"' in rule["expr"]
    assert json.loads(objects["ConfigMap"]["data"]["p2o.json"])["panels"]

    assert (
        objects["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
    )
    assert "replicas" not in deployment["spec"]


def test_resources_follow_the_workers(render):
    assert render(EVERY_VALUE)["Deployment"]["spec"]["template"]["spec"]["containers"][0]["resources"] == {
        "requests": {"cpu": "500m", "memory": "1Gi", "ephemeral-storage": "41Gi"},
        "limits": {"memory": "7Gi"},
    }


def test_no_peers_means_no_access(render):
    policy = render("--set-json=networkPolicy.callers=[]")["NetworkPolicy"]["spec"]
    assert [rule["ports"] for rule in policy["ingress"]] == [[{"port": "metrics"}]]


def test_versions_agree(render):
    image = render()["Deployment"]["spec"]["template"]["spec"]["containers"][0]["image"]
    assert image == "p2o:" + output(BIN / "p2o-server", "--version").split()[-1]


@pytest.mark.parametrize(
    "value",
    [
        "server.worker=4",
        "server.workers=0",
        "server.isolation=fork",
        "server.spoolGiB=10Gi",
        "server.flags.listen=127.0.0.1:1",
        "tls.clientCaSecretName=ca",
    ],
)
def test_the_schema_refuses(tools, value):
    assert "schema" in attempt(tools / "helm", "template", CHART, f"--set={value}").stderr


def as_local_flag(flag, folder):
    return re.sub(r"=0\.0\.0\.0:\d+", "=127.0.0.1:0", flag).replace("=/", f"={folder}/")


@pytest.mark.parametrize("options", [[], [EVERY_VALUE], ["--set=server.isolation=thread"]])
def test_the_pods_command_serves_and_its_probes_answer(render, start_server, tmp_path, options):
    container = render(*options)["Deployment"]["spec"]["template"]["spec"]["containers"][0]
    for mount in container["volumeMounts"]:
        (tmp_path / mount["mountPath"][1:]).mkdir(parents=True)
    access = []
    if EVERY_VALUE in options:
        key, certificate = tmp_path / "secrets/tls/tls.key", tmp_path / "secrets/tls/tls.crt"
        make_certificate(key, certificate)
        shutil.copy(certificate, tmp_path / "secrets/client-ca/ca.crt")
        (tokens := tmp_path / "secrets/auth/tokens").write_text(secrets.token_hex())
        access = [
            "--tls-ca",
            certificate,
            "--tls-cert",
            certificate,
            "--tls-key",
            key,
            "--token-file",
            tokens,
        ]
    server = start_server(*(as_local_flag(flag, tmp_path) for flag in container["args"]))

    def probe(kind):
        check = container[f"{kind}Probe"]["grpc"]
        assert f"--health-listen=0.0.0.0:{check['port']}" in container["args"]
        channel = grpc.insecure_channel(server.bound("health_listen"))
        return HealthStub(channel).Check(HealthCheckRequest(service=check.get("service", ""))).status

    assert probe("startup") == probe("liveness") == probe("readiness") == HealthCheckResponse.SERVING
    convert = BIN / "p2o-client", "convert", MODEL, "-o", tmp_path / "out.onnx", "--server", server.address
    output(*convert, *access)
    assert (tmp_path / "out.onnx").read_bytes() == local_conversion(tmp_path)
    if access:
        assert attempt(*convert, *access[:-2]).returncode == 3

    server.process.terminate()
    eventually(lambda: probe("readiness") == HealthCheckResponse.NOT_SERVING)
    assert probe("liveness") == HealthCheckResponse.SERVING
    assert server.process.wait() == 0
