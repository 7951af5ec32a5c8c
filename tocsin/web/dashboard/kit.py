"""Plain HTML elements. Text and attributes travel as data, so nothing here can be read as markup."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

from nicegui import ui
from nicegui.elements.mixins.text_element import TextElement

T = TypeVar("T")
Tag = TextElement
Handler = Callable[..., Any]
_UNSEEN: Any = object()


def tag(kind: str, classes: str = "", text: str = "", /, **attributes: object) -> Tag:
    element = Tag(tag=kind, text=text).classes(classes)
    return set_attributes(element, **attributes)


def set_attributes(element: Tag, **attributes: object) -> Tag:
    """`aria_label` stands for `aria-label`."""
    for name, value in attributes.items():
        if element.props.get(key := name.replace("_", "-")) != value:
            element.props[key] = value
    return element


def call(element: ui.element, method: str) -> None:
    """For what is no attribute: focus, scrolling, and what a field holds."""
    element.client.run_javascript(f"getHtmlElement({element.id})?.{method}")


def div(classes: str = "", text: str = "", /, **attributes: object) -> Tag:
    return tag("div", classes, text, **attributes)


def span(classes: str = "", text: str = "", /, **attributes: object) -> Tag:
    return tag("span", classes, text, **attributes)


def icon(name: str) -> Tag:
    return span("material-icons icon", name, aria_hidden="true")


def button(text: str, on_click: Handler, classes: str = "action", **attributes: object) -> Tag:
    return tag("button", classes, text, type="button", **attributes).on("click", on_click, [])


def icon_button(name: str, label: str) -> Tag:
    return tag("button", "tool material-icons", name, type="button", title=label, aria_label=label)


def select(options: Mapping[str, str], chosen: str = "", **attributes: object) -> Tag:
    with tag("select", **attributes) as element:
        for value, text in options.items():
            tag("option", "", text, value=value, selected=value == chosen)
    return element


def on_value(element: Tag, event: str, handler: Callable[[str], Any], throttle_s: float = 0) -> None:
    emit = "(event) => emit(event.target.value)"
    element.on(event, lambda sent: handler(str(sent.args)), js_handler=emit, throttle=throttle_s)


def form(classes: str, on_submit: Callable[[dict[str, str]], Any]) -> Tag:
    """The handler gets each named field, and the button that was pressed."""
    emit = "(event) => emit(Object.fromEntries(new FormData(event.target, event.submitter)))"
    return tag("form", classes).on(
        "submit.prevent", lambda sent: on_submit({name: str(text) for name, text in sent.args.items()}), js_handler=emit
    )


def empty(title: str, advice: str) -> Tag:
    with div("empty") as element:
        tag("strong", "", title)
        prose(advice)
    return element


def prose(text: str, classes: str = "") -> Tag:
    """Messages quote commands in backticks."""
    with tag("p", classes) as element:
        for at, part in enumerate(text.split("`")):
            tag("code" if at % 2 else "span", "", part)
    return element


def title(heading: str, lead: str) -> Tag:
    """Returns the place for the page's controls."""
    with tag("header", "page-title"):
        with div():
            tag("h1", "", heading)
            tag("p", "soft", lead)
        return div("line")


def card(heading: str) -> Tag:
    with tag("section", "card"):
        tag("h2", "", heading)
        return div()


def lamp(tone: str, text: str) -> Tag:
    return span(f"lamp {tone}", text)


def facts(rows: Mapping[str, str]) -> None:
    with tag("dl", "facts"):
        for name, fact in rows.items():
            tag("dt", "", name)
            tag("dd", "", fact)


def figure(value: str, caption: str, classes: str = "") -> None:
    with div(f"figure {classes}"):
        tag("strong", "", value)
        span("", caption)


def table(headings: Iterable[str], numeric: Iterable[str] = ()) -> Tag:
    """Returns the body, to be filled with rows."""
    with div("scroller"), tag("table"):
        with tag("thead"), tag("tr"):
            for heading in headings:
                tag("th", "number" if heading in numeric else "", heading, scope="col")
        return tag("tbody")


class Region(Generic[T]):
    """Is drawn again only when its data differs, so a page at rest sends nothing."""

    def __init__(self, element: ui.element, draw: Callable[[T], object]) -> None:
        self.element, self._draw, self._shown = element, draw, _UNSEEN

    def show(self, data: T) -> None:
        if data != self._shown and not self.element.is_deleted:
            self._shown = data
            with self.element.clear():
                self._draw(data)


class Switch:
    """Buttons of which one is pressed. They stay in place, and so keep the keyboard's focus."""

    def __init__(self, label: str, options: Mapping[str, str], on_pick: Callable[[str], Any], classes: str = "switch"):
        def option(value: str) -> Tag:
            return button(options[value], lambda: on_pick(value), "")

        with div(classes, role="group", aria_label=label):
            self.buttons = {value: option(value) for value in options}

    def show(self, chosen: str, counts: Mapping[str, int] | None = None) -> None:
        for value, element in self.buttons.items():
            set_attributes(element, aria_pressed=value == chosen, data_count=counts and f"{counts[value]:,}")
