"""For a supervisor and for Prometheus."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from tocsin.errors import TocsinError, UnavailableError
from tocsin.web.api.needs import TheSite
from tocsin.web.responses import NO_STORE

router = APIRouter(tags=["health"])


@router.get("/healthz", openapi_extra={"security": []})
def healthz(site: TheSite) -> dict[str, str]:
    """200 whenever the store answers. It needs no token, and says nothing of the feeds."""
    try:
        site.store.identity()
    except TocsinError:
        raise UnavailableError(NO_STORE) from None
    return {"status": "ok"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(site: TheSite) -> Response:
    """For Prometheus. TOCSIN_METRICS_TOKEN opens this and nothing else."""
    return Response(generate_latest() + generate_latest(site.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
