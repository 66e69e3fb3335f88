"""Working out, from a page's own styles, whether a browser would show an element's text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import tinycss2
from tinycss2 import color4

from pincite.pipelines.parse.sight import BLACK, MIN_CONTRAST, MIN_POINTS, WHITE, Colour, contrast
from pincite.schemas.records import Technique

_PIXELS = {"px": 1, "": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "rem": 16, "vw": 12, "vh": 8}
_LENGTH = re.compile(r"(-?[\d.]*\d(?:e-?\d+)?)([a-z%]*)")
_FAR = 900  # pixels: further than this, an element has left the window
_COLLAPSING = re.compile(
    r"scale[xy]?\(\s*0*(?:\.0\d*)?\s*[,)]|inset\(\s*(?:[5-9]\d|100)%|circle\(\s*0[a-z%]*[\s)]|rect\((?:\s*[01](?:px)?\s*,?){4}\)"
)


@dataclass(frozen=True)
class Look:
    """What an element's text inherits."""

    colour: Colour = BLACK
    alpha: float = 1
    opacity: float = 1
    background: Colour | None = WHITE  # None: a picture
    pixels: float = 16
    invisible: bool = False
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def hidden_by(self) -> Technique | None:
        strength = self.alpha * self.opacity
        if self.invisible:
            return "hidden-markup"
        if strength * 255 < MIN_CONTRAST:
            return "transparent"
        if self.pixels * 0.75 < MIN_POINTS:
            return "too-small"
        is_faint = self.background is not None and contrast(self.colour, self.background) * strength < MIN_CONTRAST
        return "background-colour" if is_faint else None


def screen_rules(stylesheet: str) -> str:
    """The sheet with the rules that apply on a desktop screen lifted out of their @ blocks."""
    rules = []
    for rule in tinycss2.parse_stylesheet(stylesheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule":
            rules.append(rule.serialize())
        elif rule.type == "at-rule" and rule.content and rule.lower_at_keyword in ("media", "supports", "layer"):
            condition = tinycss2.serialize(rule.prelude).lower()
            if not re.search(r"print|dark|max-width:\s*(?:\d{1,3}px|\d{1,2}r?em)", condition) or re.search(
                r"not print|screen\s*,|,\s*screen", condition
            ):
                rules.append(screen_rules(tinycss2.serialize(rule.content)))
    return "\n".join(rules)


def styled(inherited: Look, attributes: Mapping[str, str]) -> tuple[Look, Technique | None]:
    """The element's look, and what hides it together with everything inside it, if anything does."""
    style = {
        name: attributes[old]
        for old, name in (("color", "color"), ("text", "color"), ("bgcolor", "background"))
        if old in attributes
    }
    declarations = [
        item
        for item in tinycss2.parse_blocks_contents(attributes.get("style", ""), skip_comments=True)
        if item.type == "declaration"
    ]
    style |= {
        item.lower_name: tinycss2.serialize(item.value).strip().lower()
        for item in sorted(declarations, key=lambda item: item.important)
    }
    variables = {**inherited.variables, **{name: value for name, value in style.items() if name.startswith("--")}}
    style = {
        name: re.sub(r"var\(\s*(--[\w-]+)\s*(?:,([^)]*))?\)", lambda use: variables.get(use[1], use[2] or ""), value)
        for name, value in style.items()
    }
    look = _painted(replace(inherited, variables=variables), style)
    return look, "hidden-markup" if "hidden" in attributes and "display" not in style else _removed_by(
        style, look.pixels
    )


def _painted(look: Look, style: Mapping[str, str]) -> Look:
    if found := _colour(style.get("-webkit-text-fill-color") or style.get("color", "")):
        look = replace(look, colour=found[0], alpha=found[1])
    background = (
        f"{style.get('background', '')} {style.get('background-color', '')} {style.get('background-image', '')}"
    )
    if re.search(r"url\(|gradient\(", background):
        is_text_pattern = "text" in style.get("background-clip", "") + style.get("-webkit-background-clip", "")
        look = replace(look, background=None, alpha=1 if is_text_pattern else look.alpha)
    elif "currentcolor" in background:
        look = replace(look, background=look.colour)
    elif (found := _colour(background)) and found[1] > 0.5:
        look = replace(look, background=found[0])
    shorthand = re.search(r"(?<![\w.])(?:0|[\d.]+(?:px|pt|r?em|%))(?=[\s/])", style.get("font", ""))
    if (
        pixels := _pixels(style.get("font-size") or (shorthand[0] if shorthand else ""), look.pixels, look.pixels)
    ) is not None:
        look = replace(look, pixels=pixels)
    filtered = re.search(r"opacity\((.*?)\)", style.get("filter", ""))
    if (opacity := _pixels(style.get("opacity") or (filtered[1] if filtered else ""), 1, 1)) is not None:
        look = replace(look, opacity=look.opacity * min(1, opacity))
    if "visibility" in style:
        look = replace(look, invisible=style["visibility"] in ("hidden", "collapse"))
    return look


def _removed_by(style: Mapping[str, str], em: float) -> Technique | None:
    def lengths(*names: str) -> list[float]:
        return [length for name in names if (length := _pixels(style.get(name, ""), em, 1200)) is not None]

    if style.get("display") == "none" or style.get("content-visibility") == "hidden":
        return "hidden-markup"
    offsets = lengths("left", "right", "top", "bottom") if style.get("position", "static") != "static" else []
    offsets += [
        _pixels(shift, em, 1200) or 0
        for shift in re.findall(r"translate[xy]?\(\s*([^,)]+)", style.get("transform", ""))
    ]
    if any(offset < -_FAR / 2 for offset in offsets + lengths("text-indent", "margin-left", "margin-top")) or any(
        offset > 5 * _FAR for offset in offsets
    ):
        return "off-page"
    is_cropped = any(style.get(name) in ("hidden", "clip") for name in ("overflow", "overflow-x", "overflow-y"))
    is_collapsed = any(length <= 2 for length in lengths("width", "height", "max-width", "max-height"))
    shapes = " ".join(style.get(name, "") for name in ("transform", "clip", "clip-path"))
    return "covered-or-clipped" if (is_cropped and is_collapsed) or _COLLAPSING.search(shapes) else None


def _colour(value: str) -> tuple[Colour, float] | None:
    for token in tinycss2.parse_component_value_list(value):
        parsed = color4.parse_color(token)
        if isinstance(parsed, color4.Color) and parsed.space in ("srgb", "hsl", "hwb"):
            red, green, blue = (255 * (channel or 0) for channel in parsed.to("srgb").coordinates)
            return (red, green, blue), parsed.alpha
    return None


def _pixels(value: str, em: float, whole: float) -> float | None:
    match = _LENGTH.fullmatch(value.strip())
    unit = match and {**_PIXELS, "em": em, "ex": em / 2, "ch": em / 2, "%": whole / 100}.get(match[2])
    return float(match[1]) * unit if match and unit is not None and match[1].count(".") < 2 else None
