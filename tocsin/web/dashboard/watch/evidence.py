"""The posts behind an alert or a cell. They are read, and that is audited, only when the officer opens them."""

from collections.abc import Awaitable, Callable

from tocsin.alerts.evidence import Exhibit
from tocsin.web.access import Right
from tocsin.web.dashboard import kit, words
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.kit import div, span, tag
from tocsin.web.service import review

_PAGE = 10


class Evidence:
    def __init__(self, frame: Frame, signal: str, read: Callable[[], Awaitable[list[Exhibit]]]) -> None:
        self._frame, self._signal, self._read = frame, signal, read
        self._waiting: list[Exhibit] = []
        self._open = False
        with tag("section", "evidence"):
            if not frame.caller.may(Right.EVIDENCE):
                tag("h3", "", "Evidence")
                tag("p", "soft", "A viewer does not see posts. To read them, sign in with an analyst's token.")
                return
            with kit.button("", self._toggle, "disclosure", aria_expanded=False) as self._toggler:
                kit.icon("chevron_right")
                tag("strong", "", "Evidence")
                span("soft", "may be distressing; opening is logged")
            self._posts = div("posts")
            self._more = kit.button("", self._list, "action more")
            self._more.visible = False

    async def _toggle(self) -> None:
        self._waiting, self._open = ([], False) if self._open else (await self._read(), True)
        if self._posts.is_deleted:
            return
        kit.set_attributes(self._toggler, aria_expanded=self._open)
        with self._posts.clear():
            if self._open and not self._waiting:
                tag("p", "soft", "No text is kept: none was flagged, or it has expired or been deleted.")
        self._list()
        if self._open:
            kit.call(self._toggler, "scrollIntoView()")

    def _list(self) -> None:
        with self._posts:
            for post in self._waiting[:_PAGE]:
                self._post(post)
        del self._waiting[:_PAGE]
        self._more.text, self._more.visible = f"Show more ({len(self._waiting):,} left)", bool(self._waiting)

    def _post(self, post: Exhibit) -> None:
        async def label(answer: str) -> None:
            await self._frame.act(review.label, post.post, {self._signal: answer == "yes"})
            answers.show(answer)

        copies = f" · {post.copies:,} copies" * (post.copies > 1)
        with tag("article", "post"):
            tag("p", "text", post.text, dir=words.direction(post.text))
            tag("p", "soft", f"{words.moment(post.time_ms)} · {post.source} · placed by {post.basis}{copies}")
            with div("line soft"):
                span("", f"Model score {post.score:.2f}, unverified")
                if self._frame.caller.may(Right.TRIAGE):
                    span("question", question := f"{words.signal(self._signal)}?")
                    answers = kit.Switch(question, {"yes": "Yes", "no": "No"}, label, "switch small")
