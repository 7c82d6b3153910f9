"""The Helm chart, in a real kube-apiserver. No kubelet runs, so the pod's command is also run by itself."""

import base64
import json
import os
import re
import secrets
import shlex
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
    """Runs kubectl, helm or a shell against the test's own API server, and no other."""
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
    environment = {
        "HOME": str(home),
        "KUBECONFIG": str(home / "config"),
        "PATH": f"{tools}:{os.environ['PATH']}",
    }

    def run(tool, *arguments, check=True, **options):
        return (output if check else attempt)(tool, *arguments, env=environment, **options)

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


def container_of(objects):
    return objects["Deployment"]["spec"]["template"]["spec"]["containers"][0]


def flags_of(objects):
    return dict(flag.partition("=")[::2] for flag in container_of(objects)["args"])


def test_resources_follow_the_workers(render):
    assert container_of(render(EVERY_VALUE))["resources"] == {
        "requests": {"cpu": "500m", "memory": "1Gi", "ephemeral-storage": "9Gi"},
        "limits": {"memory": "7Gi"},
    }


@pytest.mark.parametrize(
    ("value", "flags"),
    [
        ("limits.cpu=1", {"--workers": "1"}),
        ("limits.cpu=250m", {"--workers": "1"}),
        ("limits.cpu=1.5", {"--workers": "2"}),
        ("limits.cpu=8", {"--workers": "2"}),
        ("limits.memory=512Mi", {"--max-job-memory-bytes": None}),
        ("limits.memory=5G", {"--max-job-memory-bytes": None}),
        ("limits.memory=6000000000", {"--max-job-memory-bytes": "2GiB"}),
        ("requests.memory=20Gi", {"--max-job-memory-bytes": "2GiB"}),
        ("limits.ephemeral-storage=4Gi", {"--max-spool-bytes": "3072MiB"}),
        ("limits.ephemeral-storage=500Mi", {"--max-spool-bytes": "250MiB"}),
        ("limits.ephemeral-storage=1Ti", {"--max-spool-bytes": "8192MiB"}),
    ],
)
def test_the_pod_and_the_server_fit_a_given_resource(cluster, render, value, flags):
    objects = render(f"--set=resources.{value}")
    assert {name: flags_of(objects).get(name) for name in flags} == flags
    kind, name, given = re.split("[.=]", value, maxsplit=2)
    assert str(container_of(objects)["resources"][kind][name]) == given
    cluster("kubectl", "create", "--dry-run=server", "-f", "-", input=json.dumps(objects["Deployment"]))


def test_an_upgrade_keeps_the_token_and_each_release_has_its_own(cluster):
    def token(release):
        secret = json.loads(cluster("kubectl", "get", "secret", f"{release}-p2o-generated-token", "-o=json"))
        return base64.b64decode(secret["data"]["tokens"])

    for release in ("one", "two"):
        cluster("helm", "install", release, CHART)
    first = token("one")
    cluster("helm", "upgrade", "one", CHART, "--set=replicaCount=3")
    assert token("one") == first != token("two") and len(first) >= 32


def test_no_peers_means_no_access(render):
    policy = render("--set-json=networkPolicy.callers=[]")["NetworkPolicy"]["spec"]
    assert [rule["ports"] for rule in policy["ingress"]] == [[{"port": "metrics"}]]


def test_versions_agree(render):
    assert container_of(render())["image"] == "p2o:" + output(BIN / "p2o-server", "--version").split()[-1]


@pytest.mark.parametrize(
    "value",
    [
        "server.worker=4",
        "server.workers=0",
        "server.isolation=fork",
        "server.spoolGiB=10Gi",
        "server.flags.listen=127.0.0.1:1",
        "server.flags.allow-anonymous=1",
        "tls.clientCaSecretName=ca",
    ],
)
def test_the_schema_refuses(tools, value):
    assert "schema" in attempt(tools / "helm", "template", CHART, f"--set={value}").stderr


def as_local_flag(flag, folder):
    return re.sub(r"=0\.0\.0\.0:\d+", "=127.0.0.1:0", flag).replace("=/", f"={folder}/")


def mount_secrets(cluster, pod, folder):
    """Does the kubelet's part."""
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    for mount in pod["containers"][0]["volumeMounts"]:
        (target := folder / mount["mountPath"][1:]).mkdir(parents=True)
        if source := volumes[mount["name"]].get("secret"):
            secret = json.loads(cluster("kubectl", "get", "secret", source["secretName"], "-o=json"))
            for name, data in secret["data"].items():
                (target / name).write_bytes(base64.b64decode(data))


@pytest.fixture(scope="module")
def callers_files(cluster, tmp_path_factory):
    """Makes the Secrets of every_value.yaml, and the files for which the chart's notes ask."""
    folder = tmp_path_factory.mktemp("callers")
    key, certificate, token = folder / "caller.key", folder / "caller.crt", folder / "p2o-token"
    make_certificate(key, certificate)
    shutil.copy(certificate, folder / "p2o-ca.crt")
    token.write_text(secrets.token_hex())
    create = "kubectl", "create", "secret"
    cluster(*create, "tls", "server-tls", "--cert", certificate, "--key", key)
    cluster(*create, "generic", "callers-ca", f"--from-file=ca.crt={certificate}")
    cluster(*create, "generic", "tokens", f"--from-literal=tokens=registry: {token.read_text()}")
    return folder


INSTALLS = {
    "defaults": [],
    "every-value": [EVERY_VALUE],
    "own-tokens": ["--set=auth.tokenSecretName=tokens"],
    "tls": ["--set=tls.secretName=server-tls"],
    "certificates": ["--set=tls.secretName=server-tls,tls.clientCaSecretName=callers-ca"],
    "anonymous": ["--set=auth.allowAnonymous=true,server.isolation=thread"],
}


@pytest.mark.parametrize("release", INSTALLS)
def test_the_pod_serves_the_notes_command_and_no_stranger(
    cluster, callers_files, start_server, tmp_path, release
):
    cluster("helm", "install", release, CHART, *INSTALLS[release], "--set=server.shutdownDelaySeconds=2")
    deployment = json.loads(cluster("kubectl", "get", "deployment", f"{release}-p2o", "-o=json"))
    pod = deployment["spec"]["template"]["spec"]
    container = pod["containers"][0]
    assert ("--allow-anonymous" in container["args"]) == (release == "anonymous")
    mount_secrets(cluster, pod, tmp_path)
    server = start_server(*(as_local_flag(flag, tmp_path) for flag in container["args"]))

    home = shutil.copytree(callers_files, tmp_path / "home")
    *preparations, printed = re.findall(r"^  (\S.*)", cluster("helm", "get", "notes", release), re.MULTILINE)
    for line in preparations:
        cluster("sh", "-ec", line, cwd=home)
    service = f"{release}-p2o-headless"
    cluster("kubectl", "get", "service", service)
    real = {"p2o-client": BIN / "p2o-client", "MODEL": MODEL}
    words = [real.get(word, word) for word in shlex.split(printed)]
    address = words.index(f"{service}.models.svc:50051")
    # With the real name the client must get as far as its files, which are not here, and so open no socket.
    if release != "anonymous":
        assert "BAD_CREDENTIALS" in attempt(*words, "--json", cwd=tmp_path).stdout
    words[address] = server.address
    output(*words, cwd=home)
    assert (home / "model.onnx").read_bytes() == local_conversion(tmp_path)
    if release != "anonymous":
        proof = words.index("--token-file" if "--token-file" in words else "--tls-cert")
        assert attempt(*words[:proof], cwd=home).returncode == 3

    def probe(kind):
        check = container[f"{kind}Probe"]["grpc"]
        assert f"--health-listen=0.0.0.0:{check['port']}" in container["args"]
        channel = grpc.insecure_channel(server.bound("health_listen"))
        return HealthStub(channel).Check(HealthCheckRequest(service=check.get("service", ""))).status

    assert probe("startup") == probe("liveness") == probe("readiness") == HealthCheckResponse.SERVING
    server.process.terminate()
    eventually(lambda: probe("readiness") == HealthCheckResponse.NOT_SERVING)
    assert probe("liveness") == HealthCheckResponse.SERVING
    assert server.process.wait() == 0
