"""The Grafana dashboards: built here, provisioned from deploy/grafana, or pushed to a server."""

from importlib.util import find_spec

from tocsin.errors import InputError

if not (find_spec("grafana_foundation_sdk") and find_spec("grafana_api")):
    raise InputError('This needs the grafana extra. In the checkout, run: pip install -c constraints.txt ".[grafana]"')
