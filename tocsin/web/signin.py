"""A browser trades a token for a cookie. The page is plain HTML, so that nothing of the dashboard is served before."""

import re
from html import escape
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from tocsin.web.access import Right
from tocsin.web.api.needs import TheSite
from tocsin.web.gate import COOKIE
from tocsin.web.origins import is_https
from tocsin.web.tokens import SESSION_S

router = APIRouter(include_in_schema=False)

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Sign in · Tocsin</title>
<style>
  :root {{ color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }}
  form {{ display: grid; gap: .75rem; max-width: 24rem; margin: 20vh auto 0; padding: 0 1rem }}
  h1, p {{ margin: 0 }}
  input, button {{ font: inherit; padding: .5rem .75rem; border: 1px solid GrayText; border-radius: 6px }}
  button {{ background: #1f5fa8; border-color: #1f5fa8; color: white; cursor: pointer }}
  [role=alert] {{ color: light-dark(#b3261e, #ffb4ab) }}
</style>
<form method="post" action="/signin">
  <h1>Tocsin</h1>
  <label for="token">Your token</label>
  <input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
  <input name="next" type="hidden" value="{back}">
  <p role="alert">{problem}</p>
  <button>Sign in</button>
  <p><small>The operator makes one with <code>tocsin tokens create</code>.</small></p>
</form>
</html>"""


def _page(back: str, problem: str = "", status: int = 200) -> Response:
    return HTMLResponse(_PAGE.format(back=escape(back), problem=escape(problem)), status)


@router.get("/signin")
def form(back: Annotated[str, Query(alias="next")] = "/") -> Response:
    return _page(back)


@router.post("/signin")
def sign_in(
    request: Request,
    site: TheSite,
    token: Annotated[str, Form()] = "",
    back: Annotated[str, Form(alias="next")] = "/",
) -> Response:
    if not (caller := site.keyring.holder(token.strip())):
        return _page(back, "That token is unknown, expired or revoked. Ask the operator for another.", 401)
    if not caller.may(Right.READ):
        return _page(back, "That token can only send posts. Ask the operator for a viewer's or an analyst's.", 403)
    response = RedirectResponse(back if _OWN_PATH.fullmatch(back) else "/", 303)
    session = site.keyring.sign_in(caller)
    response.set_cookie(COOKIE, session, SESSION_S, httponly=True, secure=is_https(request, site.settings))
    return response


@router.post("/signout")
def sign_out(request: Request, site: TheSite) -> Response:
    site.keyring.sign_out(request.cookies.get(COOKIE, ""))
    response = RedirectResponse("/signin", 303)
    response.delete_cookie(COOKIE)
    return response
