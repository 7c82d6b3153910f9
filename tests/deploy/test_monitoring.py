"""The alert rules and the dashboard, on a real Prometheus that scrapes a real server."""

import json
import math
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlencode

import yaml
from programs import BIN, CHART, MODEL, attempt, children, eventually, free_address, open_url, output, running

ALERTS = CHART / "files/alerts.yaml"
DASHBOARD = json.loads((CHART / "files/dashboard.json").read_text())


class Prometheus:
    def __init__(self, address):
        self.address = address

    def get(self, path, **parameters):
        return json.load(open_url(f"http://{self.address}/api/v1/{path}?{urlencode(parameters)}"))["data"]

    def values(self, query):
        return [float(series["value"][1]) for series in self.get("query", query=query)["result"]]

    def is_scraping(self):
        try:
            return self.values("count_over_time(p2o_build_info[1m]) >= 2")
        except URLError:
            return False

    def rules(self, group):
        return next(each["rules"] for each in self.get("rules")["groups"] if each["name"] == group)

    def alerts(self, group, *states):
        return {rule["name"]: rule["alerts"] for rule in self.rules(group) if rule["state"] in states}


@contextmanager
def scraping(server, tools, folder):
    """It loads the rules as they are, and also as the group "fast", in which minutes are seconds."""
    fast = re.sub(r"(\[|for: )(\d+)m", r"\1\2s", ALERTS.read_text()).replace("name: p2o", "name: fast")
    # With equal labels both groups would write one series of ALERTS, and the later write could be refused.
    (folder / "fast.yaml").write_text(fast.replace("severity: ", "severity: fast-"))
    target = {
        "targets": [server.bound("metrics_listen")],
        "labels": {"namespace": "models", "service": "p2o"},
    }
    settings = {
        "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
        "rule_files": [str(ALERTS), "fast.yaml"],
        "scrape_configs": [{"job_name": "p2o", "static_configs": [target]}],
    }
    (folder / "prometheus.yaml").write_text(yaml.safe_dump(settings))
    prometheus = Prometheus(free_address())
    flags = (
        f"--config.file={folder / 'prometheus.yaml'}",
        f"--storage.tsdb.path={folder / 'samples'}",
        f"--web.listen-address={prometheus.address}",
    )
    with running(folder / "prometheus.log", tools / "prometheus", *flags):
        eventually(prometheus.is_scraping)
        yield prometheus


def conversion(server, folder, model=MODEL):
    return [BIN / "p2o-client", "convert", model, "-o", folder / "out.onnx", "--server", server.address]


def working_process(parent, spools):
    """The one below `parent` that holds a job's spool, if any."""
    with suppress(FileNotFoundError, ProcessLookupError):
        for child in children(parent):
            if any(file.readlink().parent == spools for file in Path(f"/proc/{child}/fd").iterdir()):
                return child
            if found := working_process(child, spools):
                return found
    return None


def slow_model(folder):
    """The sample, with its last result passed through many more operators."""
    file = shutil.copytree(MODEL, folder) / "inference.json"
    graph = json.loads(file.read_text())
    operators = graph["program"]["regions"][0]["blocks"][0]["ops"]
    fetch = operators.pop()
    for number in range(1000, 101_000):
        operators.append({"#": "1.sin", "I": fetch["I"], "O": [{"%": number, "TT": {"#": "unknown"}}]})
        fetch["I"] = [{"%": number}]
    operators.append(fetch)
    file.write_text(json.dumps(graph))
    return folder


def test_every_query_of_the_dashboard_has_data(start_server, tools, tmp_path):
    server = start_server()
    with scraping(server, tools, tmp_path) as prometheus:
        output(*conversion(server, tmp_path))
        eventually(lambda: prometheus.values('p2o_requests_total{rpc="Convert", code="OK"} > 0'))

        variables = {"$__rate_interval": "5m", "$__range": "1h"}

        def expanded(query):
            return re.sub(r"\$\w+", lambda name: variables[name[0]], query)

        for variable in DASHBOARD["templating"]["list"]:
            if variable["type"] == "query":
                series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
                (value,) = prometheus.get(f"label/{label}/values", **{"match[]": expanded(series)})
                variables[f"${variable['name']}"] = value
        for panel in DASHBOARD["panels"]:
            for target in panel["targets"]:
                result = prometheus.get("query", query=expanded(target["expr"]))["result"]
                assert any(math.isfinite(float(series["value"][1])) for series in result), panel["title"]
                legend = set(re.findall(r"{{(\w+)}}", target["legendFormat"]))
                assert legend <= result[0]["metric"].keys(), panel["title"]


def test_every_alert_fires_for_its_cause(start_server, slow_upload, tools, tmp_path):
    (spools := tmp_path / "spools").mkdir()
    server = start_server(
        "--workers=1", "--max-queue=1", f"--spool-dir={spools}", "--max-spool-bytes=100000000"
    )
    with scraping(server, tools, tmp_path) as prometheus:
        untested = {rule["name"] for rule in prometheus.rules("p2o")}

        def expect(*names, meanwhile=lambda: None):
            def are_firing():
                meanwhile()
                return prometheus.alerts("fast", "firing").keys() >= set(names)

            assert not prometheus.alerts("p2o", "pending", "firing").keys() & untested - set(names)
            eventually(are_firing)
            # The real rules have noticed too, and only wait out their minutes.
            alerts = eventually(lambda: [prometheus.alerts("p2o", "pending", "firing")[n] for n in names])
            assert not re.search("<no value>|error expanding", json.dumps(alerts))
            untested.difference_update(names)

        # Neither sound models nor bad ones raise any.
        (tmp_path / "bad.json").write_text((MODEL / "inference.json").read_text().replace("1.relu", "1.odd"))
        output(*conversion(server, tmp_path))
        (tmp_path / "bad.pdiparams").write_bytes((MODEL / "inference.pdiparams").read_bytes())
        assert attempt(*conversion(server, tmp_path, tmp_path / "bad.json")).returncode == 1
        eventually(lambda: prometheus.values('rate(p2o_requests_total{code="FAILED_PRECONDITION"}[1m]) > 0'))
        time.sleep(2)
        assert not prometheus.alerts("p2o", "pending", "firing")

        # The worker hangs with one job, while another waits. Then it dies.
        first = subprocess.Popen(conversion(server, tmp_path, slow_model(tmp_path / "slow")))
        worker = eventually(lambda: working_process(server.process.pid, spools))
        try:
            os.kill(worker, signal.SIGSTOP)
            second = subprocess.Popen(conversion(server, tmp_path))
            eventually(lambda: server.metric("p2o_queue_length") == 1)
            time.sleep(11)
        finally:
            os.kill(worker, signal.SIGKILL)
        assert (first.wait(), second.wait()) == (3, 0)
        expect("P2oSlowQueue", "P2oWorkerCrashed", "P2oInternalErrors")

        with slow_upload(server, megabytes=91):
            expect("P2oSpoolNearlyFull")
            expect(
                "P2oRefusingCalls", meanwhile=lambda: attempt(*conversion(server, tmp_path), "--timeout=1")
            )

        server.process.kill()
        expect("P2oServerDown", "P2oDown")
        assert not untested
        assert [rule for rule in prometheus.rules("p2o") if rule["health"] != "ok"] == []
