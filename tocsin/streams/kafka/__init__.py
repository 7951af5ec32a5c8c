"""Kafka topics between the stages, through kafka-python."""

from importlib.util import find_spec

from tocsin.errors import InputError

if not (find_spec("kafka") and find_spec("faust")):
    raise InputError('Kafka needs the cluster extra. In the checkout, run: pip install -c constraints.txt ".[cluster]"')
