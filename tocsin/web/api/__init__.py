"""`/api/v1`. Routes only translate: the logic is in `tocsin.web.service`."""

from fastapi import APIRouter

ROUTERS: tuple[APIRouter, ...] = ()
