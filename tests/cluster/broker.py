"""A real Apache Kafka in KRaft mode, on loopback, from the jars that `make test-cluster` fetches."""

import subprocess
from pathlib import Path

import trustme
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key
from kafka import KafkaAdminClient, errors

from tests.support import free_port, wait_for

JARS = Path(__file__).parents[2] / "build/kafka"
# A broker that lives for minutes would spend them in the optimising compiler.
_JAVA_OPTIONS = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
USER, PASSWORD = "tocsin", "only-for-the-tests"


class Broker:
    """`address` is open; `secure_address` needs TLS and a SCRAM login."""

    def __init__(self, folder):
        assert JARS.is_dir(), "Run `make test-cluster`, or set TOCSIN_TEST_KAFKA."
        self.address, self.secure_address, controller = (f"127.0.0.1:{free_port()}" for _ in range(3))
        self.ca_file = folder / "ca.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        key = authority.issue_cert("127.0.0.1")
        private = load_pem_private_key(key.private_key_pem.bytes(), None)
        pkcs8 = private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (folder / "broker.pem").write_bytes(pkcs8 + key.cert_chain_pems[0].bytes())
        clients = f"PLAINTEXT://{self.address},SECURE://{self.secure_address}"
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{clients},CONTROLLER://{controller}",
            "advertised.listeners": clients,
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL",
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.secure.scram-sha-512.sasl.jaas.config": (
                "org.apache.kafka.common.security.scram.ScramLoginModule required;"
            ),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": folder / "broker.pem",
            "log.dirs": folder / "log",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 4000,
        }
        self._config = folder / "server.properties"
        self._config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        self._log = folder / "broker.log"
        self._java = ["java", *_JAVA_OPTIONS, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", f"{JARS}/*"]
        login = f"SCRAM-SHA-512=[name={USER},password={PASSWORD}]"
        arguments = ["format", "-t", "dG9jc2luLXRlc3QtYnJva2", "-c", self._config, "--add-scram", login]
        subprocess.run([*self._java, "kafka.tools.StorageTool", *arguments], check=True, stdout=subprocess.DEVNULL)

    def _answers(self):
        assert self.process.poll() is None, self._log.read_text()
        try:
            KafkaAdminClient(bootstrap_servers=self.address, bootstrap_timeout_ms=1000).close()
        except errors.KafkaError:
            return False
        return True

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen([*self._java, "kafka.Kafka", self._config], stdout=log, stderr=log)
        wait_for(self._answers)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()
